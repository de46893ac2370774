test_that("device versions reach the code, its functions, qualified calls and helpers", {
  x <- as_gpu(diag(c(3, 4)))
  helper <- function(m, depth = 2) if (depth == 0) norm(m, "F") else helper(m, depth - 1)
  code <- quote(c(
    norm(x, "F"), base::norm(x, "F"), helper(x), (function(m) base::norm(m, "F"))(x),
    sapply(list(x), function(m) helper(m)), local(norm(x, "F")), {
      values <- 1:9
      values[norm(x, "F")] <- 0
      which(values == 0)
    }
  ))
  inside <- gpu_function(as.function(list(code)))
  for (profile in list(gpu_profile(eval(call("with_gpu", code))), gpu_profile(inside()))) {
    expect_equal(profile$value, rep(5, 7))
    expect_same(profile$fallbacks$call, character())
  }
  expect_no_fallback(gpu_function(function(m, size = norm(m)) size)(x))
  expect_no_fallback(gpu_function(svd)(x))
  expect_gt(nrow(gpu_profile(helper(as_gpu(diag(2))))$fallbacks), 0)
})

test_that("plain arguments get R's own functions and errors", {
  m <- matrix(c(2, 1, 1, 3), 2)
  expect_same(with_gpu(list(svd(m), diag(2), diag(, 2), as.vector(m))), {
    list(svd(m), diag(2), diag(, 2), as.vector(m))
  })
  error <- expect_error(with_gpu(svd(NA)), "infinite or missing")
  expect_false(inherits(error, "gpuvec_error"))
  expect_same(conditionCall(error)[[1]], quote(svd))
  expect_error(with_gpu(no_such_function(1)), "could not find function \"no_such_function\"")
  expect_error(gpu_function(function() no_such_function(1))(), "could not find function")
  error <- expect_gpuvec_error(with_gpu(eigen(as_gpu(1:2))), "non_conformable")
  expect_same(conditionCall(error)[[1]], quote(eigen))
})

test_that("with_gpu() behaves as the code would in its caller", {
  log <- character()
  f <- function(a, b) {
    with_gpu({
      on.exit(log <<- c(log, "left"))
      made <- missing(b)
      m <- diag(2)
      diag(m) <- 5
    })
    log <<- c(log, "on")
    for (k in 1:3) with_gpu(if (k == 2) break)
    with_gpu(return(list(made, m, k)))
    "not reached"
  }
  expect_same(f(1), list(TRUE, diag(5, 2), 2L))
  expect_same(log, c("on", "left"))
  set <- function(name, value, env = parent.frame()) assign(deparse(substitute(name)), value, env)
  with_gpu(set(assigned, c(1, 2)))
  expect_same(assigned, c(1, 2))
  expect_invisible(with_gpu(y <- 1))
  expect_visible(with_gpu(y))
  expect_same(with_gpu(list(quote(svd(x)), y ~ diag(x))), list(quote(svd(x)), y ~ diag(x)))
  expect_same(with_gpu(lm(dist ~ speed, cars))$call, lm(dist ~ speed, cars)$call)
})

test_that("arguments are evaluated once, on the device and through the host", {
  count <- 0
  counted <- function(m) {
    count <<- count + 1
    as_gpu(m)
  }
  with_gpu(list(eigen(counted(diag(2))), eigen(counted(matrix(1:4, 2)))))
  expect_same(count, 2)
})

test_that("the user's own names keep their meaning", {
  x <- as_gpu(diag(2))
  svd <- function(m) "mine"
  norm <- 10
  f <- function(m, n) {
    norm <<- norm + norm(m)
    list(svd(m), missing(n), sys.call(), substitute(m), later())
  }
  converted <- gpu_function(f)
  later <- function() "later"
  profile <- gpu_profile(converted(x))
  expect_same(profile$value, list("mine", TRUE, quote(converted(x)), quote(x), "later"))
  expect_same(list(norm, nrow(profile$fallbacks)), list(11, 0L))
  expect_same(with_gpu(list(svd(x), norm, norm(x))), list("mine", 11, 1))
  expect_same(list(formals(converted), body(converted)), list(formals(f), body(f)))
  expect_same(environment(f), environment())
})

test_that("coercions keep the class, even in code that has been compiled", {
  f <- compiler::cmpfun(function(x) {
    list(as.vector(x), as.numeric(x), as.double(x), as.integer(x), as.logical(x), as.complex(x))
  })
  x <- as_gpu(matrix(c(1.5, 0, 2, NA), 2))
  results <- gpu_function(f)(x)
  expect_true(all(vapply(results, is_gpu, NA)))
  expect_same(as_host(results), f(as_host(x)))
  expect_same(with_gpu(as.vector(x, "list")), as.vector(as_host(x), "list"))
})

