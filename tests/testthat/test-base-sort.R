test_that("sort() follows R", {
  withr::local_seed(43)
  for (case in seq_len(200)) {
    na.last <- one_of(c(NA, NA, TRUE, FALSE))
    f <- function(x, decreasing) sort(x, decreasing, na.last = na.last)
    expect_on_device(f, random_array(one_of(c(0, 0, 2))), runif(1) < 0.4, info = na.last)
  }
  expect_on_device(sort, array(c(3, 1, NA, 2), 4, list(key = letters[1:4])))
  expect_same(sort(as_gpu(c(b = 3, a = 1, c = 2)), partial = 2)[[2]], 2)
  for (na.last in c(NA, TRUE, FALSE)) {
    expect_on_device(function(x) sort(x, TRUE, na.last, index.return = TRUE), c(a = 1, NA, 3, 1))
  }
  expect_gpuvec_error(sort(as_gpu(1:2), decreasing = NA), "bad_argument", "`decreasing`")
})

test_that("sort(), unique() and duplicated() work at every length", {
  withr::local_seed(44)
  in_each_mode(for (n in c(awkward_lengths, 1e6 + 1)) {
    x <- sample(c(awkward$double, -NaN, rnorm(n / 4)), n, replace = TRUE)
    for (f in list(sort, unique, duplicated)) {
      expect_on_device(f, x, info = n)
      expect_on_device(f, suppressWarnings(as.integer(x * 1e3)), info = n)
    }
  })
})

test_that("single precision is sorted as it is", {
  values <- to_single(c(rnorm(5000), NaN, -Inf, NA))
  expect_same(as_host(sort(as_gpu(values, "single"))), sort(values))
})

test_that("is.unsorted() is R's", {
  calls <- alist(is.unsorted(x), is.unsorted(x, TRUE), is.unsorted(x, TRUE, strictly = TRUE))
  for (x in list(1:5, c(1, 1, 2), c(2, 1), c(1, NA, 3), c(3, NaN, 1), c(NA, 1), 4, diag(2))) {
    expect_each_plain(calls, x = x)
  }
})
