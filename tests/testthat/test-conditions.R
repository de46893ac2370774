# The wording of gpuvec's own messages. R's messages vary with its version, and are compared with R.
shown <- function(expr) {
  condition <- tryCatch(gpu_eval(expr), condition = identity)
  writeLines(c(
    paste0("<", class(condition)[1], "> in ", deparse1(conditionCall(condition))),
    conditionMessage(condition)
  ))
}

test_that("errors and warnings keep their wording", {
  x <- as_gpu(c(4, -1, 9))
  freed <- as_gpu(1:2)
  gpu_free(freed)
  expect_snapshot({
    shown(as_gpu(letters))
    shown(as_gpu(iris))
    shown(as_gpu(1, "half"))
    shown(as_gpu(cars)$speed)
    shown(x + "a")
    shown(as_gpu(diag(2)) + as_gpu(diag(3)))
    shown(freed + 1)
    shown(sqrt(x))
    shown(gpu_vecadd(1:2, 1:3))
    shown(gpu_runif(-1))
    shown(gpu_rnorm(1, sigma = 2))
    shown(gpu_sample(3, 4))
    shown(gpu_fill(1:2, 3))
    shown(gpu_which_max(x, 2))
    shown(with_gpu())
    shown(gpu_function("svd"))
    shown(with_gpu(rowSums(as_gpu(diag(2)), na.rm = "yes")))
    shown(do.call(gpu_vecadd, list(x, 1:2)))
    shown(withr::with_options(list(gpuvec.min_length = "many"), with_gpu(numeric(3))))
    shown(withr::with_options(list(gpuvec.fallback = "error"), xtfrm(gpu_seq(123456))))
  })
})

test_that("printed output keeps its wording", {
  expect_snapshot({
    as_gpu(c(a = 1.5, b = NA))
    print(gpu_seq(2^33), max = 3)
    as_gpu(diag(2), "single")
    str(as_gpu(1:3))
    functions <- gpu_functions()
    print(functions[functions$name %in% c("pnorm", "sum", "svd"), ], row.names = FALSE)
  })
})
