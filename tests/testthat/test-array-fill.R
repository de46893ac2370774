test_that("gpu_fill() makes constant vectors and arrays of each type", {
  for (value in list(NA, 3L, -0, NA_real_, 1 - 2i)) {
    in_each_mode(expect_same(as_host(gpu_fill(value, 2500)), rep(value, 2500)))
    expect_same(as_host(gpu_fill(value, c(2, 0, 3))), array(value, c(2, 0, 3)))
  }
  expect_same(as_host(gpu_fill(as_gpu(1:3)[2] * 2, c(2, 2))), matrix(4, 2, 2))
  expect_same(as_host(gpu_fill(0.1, 2, precision = "single")), to_single(c(0.1, 0.1)))
})

test_that("gpu_fill() names what it refuses", {
  expect_gpuvec_error(gpu_fill(1), "bad_argument", "`dim` is missing")
  expect_gpuvec_error(gpu_fill(1:2, 3), "bad_argument", "`value`")
  expect_gpuvec_error(gpu_fill("a", 3), "bad_argument", '`value` .* "a"')
  for (dim in list(-1, NA, 2^61, "3", NULL, c(2, -1), c(2, NA), c(2^31, 2), c(2^30, 2^30))) {
    expect_gpuvec_error(gpu_fill(0, dim), "bad_argument", "`dim`")
  }
  expect_gpuvec_error(gpu_fill(0, 3, 4), "bad_argument", "`...` must be empty, not `4`")
})

test_that("constants, sequences and draws take no memory until they are stored", {
  expect_same(
    peak_of(list(gpu_fill(1, 1e12), gpu_seq(0, 1, length.out = 1e12), gpu_runif(1e12))), 0
  )
})
