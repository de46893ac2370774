test_that("each record that claims a derivative has a case", {
  claimed <- with(gpu_functions(), name[gradients])
  tested <- all.names(as.expression(unlist(derivative_cases)))
  expect_same(setdiff(claimed, tested), character())
  expect_gt(length(claimed), 150)
  expect_false(any(c("svd", "lm", "fft") %in% claimed))
})

test_that("each other form of a call has R's derivative, or is refused", {
  forms <- source(test_path("fixtures", "gradient-forms.R"))$value
  scope <- list2env(case_data(), parent = globalenv())
  p <- case_parameter
  for (least in c(1e5, 2)) {
    withr::local_options(gpuvec.min_length = least, gpuvec.fallback = "allow")
    for (code in forms$differentiable) {
      f <- weighted_total(code, scope)
      found <- suppressWarnings(list(gpu_gradient(f)(p), differences_of(f, p)))
      expect_equal(found[[1]], found[[2]], tolerance = 1e-6, info = deparse1(code))
    }
    for (code in forms$refused) {
      expect_error(
        gpu_gradient(weighted_total(code, scope))(p), class = "gpuvec_not_differentiable"
      )
    }
  }
})
