# Refuses each allocation of each kind of operation in turn: once, which a second try must hide, and
# for good, which must be an error or make no difference. It runs in a small process, because each
# refusal costs a full collection.
refuse_in_turn <- function(calls) {
  sabotage <- gpuvec:::cpp_sabotage_memory
  set.seed(1)
  plain <- list(x = c(NA, rnorm(9999)), m = matrix(runif(400), 20), k = sample(50L, 1e4, TRUE))
  inputs <- lapply(plain, as_gpu)
  faults <- character()
  tried <- vapply(calls, FUN.VALUE = 0, function(call) {
    f <- gpu_function(as.function(c(inputs, call)))
    run <- function(first = 0, last = first) {
      set.seed(2)
      sabotage(first, last)
      value <- tryCatch(as_host(f()), gpuvec_out_of_memory = function(e) "refused")
      list(value = value, requests = sabotage(0, 0))
    }
    run()
    expected <- run()
    used <- gpu_gc()$used
    for (k in seq_len(expected$requests)) {
      once <- run(k)$value
      for_good <- run(k, 1e9)$value
      if (!identical(once, expected$value)) faults <<- c(faults, paste("once", k, deparse1(call)))
      if (!identical(for_good, "refused") && !identical(for_good, expected$value)) {
        faults <<- c(faults, paste("for good", k, deparse1(call)))
      }
    }
    if (gpu_gc()$used != used) faults <<- c(faults, paste("leak", deparse1(call)))
    expected$requests
  })
  list(faults = faults, intact = identical(as_host(inputs), plain), idle = calls[tried == 0])
}

expect_refusals_harmless <- function(...) {
  calls <- as.list(substitute(list(...)))[-1]
  # nolint start: object_usage_linter. in_new_r() gives .() its meaning.
  child <- in_new_r(.(for_workers(refuse_in_turn))(.(as.call(c(quote(alist), calls)))))
  expect_same(child$value, list(faults = character(), intact = TRUE, idle = list()))
  # nolint end
}

test_that("the test allocator refuses the requests that it is told to", {
  on.exit(cpp_sabotage_memory(0, 0))
  cpp_sabotage_memory(2, 3)
  as_gpu(c(1, 2))
  expect_gpuvec_error(as_gpu(c(1, 2)), "out_of_memory")
  expect_same(list(sum(as_gpu(c(1, 2))), cpp_sabotage_memory(0, 0)), list(3, 4))
})

test_that("a refused allocation harms no operation on vectors", {
  expect_refusals_harmless(
    gpu_eval(exp(x) + seq_len(1e4) / 2), gpu_vecadd(1:9, 1:9), cumsum(k), cumprod(m),
    gpu_eval(x[k]), gpu_eval(x[x > 0]), gpu_eval(which(k > 3)), m[c(3, 1, 9), -2], sort(x),
    order(k, x), rank(k), unique(k),
    quantile(x, c(0.1, 0.9), na.rm = TRUE), gpu_which_max(x, 10), c(x, k, x, k, x), rep(k, k),
    match(k, 1:9), tabulate(k), tapply(x, k, sum),
    {
      x[1] <- 1
      old <- x
      x[2] <- 2
      x[c(5, 5, 9)] <- c(1, 2, 3)
      list(old, x)
    }
  )
})

test_that("a refused allocation harms no operation on matrices", {
  expect_refusals_harmless(
    rowSums(m), apply(m, 2, max), m %*% m, crossprod(m), solve(m[1:3, 1:3], 1:3), det(m),
    chol(crossprod(m)), qr.R(qr(m)), svd(m), eigen(m + t(m), TRUE), fft(m), cor(m), dist(m)
  )
})

test_that("a refused allocation harms no draw", {
  expect_refusals_harmless(
    gpu_eval(gpu_rgamma(100, c(1, 2))), gpu_eval(gpu_sample(k)), gpu_sample(20, 5, prob = m[, 1]),
    gpu_sample(20, 50, TRUE, m[, 1])
  )
  skip_without_curand()
  expect_refusals_harmless(gpu_sobol(8, 2, TRUE), {
    generator <- gpu_generator("xorwow", 1)
    list(gpu_rnorm(5, generator = generator), gpu_runif(5, c(0, 0.5), generator = generator))
  })
})

test_that("a refused allocation harms no sparse product", {
  skip_if_not_installed("Matrix")
  expect_refusals_harmless({
    a <- as_gpu(Matrix::sparseMatrix(rep(1, 200), 1:200, x = 1 / 1:200))
    list(a %*% k[1:200], crossprod(a, 2))
  })
})

test_that("a refused allocation harms no kernel", {
  skip_without_gpu()
  expect_refusals_harmless(
    gpu_kernel("__global__ void k(double* a, int* b, const double* c) { *a = *b = c[1]; }")(
      x, k, m + 1,
      .block = 1, .n = 1
    )
  )
})
