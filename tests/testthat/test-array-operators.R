arithmetic <- c("+", "-", "*", "/")
comparisons <- c("==", "!=", "<", "<=", ">", ">=")

test_that("operators give R's bits, types and warnings for every pair of awkward values", {
  types <- expand.grid(left = names(awkward), right = names(awkward), stringsAsFactors = FALSE)
  in_each_mode(for (k in seq_len(nrow(types))) {
    pairs <- all_pairs(awkward[[types$left[k]]], awkward[[types$right[k]]])
    for (operator in c(arithmetic, comparisons, "&", "|")) {
      may_fail(expect_like_base(
        operator, pairs[[1]], pairs[[2]],
        tidy = blur_missing, info = paste(types$left[k], operator, types$right[k])
      ))
    }
  })
})

test_that("NA stays NA and NaN stays NaN when they do not meet", {
  in_each_mode(for (operator in c(arithmetic, "^")) {
    expect_like_base(operator, c(NA, NaN, 3, 3), c(3, 3, NA, NaN), info = operator)
    expect_like_base(operator, c(NA, 3L), c(3, NA), info = operator)
  })
})

test_that("random numbers of every type give R's bits at every length", {
  withr::local_seed(5)
  formula <- function(a, b) (a * b + a) / (b - 0.5) - -a
  in_each_mode(for (type in names(awkward)) {
    for (n in awkward_lengths) {
      expect_like_base(formula, random_vector(type, n), random_vector(type, n), info = c(type, n))
    }
  })
})

test_that("signs and predicates follow R", {
  in_each_mode(for (values in awkward) {
    for (f in c(`-`, `+`, `!`, is.na, is.nan, is.finite, is.infinite, anyNA)) {
      expect_like_base(f, values)
    }
    expect_like_base(function(x) -is.na(x), matrix(values, 1, dimnames = list("a", NULL)))
  })
})

test_that("powers follow R's special cases, and agree to 1e-14", {
  withr::local_seed(6)
  pairs <- all_pairs(awkward$double, c(awkward$double, 3, -2, 1023, -1074))
  base <- c(pairs[[1]], rexp(5000) * 10, rnorm(2000))
  exponent <- c(pairs[[2]], rnorm(5000) * 20, sample(-200:200, 2000, replace = TRUE))
  expected <- suppressWarnings(base^exponent)
  ordinary <- is.finite(expected) & abs(expected) > 1e-300
  in_each_mode({
    result <- as_host(as_gpu(base)^exponent)
    expect_lt(max(abs(result[ordinary] / expected[ordinary] - 1)), 1e-14)
    expect_equal(result[!ordinary], expected[!ordinary], tolerance = 1e-14)
    expect_like_base(
      `^`, c(rep(10, 23), rep(2, 6), 3, -7), c(0:22, 52, 100, 1023, -3, -1022, 0, 33, 17)
    )
    expect_like_base(`^`, c(NA, 1L, 0L, -2L, 3L, NA), c(0L, NA, -1L, 3L, 2L, 2L))
    expect_like_base(function(x) x^2, awkward$double)
    expect_like_base(function(x) x^0.5, c(4, 49, 0, -1, Inf, -Inf))
  })
})

test_that("complex powers follow R", {
  withr::local_seed(7)
  z <- random_vector("complex", 1000)
  w <- random_vector("complex", 1000)
  in_each_mode({
    expect_lt(max(Mod(as_host(as_gpu(z)^w) / z^w - 1)), 1e-14)
    expect_like_base(`^`, z, rep_len(-4:5, 1000))
    expect_like_base(`^`, c(0i, 0i, 0i, 0i, NA), c(0, 2, -1, 1i, 0), tidy = blur_missing)
  })
})

test_that("lengths, names and dimensions combine as in R", {
  shapes <- list(
    2, c(a = 2), c(a = 1, b = 2), 1:3, c(u = 1, v = 2, w = 3), 1:4, 1:6, 1:12, numeric(),
    matrix(5), matrix(5, dimnames = list("r", "c")), matrix(1:6, 2), matrix(1:6, 3),
    matrix(1:6, 2, dimnames = list(c("p", "q"), NULL)), matrix(0, 0, 3), array(1:6, c(2, 3, 1)),
    array(1:3, 3, list(k = c("x", "y", "z"))), array(1:3, 3), setNames(numeric(), character())
  )
  for (a in shapes) {
    for (b in shapes) {
      for (operator in c("-", "<", "&")) {
        expected <- may_fail(outcome(do.call(operator, list(a, b))))
        result <- may_fail(outcome(do.call(operator, list(as_gpu(a), as_gpu(b)))))
        expect_same(result, expected, info = deparse1(call(operator, a, b)))
      }
    }
  }
})

