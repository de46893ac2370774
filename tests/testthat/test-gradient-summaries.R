test_that("summaries and running totals have R's first and second derivatives", {
  expect_cases("summaries")
})