test_that("coercions that keep the class drop the rest, and give R's values and warnings", {
  cases <- c(awkward[1:3], list(c(2.9, 3e9), c(2.5 + 1i, NA)))
  for (name in c("as.complex", "as.double", "as.integer", "as.logical", "as.vector")) {
    f <- as.function(list(x = NULL, call(name, quote(x))))
    for (values in cases) {
      x <- structure(matrix(values, dimnames = list(NULL, "a")), note = "dropped")
      on_device <- function() gpu_function(f)(push(x, FALSE, NULL))
      expect_same(outcome(as_host(on_device())), outcome(f(x)), info = name)
      expect_same(attributes(suppressWarnings(gpu_eval(on_device()))), list(class = "gpu_array"))
    }
  }
  halves <- with_gpu(as.vector(as_gpu(c(0.5, 1.5), "single")))
  expect_same(list(gpu_precision(halves), as_host(halves)), list("double", c(0.5, 1.5)))
  expect_same(as_host(with_gpu(as.vector(dist(as_gpu(c(1, 3, 7)))))), c(2, 6, 4))
})

test_that("outside with_gpu(), R's own functions still give R's answers", {
  m <- matrix(c(4, 1, 1, 3), 2)
  uses <- list(
    svd, eigen, norm, diag, chol2inv, fft, mvfft, qr.solve, rcond, kappa,
    function(x) backsolve(x, 1:2), function(x) convolve(x, x), function(x) solve(m, x)
  )
  for (f in uses) expect_equal(as_host(f(as_gpu(m))), f(m), info = deparse1(args(f)))
})

test_that("bad arguments are refused", {
  refuses(with_gpu(), "`expr` is missing")
  refuses(gpu_function(), "`f` is missing")
  refuses(gpu_function("svd"), "`f` must be a function")
  expect_same(gpu_function(sqrt), sqrt)
})

test_that("functions that show their arguments' code see what was written", {
  x <- c(1, 2, 5)
  label_of <- function(value) deparse(substitute(value))
  code <- quote(list(
    t.test(x[1:3])$data.name, data.frame(c(1, 2), x[-1]), lm(dist ~ speed, cars[1:9, ])$call,
    label_of(max(x)), cbind(x[1], deparse.level = 2), subset(cars, speed > max(x) * 4.8, c(speed)),
    stats::t.test(x[-1])$data.name, by(cars[1:4, ], cars[1:4, 1], nrow)
  ))
  expect_same(eval(call("with_gpu", code)), eval(code))
  expect_same(gpu_function(as.function(list(code)))(), eval(code))
  error <- expect_error(with_gpu(as_gpu(x)[c(1, -1)]), class = "gpuvec_error")
  expect_no_match(deparse1(conditionCall(error)), "reached")
})

test_that("a fallback names the function, however it was reached", {
  code <- quote(list(stats::pt(x, 1, ncp = 1), base::match(x, "1"), do.call(embed, list(x, 1.5))))
  users <- function(body) as.function(list(x = NULL, body), globalenv())
  for (f in list(users(call("with_gpu", code)), gpu_function(users(code)))) {
    names <- gpu_profile(f(as_gpu(c(1, 2, 5))))$fallbacks$fun
    expect_same(names, c("stats::pt", "base::match", "embed"))
  }
})

test_that("functions passed by name are reached too", {
  x <- as_gpu(rnorm(1000, 3))
  misfit <- function(centre) -sum(dnorm(x, centre, log = TRUE))
  code <- quote(c(
    optim(0, misfit, method = "BFGS")$par, optimize(misfit, c(0, 9))$minimum,
    mean(Reduce(pmax, list(-Inf, x))), mean(sapply(list(x), pmin, Inf))
  ))
  profile <- gpu_profile(eval(call("with_gpu", code)))
  expect_equal(profile$value, rep(mean(x), 4), tolerance = 1e-5)
  expect_same(nrow(profile$fallbacks), 0L)
  expect_no_fallback(gpu_function(as.function(list(code)))())
  expect_no_fallback(optim(0, gpu_function(misfit), method = "BFGS"))
})

