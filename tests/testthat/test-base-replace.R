test_that("a plain first argument does not pull the later ones", {
  calls <- alist(
    c(0, x), c(a = 1, call = x), c(NULL, x, use.names = FALSE), max(0, x), min(1, x, na.rm = TRUE),
    sum(1, x), prod(2, x), range(0, x), any(FALSE, x > 2), all(TRUE, x > 2), append(1:2, x, 1),
    (1:9)[x], c(p = 1, q = 2, r = 3)[x > 1], diag(3)[x, -1, drop = FALSE], diag(3)[, x],
    replace(numeric(3), x > 1, 5), array(1:27, c(3, 3, 3))[1, , x], `diag<-`(diag(3), x)
  )
  expect_each_plain(calls, x = c(3L, 1L, NA))
  expect_each_plain(alist(c("a", x), c(list(1), x)), x = 1:2, on_host = TRUE)
  large <- rnorm(2e5)
  assigning <- quote({
    y <- z <- large
    y[x > 0] <- 0
    for (k in 1:2) z[] <- x * k
    y + z
  })
  expect_each_plain(list(assigning, call("with_gpu", assigning)), x = rnorm(2e5))
  profile <- gpu_profile(with_gpu(large[as_gpu(c(5, 7))]))
  expect_same(list(profile$value, profile$bytes_up < 100), list(large[c(5, 7)], TRUE))
})

test_that("masked subscripts leave other objects alone, and assign in place", {
  `[.mine` <- function(x, i) list(substitute(x), substitute(i), eval.parent(quote(secret)))
  c.mine <- function(...) "mine"
  f <- function(object, frame, skipped) {
    secret <- 1
    frame[2, "speed"] <- 0
    list(
      object[a + b], c(object, 1), frame[1:2, ], frame[-1], (1:3)[], diag(2)[skipped, 1],
      matrix(1:4, 2)[j = 1, 2], lapply(list(1:3, cars), `[`, 2), array(1:16, rep(2, 4))[1, , 2, ]
    )
  }
  object <- structure(1, class = "mine")
  expect_same(gpu_function(f)(object, cars), f(object, cars))

  skip_if_not(capabilities("profmem"))
  filling <- quote({
    x <- diag(3) / 2
    x[1] <- 0
    before <- tracemem(x)
    for (i in 1:3) x[i] <- x[i, 2] + sum(x)
    for (i in 1:3) x[i, ] <- x[, i] + length(c(x))
    before == tracemem(x)
  })
  expect_true(gpu_function(as.function(list(filling)))())
  expect_true(eval(call("with_gpu", filling)))
})
