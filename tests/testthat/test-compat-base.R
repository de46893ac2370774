test_that("symnum() puts no class on its text", {
  for (values in list(c(0.1, 0.9), c(TRUE, FALSE), cor(cars))) {
    expect_same(symnum(as_gpu(values)), symnum(values))
  }
})

test_that("gpu_free() leaves alone a result that has its argument's values", {
  same <- alist(
    unname(x), x[], x[, ], as.matrix(x), with_gpu(drop(x)), `length<-`(x, length(x)), +x,
    with_gpu(unname(x)), setNames(x, NULL), with_gpu(pmax(x)), aperm(x, 1:2)
  )
  for (call in same) {
    x <- as_gpu(diag(10))
    y <- eval(call)
    gpu_free(x)
    expect_same(sum(y), 10, deparse1(call))
  }
})
