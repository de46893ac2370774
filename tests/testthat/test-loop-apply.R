x <- sin(1:40)
halve <- function(v, by = 2) v / by

test_that("each of R's functions that iterates is compiled, under every door", {
  for (door in alist(gpu_run, with_gpu)) {
    for (code in alist(
      sapply(x, halve), sapply(1:40, function(i) c(low = i, high = x[i])),
      sapply(c(a = 1, b = 2)[rep(1:2, 20)], halve, by = 3), sapply(1:40, function(i) x[x > x[i]]),
      sapply(1:40, function(i) diag(2) * i, simplify = "array"),
      sapply(abs(x), "sqrt", simplify = FALSE), sapply(1:40, function(i) list(a = i, b = "k")),
      sapply(rep(c("p", "q"), 20), function(s) s == "p"), lapply(x, function(v) if (v > 0) v),
      vapply(x, halve, 0), vapply(1:40, function(i) i > 3, 0L),
      vapply(x, function(v) range(v, 0), c(min = 0, max = 0)), mapply(function(a, b) a * b, x, 1:2),
      mapply(halve, by = 1:40, MoreArgs = list(v = 3)), Map(`+`, x, 1L), replicate(40, 1:2),
      replicate(40, diag(2)), Vectorize(function(a, b) max(a, b))(x, 0),
      outer(1:8, 1:5, Vectorize(function(a, b) a %% b)),
      apply(array(c(2, 0, 1, 3) + rep(x, each = 4), c(2, 2, 40)), 3, solve),
      apply(matrix(x, 40, 3), 1, function(v) if (v[1] > 0) v else -v),
      apply(array(x, c(8, 3, 5), list(NULL, NULL, letters[1:5])), c(1, 3), function(v) {
        if (v[2] > 0) 1 else v[1]
      })
    )) {
      do.call(expect_compiled, list(code, 40, door = door))
    }
  }
  withr::local_options(gpuvec.min_length = 1)
  converted <- gpu_function(function(n) sapply(1:n, function(i) x[i]^2))
  expect_identical(compiled_iterations(squares <- converted(40)), 40)
  expect_identical(squares, x^2)
})

test_that("purrr's map_dbl() is compiled", {
  skip_if_not_installed("purrr")
  for (door in alist(gpu_run, with_gpu)) {
    do.call(expect_compiled, list(quote(purrr::map_dbl(x, halve, by = 4)), 40, door = door))
    do.call(expect_compiled, list(quote(purrr::map_dbl(c(a = 1, b = 2), ~ .x + 1)), 2, door = door))
  }
})

test_that("a function from Vectorize() is reached, and stays as it was", {
  larger <- Vectorize(function(a, b) max(a, b))
  expect_compiled(larger(x, 0), 40)
  gpu_run(made <- Vectorize(halve))
  expect_null(attr(made, "gpuvec_original"))
  expect_null(attr(larger, "gpuvec_original"))
})

test_that("an error is R's own, from the first iteration that fails, with R's seed", {
  checked <- function(i) if (i %in% c(17, 30)) stop("bad ", i) else runif(1)
  for (code in alist(
    sapply(1:40, checked), sapply(1:40, function(i) if (c(x, NA)[i + 20] > 0) 1 else 2),
    sapply(1:40, function(i) diag(20)[i, 1]), sapply(1:40, function(i) x[[i + 9]]),
    vapply(1:40, function(i) if (i > 20) 0.5 else 1L, 0L),
    mapply(function(a, b) checked(a), 1:40, 2), replicate(40, stopifnot(runif(1) < 0.9)),
    sapply(1:40, function(i) solve(matrix(c(1, 2, 3, i), 2))),
    sapply(1:40, function(i) t.test(c(i, 9))$p.value)
  )) {
    must_fail(do.call(expect_compiled, list(code, 4)))
  }
})

test_that("warnings are R's own, one for each, and the kernel goes on", {
  expect_compiled(sapply(x + 0.95, log), 30)
  expect_compiled(sapply(1:40, function(i) rnorm(1) + (i + 2147483610L)), 30)
  expect_compiled(sapply(1:40, function(i) max(x[x > i / 38])), 30)
  expect_compiled(sapply(1:40, function(i) sum(1:4 + seq_len(if (i == 7) 3 else 2))), 30)
  expect_compiled(sapply(1:40, function(i) {
    if (i == 9) warning("nine: ", i)
    rexp(1)
  }), 39)
})

