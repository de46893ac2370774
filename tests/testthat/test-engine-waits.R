work_of <- function(expr) unheard(counts_of(expr, c("launches", "waits")))

test_that("only a value that R must see waits", {
  x <- as_gpu(matrix(1:12 / 7, 4))
  steps <- gpu_function(function(x) {
    for (step in 1:5) x <- log1p(x %*% crossprod(x) / 100) + rowSums(sqrt(x)) + cummax(x)
    x
  })
  # The profile's own gpu_eval() is the one.
  expect_same(work_of(steps(x))[["waits"]], 1)
  expect_same(work_of(sum(steps(x))), c(launches = work_of(steps(x))[["launches"]], waits = 1))
  expect_same(work_of(as_host(x)), c(launches = 0, waits = 1))
  expect_same(work_of(nrow(sqrt(x) %*% t(x)))[["waits"]], 0)
  expect_same(work_of(length(solve(crossprod(x) + diag(3), 1:3)))[["waits"]], 3)
})

test_that("a warning that nothing listens for comes with the next wait, and only once", {
  child <- in_new_r({
    options(warn = 1)
    x <- as_gpu(matrix(c(-1, 1, 2, 3), 2))
    y <- log(x) %*% x
    message("launched")
    heard <- tryCatch(sum(x), warning = function(condition) "by a later handler")
    message("waited")
    c(heard, sum(y))
  })
  expect_same(child$value, c(5, NaN))
  expect_same(grep("^(launched|Warning in log|waited)", child$output, value = TRUE), {
    c("launched", "Warning in log(x) : NaNs produced", "waited")
  })
})

test_that("a handler hears of a pass before the call that ran it returns", {
  x <- as_gpu(matrix(c(-1, 1, 2, 3), 2))
  in_each_mode({
    expect_warning(sqrt(x) %*% x, "NaNs produced")
    expect_silent(sum(suppressWarnings(sqrt(x) %*% x)))
  })
})

test_that("each of many unread passes keeps its own warning", {
  child <- in_new_r({
    options(warn = 1)
    x <- as_gpu(matrix(c(1, 1, 2, 3), 2))
    for (k in 1:1500) y <- with_gpu(rowSums(if (k == 9) sqrt(x - 2) else log(x - 2 * (k == 1400))))
    sum(y)
  })
  warnings <- grep("^Warning", child$output, value = TRUE)
  expect_same(sub("[(].*", "", warnings), c("Warning in sqrt", "Warning in log"))
})

test_that("a value that is used again is stored by the pass that needs it", {
  x <- as_gpu(1:1000 / 7)
  in_each_mode({
    y <- pnorm(1) * lgamma(x)
    z <- gamma(x / 100)
    sum(y * z)
    expect_same(work_of(sum(y + z)), c(launches = 1, waits = 1))
    expect_same(c(cpp_state(y), cpp_state(z)), c("stored", "stored"))
    expect_equal(as_host(list(y, z)), list(pnorm(1) * lgamma(1:1000 / 7), gamma(1:1000 / 700)))
  })
})

test_that("assignments through one mask count it once, and need no positions", {
  steps <- function(x, y, count) {
    for (step in seq_len(count)) {
      inside <- x * x + y * y < 1
      x[inside] <- x[inside] * y[inside] + sqrt(1 - x[inside]^2)
      y[inside] <- y[inside] / 2 - x[inside]
    }
    x + y
  }
  plain <- withr::with_seed(1, list(runif(5000, -1.2, 1.2), runif(5000, -1, 1) / 2))
  data <- lapply(plain, as_gpu)
  in_each_mode({
    expect_same(work_of(steps(data[[1]], data[[2]], 2)), c(launches = 3, waits = 3))
    expect_on_device(function(x, y) steps(x + 0 * y, y + 0 * x, 6), plain[[1]], plain[[2]])
  })
  x <- data[[1]]
  double_some <- function(x) `[<-`(x, x > 0.1, value = 2 * x[x > 0.1])
  expect_same(work_of(double_some(x))[["launches"]], 2)
  expect_same(as_host(double_some(x)), ifelse(plain[[1]] > 0.1, 2 * plain[[1]], plain[[1]]))
})

test_that("assignment through a mask is R's, whatever the values read", {
  withr::local_seed(2)
  values <- alist(
    x[m] + y[m], log(x[m]), x[m] * y[3], rev(x[m]), x[m] + seq_len(sum(m, na.rm = TRUE)), y[!m],
    x[rev(m)], cumsum(x[m]), x[m] > y[m], as.integer(x[m] * 1e9), exp(y)[m], x[m] * 1i, x[m] %/% 0L,
    c(y, y)[c(m, m & FALSE)], x[m][1:2], x[m] * y[m] * .Machine$integer.max, abs(x[m])
  )
  rounded <- function(result) {
    if (is.double(result$value)) result$value <- signif(result$value, 12)
    unsigned_zeros(result)
  }
  for (case in 1:80) {
    n <- one_of(c(1, 7, 300))
    x <- awkward_vector(n, one_of(c("double", "integer")))
    mask <- one_of(alist(!is.na(x) & x > 0, x > 0, y > 0, y > -9, y > 9, c(TRUE, FALSE)))
    value <- one_of(values)
    f <- eval(bquote(function(x, y) {
      y <- y + 0 * is.na(x)
      m <- .(mask)
      x[m] <- .(value)
      x
    }))
    may_fail(expect_on_device(f, x, abs(rnorm(n)) * rep_len(c(-1, 1, 1), n), tidy = rounded))
  }
})

test_that("a stencil's assignment is one pass, and leaves the old array alone", {
  plain <- matrix(1:3600 / 7, 60)
  i <- 2:59
  step <- function(u) {
    u[i, i] <- u[i, i] + 0.2 * (u[i - 1, i] + u[i + 1, i] + u[i, i - 1] + u[i, i + 1])
    u
  }
  u <- as_gpu(plain)
  in_each_mode({
    expect_same(work_of(dim(step(step(step(u))))), c(launches = 3, waits = 0))
    expect_same(as_host(list(step(step(u)), u)), list(step(step(plain)), plain))
  })
  cube <- array(1:120, 4:6)
  expect_on_device(function(x) `[<-`(x, 2:4, , 1:5, value = x[1:3, , 2:6] / 2), cube)
})
