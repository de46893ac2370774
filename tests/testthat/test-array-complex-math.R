grid_of <- function(parts) do.call(complex, c(0, all_pairs(parts, parts)))

test_that("complex maths agrees with R over the plane", {
  withr::local_seed(55)
  size <- c(exp(runif(2000, -30, 5)), 1 + rnorm(500) * 1e-6, 10^runif(200, -300, 300))
  z <- complex(modulus = size, argument = runif(length(size), -pi, pi))
  in_each_mode(for (name in complex_math) expect_complex_close(get(name), z, name))
  expect_complex_close(function(z) log(z, 3 - 1i), z, "log to a base")
})

test_that("complex maths takes R's side of each branch cut", {
  z <- grid_of(c(0, -0, 0.5, -0.5, 1, -1, 2, -2, 710, -1e-200))
  in_each_mode(for (name in complex_math) expect_complex_close(get(name), z, name))
})

test_that("complex maths has R's infinities and missing values", {
  z <- grid_of(c(0, 0.5, -2.5, 1e308, 1e-310, Inf, -Inf, NaN, NA))
  # Far out along their cuts, R's inverse functions overflow to NaN.
  on_axis <- (Re(z) %in% 0 & abs(Im(z)) > 1e300) | (Im(z) %in% 0 & abs(Re(z)) > 1e300)
  in_each_mode(for (name in complex_math) {
    expect_complex_close(get(name), if (startsWith(name, "a")) z[!on_axis %in% TRUE] else z, name)
  })
  expect_equal(as_host(asin(as_gpu(1e308 + 0i))), pi / 2 - (log(1e308) + log(2)) * 1i)
  expect_like_base(sqrt, c(NA, complex(real = 4, imaginary = NA), -4))
})

test_that("round() and signif() of complex numbers follow R", {
  z <- grid_of(c(0, 0.5, -1.25, 123.456, 98765.4321, 1e-7, Inf))
  for (digits in c(0, 1, 3, -1)) {
    expect_on_device(round, z, digits)
    expect_on_device(signif, z, digits)
  }
})

test_that("a function that R lacks for complex numbers is refused", {
  for (f in list(floor, gamma, expm1, sign)) expect_gpuvec_error(f(as_gpu(1i)), "bad_argument")
})
