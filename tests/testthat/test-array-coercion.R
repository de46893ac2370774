test_that("coercions give R's values and warnings", {
  cases <- c(awkward[1:3], list(c(2.9, -2.9, 2147483647.5), c(1 + 0i, 0i, NA), c(2.5 + 1i, 1i)))
  in_each_mode(for (values in cases) {
    for (f in c(as.double, as.integer, as.logical, as.complex, as.vector)) {
      expect_like_base(f, setNames(values, seq_along(values)), info = deparse1(values))
    }
  })
  for (mode in c("numeric", "double", "integer", "complex", "character", "list")) {
    expect_like_base(function(x) as.vector(x, mode), matrix(1:4, 2), info = mode)
  }
})

test_that("coercions drop the class and leave the values on the device", {
  x <- as_gpu(matrix(1:100, 10))
  expect_same(counts_of(bare <- as.numeric(x)), c(launches = 1, uploads = 0, downloads = 0))
  expect_null(attributes(bare))
  expect_same(counts_of(again <- as_gpu(bare)), c(launches = 0, uploads = 0, downloads = 0))
  expect_same(counts_of(x + bare), c(launches = 1, uploads = 0, downloads = 0))
  expect_same(as_host(again), as.double(1:100))
  expect_same(cpp_state(as_host(bare)), "plain")
})
