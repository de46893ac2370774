test_that("sapply() and the other iterators join resident results on the device", {
  calls <- alist(
    sapply(1:3, function(k) x * k), sapply(c(a = 1, b = 2), function(k) x[k]),
    sapply(1:2, function(k) x[1:k]), sapply(1:2, function(k) x %o% x, simplify = "array"),
    replicate(2, x + 1), mapply(function(a, b) a * x + b, 1:2, 3:4), unlist(list(u = x, 5)),
    vapply(c(p = 1, q = 2), function(k) x > k, numeric(3)), vapply(1:2, function(k) x[k], 0),
    vapply(1:2, function(k) x, c(i = 0, j = 0, k = 0)), vapply(1:2, function(k) x, 0),
    do.call(pmax, list(x, 2)), Reduce(pmin, list(2, x)), simplify2array(list(x, x))
  )
  may_fail(expect_each_plain(calls, x = c(a = 1.5, b = 3, c = NA)))
  expect_same(with_gpu(sapply(1:2, function(k) seq_len(1e5))), matrix(1:1e5, 1e5, 2))
})
