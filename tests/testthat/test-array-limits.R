test_that("an array may have 2^52 elements, and no more", {
  longest <- gpu_seq(1, 2^52)
  expect_same(c(length(longest), longest[[2^52]]), c(2^52, 2^52))
  half <- gpu_fill(0, 2^51 + 1)
  wide <- gpu_fill(0, 2^27)
  too_long <- alist(
    gpu_fill(0, 2^52 + 1), gpu_runif(2^53), gpu_seq(1, 2^53), c(half, half), rep(half, 2),
    rep(half, each = 2^40), gpu_fill(0, c(2^30, 2^30)), with_gpu(outer(wide, wide)),
    with_gpu(outer(half, half)), do.call(c, rep(list(half), 5000)),
    `[<-`(half, 2^53, 1), `length<-`(half, 2^53), gpu_fill(0, c(2^27, 1)) %*% t(wide),
    gpu_fill(0, c(1, 1))[gpu_fill(1L, 2^27), gpu_fill(1L, 2^27)]
  )
  for (call in too_long) expect_error(eval(call), class = "gpuvec_error", info = deparse1(call))
})

test_that("an extent may be 2^31 - 1, and no more", {
  tall <- gpu_fill(1, c(2^31 - 1, 2))
  expect_same(dim(t(tall)), c(2L, .Machine$integer.max))
  long <- gpu_fill(1, 2^31)
  too_tall <- alist(
    gpu_fill(0, c(2^31, 1)), rbind(tall, 1), cbind(long), t(long), as.matrix(long),
    with_gpu(matrix(long, ncol = 1)), tall[gpu_fill(1L, 2^31), 1, drop = FALSE]
  )
  refuse_all <- function() {
    for (call in too_tall) expect_error(eval(call), class = "gpuvec_error", info = deparse1(call))
  }
  expect_same(gpu_profile(refuse_all())$downloads, 0)
})

test_that("an array may have many axes", {
  plain <- array(1:4096, c(rep(2, 12), rep(1, 200)))
  order <- c(12:1, 212:13)
  expect_same(as_host(aperm(as_gpu(plain), order)), aperm(plain, order))
})

test_that("ten times the steps take ten times the launches, and no more memory", {
  work <- list(
    loop = function(steps) {
      y <- x <- as_gpu(c(1, 2))
      for (step in seq_len(steps)) y <- y + x
      sum(y) / 3 - 1
    },
    assignments = function(steps) {
      y <- as_gpu(numeric(1e4))
      for (step in seq_len(steps)) y[step] <- 1
      sum(y)
    },
    arrays = function(steps) sum(vapply(lapply(rep(0.5, steps), rep, 2), \(v) sum(as_gpu(v)), 0))
  )
  for (f in work) {
    profiles <- lapply(c(500, 5000), function(steps) gpu_profile(f(steps)))
    expect_same(c(profiles[[1]]$value, profiles[[2]]$value), c(500, 5000))
    expect_lte(profiles[[2]]$launches, 11 * profiles[[1]]$launches)
  }
  expect_lte(peak_of(work$loop(5000)), 10 * peak_of(work$loop(500)))
})