test_that("what cannot be compiled is left to R, with a reason, and has drawn nothing", {
  fact <- function(n) if (n < 2) 1 else n * fact(n - 1)
  expect_left_to_r(sapply(1:9, fact), "`fact\\(n - 1\\)`, it is recursive")
  expect_left_to_r(sapply(1:9, function(i) besselJ(runif(1), i)), "`besselJ\\(\\)` has no rule")
  expect_left_to_r(replicate(9, sum(runif(rbinom(1, 9, 0.5)))), 'draws = "gpu"')
  expect_left_to_r(replicate(9, ifelse(runif(1) < 0.5, rnorm(1), 0)), 'draws = "gpu"')
  expect_left_to_r(replicate(9, ifelse(runif(2) < 0.5, rnorm(2), 0)), 'draws = "gpu"')
  expect_left_to_r(replicate(9, rpois(1, runif(1))), 'draws = "gpu"')
  expect_left_to_r((function(mu) replicate(9, rnorm(1) + mu))(runif(1)), "force\\(mu\\)")
  expect_left_to_r(sapply(1:9, function(i) c(a = 1, b = 2)[i %% 2 + 1]), "as.vector")
  expect_left_to_r({
    count <- 0
    sapply(1:9, function(i) count <<- count + i)
  }, "`<<-`")
  expect_left_to_r({
    mean.numeric <- function(x, ...) 42
    sapply(1:9, function(i) mean(x[1:i]))
  }, "method")
})

test_that("the user's function is used, whatever its name, and a changed one is seen", {
  sqrt <- function(v) v + 1
  run <- function() gpu_map(function(v) sqrt(v), 1:3)
  expect_identical(as_host(run()), c(2, 3, 4))
  sqrt <- function(v) v - 1
  expect_identical(as_host(run()), c(0, 1, 2))
  rm(sqrt)
  expect_identical(as_host(run()), base::sqrt(1:3))
})

test_that("R's draws follow any RNGkind(), and any place in the stream", {
  withr::defer(RNGkind("default", "default", "default"))
  for (kind in list("L'Ecuyer-CMRG", c("Mersenne-Twister", "Kinderman-Ramage"), "default")) {
    RNGkind(kind[1], c(kind[-1], "default")[1])
    expect_compiled({
      runif(619)
      c(replicate(30, rnorm(7) + runif(1)), runif(2))
    }, 30)
  }
  RNGkind(normal.kind = "Box-Muller")
  expect_left_to_r(replicate(30, rnorm(1)), "RNGkind")
})

test_that("a loop is compiled only where that pays, and plain data stay plain", {
  collatz <- function(n) {
    steps <- 0
    while (n != 1) {
      n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
      steps <- steps + 1
    }
    steps
  }
  short <- gpu_profile(gpu_run(sapply(1:70, function(i) mean(x[1:i]))))
  expect_match(short$lines$reason, "R takes little time")
  expect_identical(compiled_iterations(steps <- with_gpu(sapply(1:1e5, collatz))), 1e5)
  expect_identical(steps[1:50], sapply(1:50, collatz))
  expect_false(is_gpu(steps))
  long <- runif(2e5)
  profile <- gpu_profile(gpu_run(sapply(1:70 / 70, function(p) mean(long < p))))
  expect_match(profile$lines$reason, "one call at a time")
  resident <- as_gpu(long)
  profile <- gpu_profile(with_gpu(sapply(1:70, function(k) sum(resident * resident > k / 70))))
  expect_identical(profile$downloads, 0)
})

test_that("mixed draws keep their numbers: R's for short calls, and gpuvec's for long ones", {
  withr::local_options(gpuvec.min_length = 50)
  draw <- function(n, times) withr::with_seed(1, with_gpu(replicate(times, sum(rnorm(n)))))
  expect_identical(compiled_iterations(short <- draw(49, 2e5)), 2e5)
  expect_equal(short[1:9], withr::with_seed(1, replicate(9, sum(rnorm(49)))))
  expect_identical(compiled_iterations(long <- draw(50, 70)), 0)
  expect_identical(long, withr::with_seed(1, replicate(70, sum(gpu_rnorm(50)))))
})

test_that("the reason names the line that is in the way", {
  text <- "function(i) {\n  y <- i + 1\n  if (y > 0) {\n    besselJ(y, 1)\n  }\n}"
  f <- eval(parse(text = text, keep.source = TRUE))
  expect_left_to_r(sapply(1:9, f), "`sapply\\(\\)` loop with line 4 was not compiled")
})
