nest_leaves <- alist(x, x, y, v, plain, held$x, 2, 0.5, 1L)
nest_forms <- alist(
  A + B, A * B, A / B, -A, (A), A > B, !A, A & B, A^2, A %% B, exp(A), sqrt(A), log(A), is.na(A),
  t(A), drop(A), as.vector(A), c(A, B), A[2], A[-1], A[2, ], A[, 1:2, drop = FALSE], A[B > 0],
  sum(A), mean(A), max(A), any(A > 0), sd(A), rowSums(A), colMeans(A), apply(A, 1, max),
  A %*% B, crossprod(A), tcrossprod(y = A, B), sweep(A, 2, v, "/"), outer(A, v), pmax(A, B),
  ifelse(A > 0, B, 0), dnorm(A, sd = 2), plogis(A), matrix(A, nrow = 3), A[seq_along(B)],
  A / length(B), A[seq_len(NROW(B))]
)

random_nest <- function(depth) {
  if (depth == 0) {
    return(one_of(nest_leaves))
  }
  parts <- list(A = random_nest(depth - 1), B = random_nest(sample(depth, 1) - 1))
  do.call(substitute, list(one_of(nest_forms), parts))
}

test_that("a nest gives the value, warnings and error that its calls give one by one", {
  withr::local_seed(23)
  for (case in 1:250) {
    nest <- random_nest(sample(2:3, 1))
    # Each shape of code takes another way to the nest: by a wrapper, or by a loop's assignment.
    code <- if (case %% 2 == 0) nest else bquote({
      for (turn in 1:2) z <- .(nest)
      z
    })
    f <- gpu_function(as.function(c(formals(function(x, y, v, plain, held) NULL), code)))
    x <- as_gpu(matrix(rnorm(9), 3))
    data <- list(x, as_gpu(usual_operand()), as_gpu(runif(3)), usual_operand(), list(x = x + 1))
    observe <- function() {
      shown <- NULL
      note <- function(error) shown <<- conditionCall(error)
      found <- may_fail(worded_outcome(withCallingHandlers(do.call(f, data), error = note)))
      c(blur_missing(found), shown = shown, intact = list(as_host(data)))
    }
    expected <- without_shortcuts(observe())
    expect_same(snapped_to(observe(), expected, 1e-13), expected, deparse1(code))
  }
})

test_that("under gpu_run(), a nest gives R's value, warnings and error", {
  withr::local_seed(24)
  withr::local_options(gpuvec.min_length = 9)
  for (case in 1:250) {
    nest <- random_nest(sample(2:3, 1))
    x <- matrix(rnorm(9), 3)
    x <- if (case %% 2 == 0) x else gpu_run(x * 2)
    y <- sample(c(-3:9, NA), 9)
    v <- runif(3)
    plain <- one_of(list(rnorm(3), matrix(rnorm(9), 3), matrix(rnorm(3), 1)))
    held <- list(x = gpu_run(x + 1))
    observe <- function(code) may_fail(blur_missing(worded_outcome(eval(code))))
    expected <- observe(nest)
    expect_same(
      snapped_to(observe(call("gpu_run", nest)), expected, 1e-9), expected, deparse1(nest)
    )
  }
})

test_that("under gpu_run(), a nest has one wrapper, and still calls the user's method", {
  withr::local_options(gpuvec.min_length = 10)
  x <- runif(20)
  mean.numeric <- function(x, ...) sys.nframe() # nolint: object_name_linter.
  gpu_run(x + 1)
  depths <- function() c(gpu_run(-mean(x * 2)), gpu_run(-abs(abs(abs(mean(x * 2))))))
  expect_same(diff(depths()), 0L)
  expect_lt(diff(without_shortcuts(depths())), 0)
})

test_that("a nest calls the functions that are in sight, and reads each variable as R would", {
  x <- matrix(c(1, 5, 3, 2), 2)
  expect_plain_code(x = x, function(x) {
    exp <- function(v) v * 0
    `-` <- function(a, b) a + b
    for (turn in 1:2) z <- rowSums(exp(x) - x)
    c(z, rowSums(exp(x) - x))
  })
  expect_plain_code(x = x, function(x) {
    t <- 2
    c <- t
    for (turn in 1:2) z <- c(t(x) * t, c)
    z
  })
  expect_plain_code(x = x, function(x) {
    reads <- 0
    makeActiveBinding("counter", function() reads <<- reads + 1, environment())
    delayedAssign("late", reads <- reads + 10)
    for (turn in 1:2) z <- rowSums(x * counter + late)
    c(z, reads)
  })
  expect_plain_code(x = x, function(x) {
    sides <- list(value = x, v = 3, long_name = 2)
    c(rowSums(sides$value * sides$v), rowSums(x * sides$long))
  })
})

