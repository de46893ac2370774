slice_functions <- alist(
  sum, mean, min, max, range, prod, var, sd, median, sort, order, rank, cumsum, cummax, cummin,
  cumprod, rev, which.min, which.max, quantile, diff, IQR, mad, "sum", stats::sd, anyNA,
  function(v) sqrt(sum(v^2)), function(v) v / sum(abs(v)), function(v) (v - mean(v)) / sd(v),
  function(v) log(sum(exp(v - max(v)))) + max(v), function(v) c(low = min(v), high = max(v)),
  function(v) sort(v, decreasing = TRUE)[1:2], function(v) v[which.max(abs(v))],
  function(v) mean(v[v > 0]), function(v) sum(v > 1) / length(v), function(v) any(v > 4),
  function(v) all(v > -2), function(v) v[[2]] - v[1], function(v) v[order(-v)],
  function(v) diff(range(v)), function(v) c(which.min(v), 7L), function(v) pmax(v, 0) * 2,
  function(v) sum(ifelse(v > 0, dnorm(v, log = TRUE), v)), function(v) rank(v, ties.method = "min"),
  function(v) sum(v * seq_along(v)), function(v) max(cummax(v) - v), function(v) v[-1],
  function(v) quantile(v * 1, c(0.1, 0.5), type = 6), function(v) median(v[v >= min(v)]),
  function(v) tail(sort(v), 2) + head(v, -2)[1], function(v) cov(v, rev(v)),
  function(v) weighted.mean(v, abs(v)), function(v, power = 2) {
    if (power == 1) {
      return(v)
    }
    total <- 0
    for (k in 1:power) total <- total + mean(v^k)
    v[v < 0] <- total
    v
  }
)

test_that("known functions and closures of them run on all slices at once", {
  set.seed(74)
  for (x in list(random_matrix(6, 5), labelled(small_counts(7, 4)))) {
    for (f in slice_functions) {
      expect_each_plain(list(bquote(apply(x, 1, .(f))), bquote(apply(x, 2, .(f)))), x = x)
    }
  }
  expect_single_algebra(function(x) apply(x, 1, sd) + apply(x, 2, cumsum), random_matrix(30))
})

test_that("missing values are treated as R does, slice by slice", {
  set.seed(75)
  removing <- alist(sum, mean, min, max, range, prod, var, sd, median, quantile)
  keeping <- alist(sum, mean, max, var, median, order, rank, cumsum, cummax, which.max)
  for (x in list(random_matrix(9, 8), small_counts(9, 8))) {
    x[cbind(c(1, 1, 4, 9), c(2, 8, 2, 5))] <- NA
    for (margin in 1:2) {
      calls <- c(
        lapply(removing, function(f) bquote(apply(x, margin, .(f), na.rm = TRUE))),
        lapply(keeping, function(f) bquote(apply(x, margin, .(f)))),
        quote(apply(x > 0, margin, any)), quote(apply(x > -3, margin, all, na.rm = TRUE)),
        quote(apply(x, margin, sort, na.last = TRUE))
      )
      expect_each_plain(calls, x = x)
    }
    x[3, ] <- NA
    irregular <- alist(
      apply(x, 1, sort), apply(x, 1, which.max), apply(x, 1, max, na.rm = TRUE),
      apply(x, 1, quantile)
    )
    may_fail(expect_each_plain(irregular, x = x, on_host = TRUE))
  }
})

test_that("any margins of any array give R's shape and names", {
  titled <- array(1:6, c(1, 2, 3), list(a = NULL, b = 1:2, c = NULL))
  arrays <- list(unclass(Titanic) + 0, small_counts(3, 1, 4), labelled(matrix(1:3, 1)), titled)
  for (x in arrays) {
    margins <- list(1, 2, c(1, 2), c(2, 1), length(dim(x)), rev(seq_along(dim(x))))
    for (margin in margins) {
      for (f in alist(sum, range, cumsum, sd, sort, function(v) v * 2)) {
        expect_each_plain(list(bquote(apply(x, margin, .(f)))), x = x, on_host = NA)
      }
    }
  }
  expect_each_plain(alist(apply(x, "Sex", sum), apply(x, c(4, 1), quantile)), x = arrays[[1]])
  same_order <- labelled(rbind(c(3, 1, 2), c(9, 4, 5)))
  expect_each_plain(alist(apply(x, 1, sort), apply(x, 1, function(v) c(v, 1))), x = same_order)
})

test_that("closures may read constants, helpers and long arrays", {
  set.seed(76)
  weights <- runif(5)
  settings <- list(shift = 2)
  spread_of <- function(v) max(v) - min(v)
  calls <- alist(
    apply(x, 1, function(v) sum(v * weights) + settings$shift), apply(x, 1, spread_of),
    apply(x, 1, function(v, by) spread_of(v / by), by = weights), apply(x, 1, cor, weights),
    apply(ceiling(3 * pnorm(x)), 2, function(rows) mean(y[rows])),
    apply(x, 1, function(v, call) v * call, call = 2),
    apply(x, 1, function(v) v[y > 0]), apply(x, 1, weighted.mean, w = pmax(y, 0)),
    apply(x > 0, 1, function(chosen) sum(y[chosen]) - sum(y[!chosen]))
  )
  expect_each_plain(calls, x = random_matrix(8, 5), y = rnorm(5))
})

