test_that("each record that claims a derivative has a case", {
  claimed <- with(gpu_functions(), name[gradients])
  tested <- all.names(as.expression(unlist(derivative_cases)))
  expect_same(setdiff(claimed, tested), character())
  expect_gt(length(claimed), 150)
  expect_false(any(c("svd", "lm", "fft") %in% claimed))
})