test_that("R's functions keep their formals when they are passed on", {
  code <- quote(list(
    Vectorize(rep.int)(1:3, 3:1), formals(rank), formals(stats::dnorm), names(formals(seq)),
    mapply(Vectorize(identical), 1:2, 2:1), try(do.call(rank, list(1, of = 2)), silent = TRUE)[0]
  ))
  expect_same(gpu_function(as.function(list(code)))(), eval(code))
  expect_same(eval(call("with_gpu", code)), eval(code))
  expect_same(formals(gpu_function(pnorm)), formals(pnorm))

  count <- 0
  counted <- function(value) {
    count <<- count + 1
    value
  }
  passing <- function(m, density = dnorm, ...) {
    base::diag(m)[1] <- 0
    spread <- sd
    list(density(counted(m), ...), spread(m), (function(...) stats::pnorm(...))(q = m, 2))
  }
  expect_plain_code(function(m) passing(m, log = TRUE), matrix(1:4 / 2, 2))
  count <- 0
  gpu_function(passing)(as_gpu(diag(2)))
  expect_same(count, 1)
})

test_that("a qualified call takes no more steps than a bare one", {
  depths <- NULL
  noted <- function(value) {
    depths <<- c(depths, sys.nframe())
    value
  }
  code <- quote(c(pnorm(noted(1)), stats::pnorm(noted(1))))
  expect_same(gpu_function(as.function(list(code)))(), pnorm(c(1, 1)))
  expect_same(eval(call("with_gpu", code)), pnorm(c(1, 1)))
  expect_same(depths[c(2, 4)], depths[c(1, 3)])
})

test_that("code that asks what its argument is gets the answers of the host", {
  kind <- function(x, ...) {
    stopifnot(...length() == 0)
    UseMethod("kind")
  }
  methods <- list(
    kind.matrix = function(x) c("matrix", NextMethod()), kind.integer = function(x) "integer",
    kind.numeric = function(x) "numeric", kind.default = function(x) "other"
  )
  list2env(methods, environment())
  classes <- c("numeric", "matrix", "array", "integer", "logical")
  describe <- function(x) {
    list(
      kind(x), kind(), inherits(x, classes, which = TRUE), inherits(x, "matrix"),
      methods::is(x, "numeric"), stack(list(a = c(x))), all.equal(list(as_host(x)), list(x))
    )
  }
  for (x in list(1.5, 1:2, NA, 1i, diag(2), matrix(1:4, 2), array(0, 1:3), array(TRUE, 2))) {
    expect_same(gpu_function(describe)(as_gpu(x)), describe(x))
    expect_true(with_gpu(all.equal(x, as_gpu(x))))
    expect_true(with_gpu(inherits(as_gpu(x), "gpu_array") && methods::is(as_gpu(x), "gpu_array")))
  }
  expect_same(with_gpu(all.equal(1, as_gpu(1.1), tolerance = 0.01)), all.equal(1, 1.1))
})

test_that("loops over long sequences, and functions that refuse the class, still work", {
  count <- function(x) {
    for (k in seq_along(x)) last <- k
    last
  }
  expect_plain_code(count, numeric(1e5))
  expect_each_plain(alist(kernapply(x, kernel("daniell", 1))), x = c(1, 4, 2, 8), on_host = TRUE)
})

test_that("nested assignments work in compiled code", {
  f <- function(frame) {
    frame[1, ]$dist <- 0
    kinds <- factor(c("a", "b"))
    levels(kinds[1:2])[1] <- "a"
    list(frame, kinds)
  }
  expect_same(compiler::cmpfun(gpu_function(f))(cars), f(cars))
})

test_that("it works in a package that only imports gpuvec", {
  library <- local_package("importer", "gpuvec, stats", c("made", "late", "inline"), c(
    "spread <- function(v) max(v) - min(v)",
    "score <- function(x) sum(pnorm(apply(x, 1, spread)) + rowSums(x %*% diag(ncol(x))))",
    "made <- gpuvec::gpu_function(function(x) score(x))",
    "late <- function(x) gpuvec::gpu_function(score)(x)",
    "inline <- function(x) gpuvec::with_gpu(score(x))"
  ))
  child <- in_new_r(attach = FALSE, {
    functions <- mget(c("made", "late", "inline"), loadNamespace("importer", .(library)))
    lapply(functions, function(f) {
      profile <- gpuvec::gpu_profile(f(gpuvec::as_gpu(state.x77)))
      c(profile$value / f(state.x77), nrow(profile$fallbacks))
    })
  })
  expect_equal(unname(child$value), rep(list(c(1, 0)), 3))
})