test_that("the launches do not grow with the slices", {
  launches <- function(rows) {
    x <- gpu_eval(as_gpu(random_matrix(rows, 20)))
    counts_of(with_gpu(apply(x, 1, function(v) median(v) / sum(cumsum(v)^2))))
  }
  expect_same(launches(5000), launches(50))
  x <- gpu_eval(as_gpu(random_matrix(500, 20)))
  expect_same(gpu_profile(with_gpu(apply(x, 1, function(v) sum(exp(v)^2))))$launches, 1)
})

test_that("any other function gets one download, and runs once on each slice", {
  x <- as_gpu(random_matrix(30, 4))
  centre <- as_gpu(1:4)
  calls <- 0
  counting_calls <- function(v) {
    calls <<- calls + 1
    sum(v)
  }
  profile <- gpu_profile(with_gpu(apply(x, 1, counting_calls)))
  expect_same(list(calls, profile$downloads, profile$fallbacks$fun), list(30, 1, "apply"))
  profile <- gpu_profile(with_gpu(apply(x, 1, function(v) fivenum(v - centre))))
  expect_same(list(profile$launches < 5, profile$downloads), list(TRUE, 2))
  measures <- list(length)
  others <- alist(
    apply(x, 1, function(v) if (v[1] > 0) 1 else 2), apply(x, 2, function(v) v[v > 0]),
    apply(x, 1, function(v) {
      for (value in v) last <- value
      last
    }),
    apply(x, 1, toString), apply(x, 1, sum, simplify = FALSE), apply(x, 3, sum),
    apply(x, 1, mean, 0.3), apply(x, 1, function(v, f) f(v), f = fivenum),
    apply(x, 1, function(v) stats::setNames(v, 1:4)), apply(x, 1, function(v) 1),
    apply(x, 1, function(v) {
      for (f in measures) size <- f(v)
      size * v
    }),
    withr::with_seed(1, apply(x, 1, function(v) sum(v) + rnorm(1)))
  )
  may_fail(expect_each_plain(others, x = as_host(x), on_host = TRUE))
  mine <- function(v) stop(errorCondition("no", class = "mine", detail = 7))
  expect_same(tryCatch(with_gpu(apply(x, 1, mine)), mine = function(e) e$detail), 7)
})

test_that("a few centres do not pull the data that they are compared with", {
  x <- random_matrix(5e4, 3)
  f <- function(x, centres) apply(centres, 1, function(centre) colSums((t(x) - centre)^2))
  for (centres in list(diag(3), as_gpu(diag(3)))) {
    profile <- gpu_profile(gpu_function(f)(as_gpu(x), centres))
    expect_equal(as_host(profile$value), f(x, diag(3)))
    expect_lt(profile$bytes_down, 100)
  }
  means <- function(x) {
    g <- x[, 1] > 0
    apply(x, 2, function(v) tapply(v, g, mean))
  }
  expect_plain_code(means, random_matrix(1e5, 2))
})

test_that("random closures give R's answers, for rows, columns and groups", {
  set.seed(86)
  for (trial in 1:150) {
    x <- small_counts(sample(1:4, 2, replace = TRUE) + 1) + one_of(list(0L, 0))
    if (runif(1) < 0.3) x <- with_gaps(x, 0.1)
    if (runif(1) < 0.5) x <- labelled(x)
    f <- call("function", formals(function(v) NULL), random_slice_code(sample(3, 1)))
    uses <- list(
      bquote(apply(x, 1, .(f))), bquote(apply(x, 2, .(f))), bquote(tapply(x, g, .(f))),
      bquote(ave(x, g, FUN = .(f)))
    )
    g <- sample(3, length(x), replace = TRUE)
    may_fail(expect_each_plain(one_of(list(uses[1:2], uses[3:4])), x = x, g = g, on_host = NA))
  }
})

test_that("the first few of each slice's order need no sort of the slices", {
  withr::local_seed(23)
  calls <- alist(
    apply(x, 1, function(d) order(d)[1:3]), apply(t(x), 2, function(d) order(d)[c(5, 2)]),
    apply(x, 1, function(d) head(order(d, decreasing = TRUE), 4)),
    apply(x, 1, function(d) sort(d, na.last = TRUE)[2]), apply(x, 1, function(d) order(d)[1])
  )
  rows <- rbind(
    rnorm(333), sample(3, 333, TRUE), 1:333, 333:1, NA, c(rep(NaN, 331), Inf, -Inf), c(NA, 0)[1:333]
  )
  for (x in list(rows, matrix(sample(c(NA, 1:50), 999, TRUE), 3))) expect_each_plain(calls, x = x)
  x <- as_gpu(matrix(runif(1e6), 20))
  expect_lt(peak_of(with_gpu(gpu_eval(apply(x, 1, function(d) order(d)[1:10])))), 4e6)
})

test_that("the medians of long slices are R's, even where a sample misleads", {
  withr::local_seed(24)
  calls <- alist(apply(x, 2, median), apply(t(x), 1, median))
  for (n in 4096:4097) {
    usual <- cbind(rnorm(n), sample(3, n, TRUE), seq_len(n), c(Inf, rexp(n - 1)))
    periodic <- cbind(usual, seq_len(n) %% 16)
    for (x in list(usual, periodic, matrix(sample(9L, 2 * n, TRUE), n))) {
      expect_each_plain(calls, x = x, tolerance = 0)
    }
  }
})