test_that("arithmetic carries other attributes, and comparisons drop them", {
  tag <- function(x, unit) structure(x, unit = unit)
  expect_like_base(function(a, b) tag(a, "m") + tag(b, "s"), 1:4, 1:4)
  expect_like_base(function(a, b) tag(a, "m") + tag(b, "s"), 1:2, 1:4)
  expect_like_base(function(a, b) tag(a, "m") > b, 1:4, 1:4)
  for (f in c(`-`, `!`, sqrt, abs, Re, is.na, function(x) round(x, 1), function(x) x | TRUE)) {
    expect_like_base(function(a) f(tag(a, "m")), c(1, 4))
    expect_like_base(function(a) f(tag(a, "m")), c(TRUE, NA))
  }
})

test_that("recycling works through lazy operands", {
  in_each_mode(
    expect_like_base(function(a, b, c) ((a + 1) * b - c) * (a - 1), 1:3, (1:3000) / 7, 1:9000)
  )
})

test_that("mismatched arrays and non-numbers are classed errors", {
  x <- as_gpu(matrix(1:6, 2))
  expect_gpuvec_error(x + matrix(1:6, 3), "non_conformable", "2 x 3 and 3 x 2")
  expect_gpuvec_error(x + 1:12, "non_conformable", "product 6")
  expect_gpuvec_error(x + "a", "bad_argument", '`e2` .* "a"')
  expect_gpuvec_error(list(1) * x, "bad_argument", "`e1` .* a list")
  expect_gpuvec_error(x < 1i, "bad_argument", "complex")
  expect_same(as_host(x + NULL), integer())
})

test_that("a warning about values comes once, when computed, and names its call", {
  big <- as_gpu(c(1L, .Machine$integer.max))
  in_each_mode({
    expect_silent(y <- (big + 1L) * 1L)
    warning <- expect_warning(sum(y), "integer overflow", class = "gpuvec_warning")
    expect_same(conditionCall(warning), quote(big + 1L))
    expect_silent(as_host(y))
    expect_silent(suppressWarnings(gpu_eval(big * 2L)))
    expect_silent(gpu_eval(big - 1L))
  })
})

test_that("a warning from within R's C code waits for the next call", {
  y <- as_gpu(c(1L, .Machine$integer.max)) + 1L
  expect_silent(.subset2(y, 1))
  expect_warning(gpu_memory(), "integer overflow")
})

test_that("dates and factors work as operands from R 4.3", {
  skip_if(getRversion() < "4.3.0", "needs chooseOpsMethod()")
  day <- as.Date("2020-02-28")
  expect_same(day + as_gpu(1:2), day + 1:2)
  expect_same(as_gpu(1:2) * as.difftime(1, units = "mins"), 1:2 * as.difftime(1, units = "mins"))
  expect_same(as_host(as_gpu(1:2) == factor(2:3)), c(FALSE, FALSE))
})

test_that("gpu_vecadd() is plain for plain inputs, and leaves nothing on the device", {
  withr::local_seed(8)
  gpu_gc()
  before <- gpu_memory()$used
  for (type in names(awkward)) {
    for (n in c(0, 1, 1000, 600001)) {
      a <- random_vector(type, n)
      b <- rnorm(n)
      expect_same(gpu_vecadd(a, a), a + a)
      expect_same(gpu_vecadd(a, b), a + b)
    }
  }
  expect_same(gpu_memory()$used, before)
  expect_same(
    counts_of(gpu_vecadd(precip, precip)), c(launches = 1, uploads = 2, downloads = 1)
  )
})

test_that("gpu_vecadd() follows `+`, and stays on the device if an input is there", {
  expect_like_base(gpu_vecadd, precip, rev(precip))
  expect_same(gpu_vecadd(state.x77, state.x77), state.x77 + state.x77)
  expect_equal(gpu_vecadd(mdeaths, fdeaths), ldeaths)
  expect_same(as_host(gpu_vecadd(as_gpu(mdeaths), fdeaths)), as.vector(ldeaths))
  expect_s3_class(gpu_vecadd(1:2, as_gpu(1:2)), "gpu_array")
  expect_warning(sum <- gpu_vecadd(c(1L, .Machine$integer.max), 1:2), "integer overflow")
  expect_same(sum, c(2L, NA))
})

test_that("gpu_vecadd() names what it refuses", {
  error <- expect_gpuvec_error(gpu_vecadd(1:2, 1:4), "non_conformable", "`a` and `b` .* 2 and 4")
  expect_same(conditionCall(error), quote(gpu_vecadd(1:2, 1:4)))
  expect_gpuvec_error(gpu_vecadd(mdeaths, stats::lag(fdeaths)), "non_conformable", "same times")
  expect_gpuvec_error(gpu_vecadd("1", 1), "bad_argument", '`a` .* "1"')
  expect_gpuvec_error(gpu_vecadd(1, factor(1)), "bad_argument", "`b` .* factor")
  expect_gpuvec_error(gpu_vecadd(1, list(1)), "bad_argument", "`b` .* list")
  expect_gpuvec_error(gpu_vecadd(NULL, NULL), "bad_argument", "`a` .* NULL")
})