test_that("a shifted sequence has R's type and values, and stays compact if it can", {
  ranges <- list(1:500, 300:-200, as.double(2:400), 2147483000:2147483600, c(a = 1, b = 2))
  shifts <- list(1, -7L, 0.5, -0, 100L, 3e9, NA_integer_, NaN, TRUE, c(k = 2), matrix(1), 1:2)
  f <- function(i, by) {
    list(i, by) # A nest reads no argument that is yet to be evaluated.
    for (turn in 1) {
      a <- i + by
      b <- i - by
      c <- by + i
      d <- by - i
    }
    list(a, b, c, d)
  }
  for (i in ranges) {
    for (by in shifts) {
      expect_same(may_fail(outcome(gpu_function(f)(i, by))), may_fail(outcome(f(i, by))))
    }
  }
  are_compact <- vapply(gpu_function(f)(1:500, 2), cpp_is_compact_sequence, NA)
  expect_same(are_compact, c(TRUE, TRUE, TRUE, FALSE))
})

test_that("a nest keeps no memory for its inner results, nor a loop for the arrays it replaces", {
  x <- gpu_eval(as_gpu(matrix(runif(2^16), 2^8)))
  powers <- function(x, steps) {
    y <- x
    for (step in 1:steps) y <- y %*% x %*% x / 2^14
    y
  }
  escapes <- function(x, steps) {
    for (step in 1:steps) {
      inside <- x < 4
      x[inside] <- x[inside] * mean(x)
    }
    x
  }
  for (f in lapply(c(powers, escapes), gpu_function)) {
    peaks <- vapply(c(4, 60), function(steps) peak_of(gpu_eval(f(x, steps))), 0)
    expect_lt(peaks[2] - peaks[1], 4 * 8 * length(x))
  }
})

test_that("a loop releases no array that anything still holds", {
  `kept_in<-` <- function(x, value) c(x, function() value)
  `[[<-.keeper` <- function(x, i, value) c(unclass(x), function() value)
  keepers <- alist(
    kept <- c(kept, local({
      own <- y
      function() own
    })),
    kept <- c(kept, (function(a) if (length(a) > 0) function() a)(y)),
    kept <- c(kept, (function(...) if (length(..1) > 0) function() ..1)(y)),
    kept <- c(kept, do.call(function(a) function() a, list(y))),
    kept <- c(kept, lapply(list(y), function(a) function() a)),
    kept <- c(kept, as.function(list(y))),
    kept <- c(kept, (function(a) if (length(a) > 0) function() attr(a, "y"))(structure(1, y = y))),
    kept <- c(kept, (function(a) if (length(a) > 0) function() a)(`attr<-`(y, "unit", NULL))),
    kept_in(kept) <- y,
    (function() kept_in(kept) <<- y)(),
    kept <- `kept_in<-`(kept, y + 0),
    {
      class(kept) <- "keeper"
      kept[[1]] <- y
    }
  )
  for (keep in keepers) {
    f <- function(y) NULL
    body(f) <- bquote({
      kept <- list()
      for (step in 1:3) {
        y <- y * 2
        .(keep)
        y <- y + step
      }
      unlist(lapply(unclass(kept), function(get) get()))
    })
    for (each in list(f, compiler::cmpfun(f))) expect_plain_code(each, y = c(1, 2, 3), on_host = NA)
  }
})

test_that("R's JIT passes over a function of masked calls, and not over what it was made from", {
  child <- in_new_r({
    f <- function(x) {
      for (step in 1:2) x <- pmax(rowSums(x), 0) * x
      x
    }
    environment(f) <- globalenv()
    masked <- gpu_function(f)
    again <- gpuvec:::unmasked(masked)
    for (each in rep(c(masked, again), 3)) each(diag(2))
    c(gpuvec:::is_compiled(masked), gpuvec:::is_compiled(again), identical(body(masked), body(f)))
  })
  expect_same(child$value, c(FALSE, TRUE, TRUE))
})
