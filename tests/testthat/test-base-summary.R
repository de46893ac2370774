test_that("summary() follows R", {
  cases <- list(
    c(2.5, -1, NA, 7), 1:10, numeric(), c(NA_real_, NaN), c(TRUE, NA, TRUE), logical(), c(1i, 2),
    c(Inf, -Inf, 0), array(1:8, c(2, 2, 2)), state.x77, matrix(c(1:5, NA), 3), diag(2) > 0
  )
  for (x in cases) {
    expect_on_device(summary, x)
    expect_on_device(function(x) summary(x, digits = 2, quantile.type = 1), x)
  }
})

test_that("complex numbers are summarised as this R does", {
  for (z in list(c(1 + 2i, 3 + 4i, NA, -1), NA_complex_, complex(), matrix(c(1i, 2, 3, 4i), 2))) {
    for (polar in c(TRUE, FALSE)) {
      expect_equal(summary(as_gpu(z), polar = polar), summary(z, polar = polar))
    }
  }
})
