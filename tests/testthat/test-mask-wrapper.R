test_that("a masked call keeps no reference to its argument, so a loop assigns in place", {
  skip_if_not(capabilities("profmem"))
  held <- gpu_fill(0, 1e6) # With a long array about, an assignment has more to decide.
  kind <- function(x) UseMethod("kind")
  assign("kind.default", function(x) 1)
  uses <- alist(
    inherits(x, "Date"), is.vector(x), identical(x, 1), sum(x[1:2], 1), length(c(x)), sample(x, 1),
    seq_along(x)[1], rep_len(x, 1), ifelse(TRUE, x[1], 1), exists("x"), kind(x), which.max(x),
    vapply(1, function(k) x[k], 0), (function(v) numeric(1) + v[1])(x), sum(held[1:2])
  )
  for (use in uses) {
    code <- bquote({
      x <- as.double(1:2e5) + 0
      x[1] <- .(use)
      before <- tracemem(x)
      untracemem(x)
      for (i in 1:3) x[i] <- .(use)
      is_in_place <- before == tracemem(x)
      untracemem(x)
      is_in_place
    })
    compiled <- compiler::cmpfun(gpu_function(as.function(list(code))))
    expect_true(eval(call("with_gpu", code)) && compiled(), info = deparse1(use))
  }
})

test_that("a loop of plain assignments beside long arrays copies its target only a few times", {
  skip_if_not(capabilities("profmem"))
  x <- gpu_fill(1, 1e5)
  out <- as.double(1:1e5) + 0
  copies <- utils::capture.output(with_gpu({
    tracemem(out)
    for (i in 1:500) out[i] <- sum(x * i)
  }))
  untracemem(out)
  expect_same(out[499:501], c(499e5, 500e5, 501))
  expect_lt(length(copies), 8)
})

test_that("thousands of arguments, and one named `call`, reach a version", {
  x <- as_gpu(c(0.5, 2))
  expect_same(with_gpu(do.call(c, as.list(1:40000))), 1:40000)
  expect_same(with_gpu(do.call(max, c(as.list(1:200 / 200), list(x)))), 2)
  expect_each_plain(alist(pmax(x, call = 1), c(1, call = x), table(call = x)), x = c(0.5, 2))
})

test_that("a warning reaches the handlers that were active at its call", {
  x <- as_gpu(c(-1, 4))
  code <- quote(tryCatch(
    {
      log(runif(1e5) - 0.5)
      "accepted"
    },
    warning = conditionCall
  ))
  expect_same(unheard(gpu_function(as.function(list(code)))()), quote(log(runif(1e5) - 0.5)))
  expect_same(unheard(eval(call("with_gpu", code))), quote(log(runif(1e5) - 0.5)))
  expect_silent(as_host(suppressWarnings(with_gpu(sqrt(x) + 1))))
  strict <- function() withr::with_options(list(warn = 2), with_gpu(is_gpu(sqrt(x))))
  expect_error(unheard(strict()), "NaNs produced")
  warning <- tryCatch(with_gpu(rnorm(1e5, sd = -1)), simpleWarning = identity)
  expect_same(conditionCall(warning), quote(rnorm(1e5, sd = -1)))

  child <- in_new_r(with_gpu({
    roots <- sqrt(as_gpu(-1))
    tryCatch(sum(roots), warning = function(w) "taken by a later handler")
  }))
  expect_same(child$value, NaN)
  expect_match(child$output, "NaNs produced", all = FALSE)
})

test_that("with no listener, or no mask, an operation that may warn stays lazy", {
  x <- gpu_eval(as_gpu(c(1, 4)))
  expect_same(unheard(gpu_profile(with_gpu(sum(sqrt(log(x)))))$launches), 1)
  expect_same(
    unheard(gpu_profile(with_gpu(sd(log(x))))$launches), gpu_profile(with_gpu(sd(x)))$launches
  )
  expect_same(gpu_profile(sum(sqrt(log(x))))$launches, 1)
  expect_lt(peak_of(with_gpu(mean(sqrt(gpu_seq(1e7))))), 1e6)
})

test_that("no call keeps an array or a frame alive", {
  step <- function() {
    with_gpu({
      x <- gpu_eval(runif(1e5))
      y <- sqrt(x / max(x))
      mean(y)
    })
  }
  before <- gpu_gc()$used
  unheard(for (k in 1:5) step())
  x <- gpu_eval(gpu_runif(1e5))
  for (k in 1:5) x <- do.call(sqrt, list(x + gpu_eval(gpu_runif(1e5))))
  rm(x)
  expect_same(gpu_gc()$used, before)

  x <- as_gpu(-1)
  conditions <- list(
    tryCatch(gpu_eval(eval(bquote(sqrt(identity(.(x)))))), warning = identity),
    tryCatch(with_gpu(do.call(chol, list(x, frame = environment()))[5, 5]), error = identity),
    tryCatch(`[<-`(x, 1:2, value = as_gpu(numeric())), error = identity)
  )
  for (condition in conditions) expect_lt(length(serialize(condition, NULL)), 1500)
  expect_same(deparse1(conditionCall(conditions[[1]])), "sqrt(identity(`<gpu_array>`))")
})

test_that("a time limit stops a batch, and its error can be shown", {
  child <- in_new_r({
    x <- gpu_rnorm(1e14)
    limited <- function(code) {
      on.exit(setTimeLimit())
      setTimeLimit(elapsed = 0.5)
      try(code, silent = TRUE)
    }
    c(limited(sum(x)), limited(with_gpu(apply(as_gpu(diag(2)), 1, function(v) sum(v) + sum(x)))))
  })
  expect_match(child$value, "reached elapsed time limit")
})

test_that("a loaded function's warning reaches its handler, though it has looked nothing up", {
  file <- withr::local_tempfile()
  saveRDS(gpu_function(as.function(alist(x = NULL, log(x)), globalenv())), file)
  child <- in_new_r(tryCatch(is_gpu(readRDS(.(file))(as_gpu(-1))), warning = conditionMessage))
  expect_same(child$value, "NaNs produced")
})
