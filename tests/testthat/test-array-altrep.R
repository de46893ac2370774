test_that("functions that know nothing of gpuvec read the values", {
  for (n in c(10, 100)) {
    values <- sqrt(seq_len(n)) %% 1
    readers <- list(
      var, sd, function(x) max(0, x), function(x) coef(lm(seq_len(n) ~ x)), which.max, order, rank,
      function(x) cor(x, seq_len(n)), function(x) paste(x), function(x) ifelse(x > 0.5, "a", "b"),
      function(x) pmin(x, 0.5), function(x) vapply(x, identity, 0), function(x) table(x > 0.5),
      function(x) values[x > 0.5], function(x) matrix(x, 2), function(x) t.test(x)$p.value,
      function(x) outer(x, 1:2), function(x) hist(x, plot = FALSE)$counts, function(x) fivenum(x),
      function(x) {
        total <- 0
        for (value in x) total <- total + value
        total
      }
    )
    for (reader in readers) expect_like_base(reader, values, info = deparse1(reader))
  }
})

test_that("C code that writes through a kept pointer is seen by the device", {
  derivative <- function(start) {
    theta <- start
    attr(numericDeriv(quote(sum(theta^2 * 1:3)), "theta", environment()), "gradient")
  }
  expect_same(derivative(as_gpu(c(1, 2, 3))), derivative(c(1, 2, 3)))
})

test_that("an exposed array is uploaded at each use, until as_gpu() cleans it", {
  x <- as_gpu(as.double(1:100))
  .bincode(x, 1:2)
  expect_same(cpp_state(x), "exposed")
  profile <- gpu_profile(c(sum(x), sum(x)))
  expect_same(list(profile$value, profile$uploads), list(c(5050, 5050), 2))
  expect_same(profile$fallbacks$direction, c("up", "up"))
  clean <- as_gpu(x)
  expect_same(counts_of(sum(clean), "uploads"), c(uploads = 0))
})

test_that("a duplicate shares the device's value, and never the host's copy", {
  for (exposed in c(FALSE, TRUE)) {
    x <- as.double(as_gpu(as.double(1:100)))
    if (exposed) identical(x, rep(0, 100))
    y <- x
    y[1] <- -1
    expect_same(c(sum(as_gpu(x)), sum(as_gpu(y))), c(5050, 5048))
  }
  x <- as_gpu(1:10)
  expect_same(counts_of(structure(x, unit = "m") + 1), c(launches = 1, uploads = 0, downloads = 0))
})

test_that("a plain vector with the class, and a handle without it, are both accepted", {
  impostor <- structure(c(1, 2, 3), class = "gpu_array")
  bare <- unclass(as_gpu(c(1, 2, 3)))
  expect_same(c(cpp_state(impostor), cpp_state(bare)), c("plain", "stored"))
  expect_same(as_host(impostor + bare), c(2, 4, 6))
  expect_same(list(as_host(impostor), as_host(bare)), list(c(1, 2, 3), c(1, 2, 3)))
  expect_same(list(sum(impostor), impostor[[2]], as_host(impostor[-1])), list(6, 2, c(2, 3)))
  expect_output(print(impostor), "[1] 1 2 3", fixed = TRUE)
  expect_same(as_host(pnorm(as_gpu(c(0, 1))) * 2), pnorm(c(0, 1)) * 2)
})

test_that("text that has picked up the class behaves as text", {
  text <- structure(c("1", NA), class = "gpu_array")
  uses <- list(is.na, anyNA, as.numeric, as.vector, paste, function(x) setNames(x, 1:2)[2])
  for (use in uses) expect_same(as_host(use(text)), use(c("1", NA)))
})

test_that("changing the attributes of a shared array moves no data", {
  changes <- list(
    function(x) `dim<-`(x, c(2, length(x) / 2)), function(x) setNames(x, seq_along(x)),
    function(x) structure(x, dim = c(length(x), 1)),
    function(x) structure(structure(x, a = 1), b = 2),
    function(x) `rownames<-`(`dim<-`(x, c(2, length(x) / 2)), c("a", "b"))
  )
  for (type in names(awkward)) {
    for (n in c(10, 200)) {
      values <- random_vector(type, n)
      x <- as_gpu(values)
      for (change in changes) {
        expect_same(counts_of(y <- change(x) * 2L), c(launches = 1, uploads = 0, downloads = 0))
        expect_same(as_host(y), change(values) * 2L)
      }
      expect_same(as_host(x), values)
    }
  }
  expect_gpuvec_error(`dim<-`(as_gpu(1:3), c(2, 2)), "bad_argument", "product 4")
})

test_that("C code that glances at a long array fetches a page, and one that reads on gets a copy", {
  x <- gpu_seq(1, 1e12)
  expect_lte(counts_of(value <- .subset2(x, 5e11), "bytes_down"), 2^15)
  expect_same(value, 5e11)
  y <- gpu_seq(1e5) * 2L
  expect_lte(counts_of(values <- vapply(1:1e5, function(i) .subset2(y, i), 0L), "downloads"), 5)
  expect_same(values, 1:1e5 * 2L)
  expect_same(base::sum(unclass(gpu_seq(1e5) / 2)), sum(1:1e5 / 2))
})

test_that("rank() and order() do not download for each comparison", {
  x <- as_gpu(runif(1000))
  expect_lt(counts_of(rank(x), "downloads"), 10)
  expect_lt(counts_of(order(x), "downloads"), 10)
})

test_that("an array too large for the host is an error, not a crash", {
  x <- gpu_runif(1e15)
  expect_gpuvec_error(as_host(x), "out_of_memory", "host")
  expect_gpuvec_error(identical(x, x + 0), "out_of_memory", "host")
  error <- expect_gpuvec_error(do.call(gpu_vecadd, list(x, 1)), "non_conformable")
  expect_match(deparse1(conditionCall(error)), "<gpu_array>")
})

test_that("a finalizer that outlives an array's own gets an error, not a crash", {
  seen <- NULL
  local({
    holder <- new.env()
    reg.finalizer(holder, function(e) seen <<- list(length(e$x), try(sum(e$x), silent = TRUE)))
    holder$x <- as_gpu(1:3)
    NULL
  })
  gc()
  expect_same(seen[[1]], 3L)
  expect_true(identical(seen[[2]], 6L) || inherits(attr(seen[[2]], "condition"), "gpuvec_freed"))
})

test_that("the bridge protects what it allocates", {
  x <- as_gpu(matrix(c(1L, NA, 3L, 4L), 2, dimnames = list(c("a", "b"), NULL)))
  gctorture(TRUE)
  result <- list(
    as_host(-x * 2L + 1:2), sum(is.na(x)), gpu_vecadd(1:2, c(a = 1, b = 2)),
    length(gpu_runif(2, 1, 2))
  )
  gctorture(FALSE)
  expect_same(result, list(-as_host(x) * 2L + 1:2, 1L, c(a = 2, b = 4), 2L))
})
