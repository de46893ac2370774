test_that("subscripts of vectors follow R", {
  subscripts <- list(
    1, c(3, 1, 3), -2, 0, 2.9, c(TRUE, FALSE), NA, c(1, NA), 99, "b", "absent", integer(), NULL,
    c(-1, 1), list(1), factor("x")
  )
  for (values in awkward) {
    named <- setNames(values[1:3], c("a", "b", "c"))
    for (i in subscripts) {
      may_fail(expect_like_base(function(x) x[i], named, tidy = blur_missing, info = deparse1(i)))
      may_fail(expect_like_base(function(x) x[[i]], named, tidy = blur_missing, info = deparse1(i)))
    }
  }
  expect_like_base(function(x) x[1:2], numeric())
  expect_like_base(function(x, i) x[i], c(10, 20, 30), c(TRUE, NA, FALSE))
})

test_that("subscripts of matrices and arrays follow R", {
  picks <- list(
    function(x) x[2, ], function(x) x[, "Area", drop = FALSE], function(x) x[-1, 2:3],
    function(x) x[cbind(1:2, 3:4)], function(x) x[], function(x) x[[2, 3]], function(x) x[51, 1],
    function(x) x[1, 1, 1], head, tail, function(x) head(x, c(2, -5))
  )
  for (pick in picks) may_fail(expect_like_base(pick, state.x77, info = deparse1(pick)))
  expect_like_base(tail, matrix(1:100, 50))
  expect_like_base(function(x) x[, 2, ], array(1:24, 2:4))
  expect_gpuvec_error(as_gpu(1:3)[[4]], "bad_argument", "out of bounds")
})

test_that("a glance at a huge lazy array computes and fetches only what it shows", {
  x <- gpu_seq(1, 1e12) * 2
  profile <- gpu_profile(list(as_host(head(x, 3)), as_host(tail(x, 1)), x[[2^32 + 1]]))
  expect_same(profile$value, list(c(2, 4, 6), 2e12, 2^33 + 2))
  expect_same(profile$bytes_down, 5 * 8)
  expect_same(nrow(profile$fallbacks), 0L)
})

test_that("a costly value under a stencil is stored for a full pass, and not for a glance", {
  n <- 1e5
  steps <- diff(lgamma(gpu_seq(n)))
  expect_lt(peak_of(expect_equal(as_host(head(steps, 3)), log(1:3))), 1000)
  expect_same(counts_of(sum(steps))[["launches"]], 2)
})

test_that("a few picked elements do not keep their source alive", {
  gpu_gc()
  before <- gpu_memory()$used
  few <- as_gpu(runif(1e5))[1:2]
  expect_same(gpu_gc()$used - before, 16)
  expect_length(few, 2)
})

test_that("random subscripts give R's values, attributes, warnings and errors", {
  withr::local_seed(31)
  for (case in seq_len(700)) {
    x <- random_array()
    subscripts <- random_subscripts(x)
    arguments <- subscript_case("[", x, subscripts, drop = runif(1) < 0.7)
    may_fail(do.call(expect_on_device, c(arguments, observe = observer_for(subscripts))))
  }
})

test_that("subscripts work at every length, in both kinds of kernel", {
  withr::local_seed(32)
  in_each_mode(for (n in c(awkward_lengths[-1], 1e6 + 1)) {
    x <- as.double(seq_len(n))
    mask <- sample(c(TRUE, FALSE, NA), n, replace = TRUE, prob = c(5, 5, 1))
    for (i in list(mask, n:1, -1, sample(0:(n + 1)), -sample(n, n / 2))) {
      expect_on_device(function(x, i) x[i], x, i, info = n)
    }
  })
})

test_that("ranges fuse, and take no memory", {
  n <- 1e5
  values <- runif(n)
  x <- as_gpu(values)
  m <- as_gpu(matrix(values, 1000))
  stencils <- list(
    function(x, m) x[-1] - x[-n],
    function(x, m) x[3:n] - 2 * x[-c(1, n)] + x[-((n - 1):n)],
    function(x, m) x[seq(1, n, by = 2)] * x[-5000][n:50001 - 1],
    function(x, m) m[-1, -1] + m[-1000, 1:99]
  )
  for (stencil in stencils) {
    expected <- stencil(values, as_host(m))
    peak <- peak_of(profile <- gpu_profile(stencil(x, m)))
    expect_same(as_host(profile$value), expected)
    expect_same(c(profile$launches, profile$uploads, peak), c(1, 0, 8 * length(expected)))
  }
})

test_that("a subscript on the device stays there", {
  x <- gpu_eval(gpu_runif(1e4))
  picks <- function() list(x[x > 0.5], x[ceiling(x * 1e4)], x[-ceiling(x * 1e4)])
  expect_same(counts_of(picks(), c("uploads", "downloads")), c(uploads = 0, downloads = 0))
})

test_that("an array can be its own subscript", {
  expect_on_device(function(x) x[1][x[1]], c(1, 2, 3))
  expect_on_device(function(x) x[x][x], c(2L, 3L, 1L))
})

test_that("an error that R classes keeps that class", {
  expect_error(as_gpu(diag(2))[3, ], class = "subscriptOutOfBoundsError")
  expect_error(as_gpu(diag(2))[as_gpu(cbind(1, 3))], class = "subscriptOutOfBoundsError")
})

test_that("subscripts reach past 2^32", {
  x <- gpu_seq(1, 2^40)
  expect_same(as_host(x[c(2^40, 2^32 + 1, 7, 2^40 + 1)]), c(2^40, 2^32 + 1, 7, NA))
  expect_same(as_host(x[-1:-2^33][1:2]), 2^33 + 1:2)
  expect_same(rev(x)[[2]], 2^40 - 1)
  dim(x) <- c(2^20, 2^20)
  expect_same(as_host(t(x)[2^19, 2:3]), (2^19 - 1) * 2^20 + 2:3)
  expect_same(as_host(x[cbind(5, 2^20)]), 2^40 - 2^20 + 5)
})

test_that("a lazy sequence as a subscript needs no pass of its own, and picks what R picks", {
  withr::local_seed(1)
  plain <- matrix(runif(600), 20)
  x <- as_gpu(plain)
  expect_same(counts_of(sum(x[-gpu_seq(300L)] + x[2 * gpu_seq(300L) - 1]))[["launches"]], 1)
  steps <- alist(
    i, -i, i + 1L, 21 - i, i * 2L, i - 1, i / 2, i * i, i * 0 + 2, i + i, i + 0.5, i * NA
  )
  for (round in 1:150) {
    i <- seq_len(sample(9, 1))
    subscript <- do.call(substitute, list(one_of(steps), list(i = one_of(steps))))
    pick <- one_of(list(
      function(x, k) x[k], function(x, k) x[k, rev(k)], function(x, k) x[3:1, k],
      function(x, k) `[<-`(x, k, k, value = seq_len(length(x[k, k])))
    ))
    found <- may_fail(outcome(pick(x, eval(subscript, list(i = gpu_seq(length(i)))))))
    may_fail(expect_same(
      found, outcome(pick(plain, eval(subscript))), deparse1(list(subscript, pick))
    ))
  }
  overflowing <- gpu_seq(2L) + (.Machine$integer.max - 1L)
  expect_same(outcome(x[overflowing]), outcome(plain[1:2 + (.Machine$integer.max - 1L)]))
})
