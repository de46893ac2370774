test_that("ifelse() has R's values, types and attributes", {
  set.seed(65)
  for (trial in 1:60) {
    test <- random_array(type = one_of(c("logical", "logical", "double")))
    if (all(is.na(test))) next
    yes <- awkward_vector(one_of(c(1, 2, 70)), one_of(c("integer", "double")))
    no <- awkward_vector(one_of(c(1, 3)), one_of(c("integer", "double")))
    expect_plain_code(function(test, yes, no) ifelse(test, yes, no), test, yes, no)
  }
  calls <- alist(
    ifelse(x > 1, NA, x), ifelse(x > 1, TRUE, 2L), ifelse(x > 1, 2L, FALSE), ifelse(x > 9, 1i, 1L),
    ifelse(c(TRUE, FALSE), x, 0), ifelse(TRUE, x, stop("unused")), ifelse(x[0] > 1, 1, 2)
  )
  expect_each_plain(calls, x = c(a = 1, b = 2, c = NA))
  may_fail(expect_each_plain(
    alist(ifelse(x > 1, "a", "b"), ifelse(x > 1, NULL, 1)), x = 1:2, on_host = TRUE
  ))
  expect_same(with_gpu(ifelse(is.null(NULL), 0, stop("unused"))), 0)
})
