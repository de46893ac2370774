# Each vector is turned so that its largest element is real and positive.
with_fixed_signs <- function(parts) {
  for (name in intersect(names(parts), c("u", "v", "vectors"))) {
    vectors <- parts[[name]]
    if (!is.null(vectors)) {
      largest <- apply(vectors, 2, function(column) column[which.max(Mod(column))])
      parts[[name]] <- sweep(vectors, 2, Mod(largest) / largest, "*")
    }
  }
  parts
}

test_that("svd() of tall and wide matrices gives R's values and vectors", {
  withr::local_seed(31)
  for (extents in list(c(50, 7), c(7, 50), c(20, 20), c(1, 4), c(4, 1), c(1, 1))) {
    for (complex in c(FALSE, TRUE)) {
      x <- labelled(random_matrix(extents[1], extents[2], complex))
      expect_algebra(function(x) svd(x), x, tidy = with_fixed_signs)
      for (counts in list(c(0, 0), c(1, 0), c(0, 1))) {
        expect_algebra(function(x) svd(x, counts[1], counts[2]), x, tidy = with_fixed_signs)
      }
      rebuilt <- function(x) {
        parts <- svd(x, nrow(x), ncol(x))
        parts$u %*% diag(parts$d, nrow(x), ncol(x)) %*% Conj(t(parts$v))
      }
      expect_algebra(rebuilt, x)
      expect_single_algebra(rebuilt, x)
      whole <- as_host(with_gpu(svd(as_gpu(x), nrow(x), ncol(x))))
      expect_lt(relative_error(Conj(t(whole$u)) %*% whole$u, diag(nrow(x))), 1e-13)
      expect_lt(relative_error(Conj(t(whole$v)) %*% whole$v, diag(ncol(x))), 1e-13)
    }
  }
  expect_algebra(function(x) svd(x), 3:4, tidy = with_fixed_signs)
  for (odd in c(NA, Inf)) may_fail(expect_algebra(function(x) svd(x), diag(c(1, odd))))
  must_fail(expect_algebra(function(x) svd(x), matrix(0, 0, 2), on_host = TRUE))
  must_fail(expect_algebra(function(x) svd(x, -1), diag(2), on_host = TRUE))
})

test_that("eigen() of symmetric and Hermitian matrices gives R's values and vectors", {
  withr::local_seed(32)
  for (order in c(1, 2, 60)) {
    for (complex in c(FALSE, TRUE)) {
      lopsided <- labelled(random_matrix(order, order, complex))
      x <- lopsided + Conj(t(lopsided))
      expect_algebra(function(x) eigen(x), x, tidy = with_fixed_signs)
      expect_algebra(function(x) eigen(x, only.values = TRUE), x)
      lower_half <- replace(x, upper.tri(x), 7)
      expect_algebra(function(x) eigen(x, TRUE), lower_half, tidy = with_fixed_signs)
      expect_single_algebra(function(x) eigen(x)$values, x)
    }
  }
  for (odd in c(NA, Inf)) may_fail(expect_algebra(function(x) eigen(x), diag(c(1, odd))))
  must_fail(expect_algebra(function(x) eigen(x), matrix(1, 2, 3)))
})

test_that("eigen() judges symmetry as R does, and leaves other matrices to the host", {
  withr::local_seed(33)
  x <- positive_definite(8)
  for (place in c(2, 21)) {
    for (change in c(1e-15, 1e-13, 1e-10)) {
      nudged <- replace(x, place, x[place] * (1 + change))
      expect_algebra(function(x) eigen(x)$values, nudged, on_host = !isSymmetric(nudged))
    }
  }
  expect_algebra(function(x) eigen(x), matrix(c(0, 1, -1, 0), 2), on_host = TRUE)
  expect_algebra(function(x) eigen(x, symmetric = FALSE), x, on_host = TRUE)
})

test_that("norms are R's, however large or small the elements", {
  withr::local_seed(34)
  x <- random_matrix(9, 5)
  matrices <- list(x, 1e200 * x, 1e-200 * x, 0 * x, matrix(1:6, 2), x[1, , drop = FALSE])
  for (type in c("O", "o", "1", "I", "F", "e", "M", "2")) {
    for (a in matrices) expect_algebra(function(a) norm(a, type), a)
    for (odd in c(NA, Inf)) {
      may_fail(expect_algebra(function(a) norm(a, type), replace(x, 3, odd), on_host = type == "2"))
    }
  }
  expect_algebra(function(a) c(norm(a), norm(a[, 1], "2")), x)
  for (a in list(1:3, x + 1i, x[0, ], x > 0)) {
    may_fail(expect_algebra(function(a) norm(a), a, on_host = TRUE))
  }
  must_fail(expect_algebra(function(a) norm(a, "x"), x, on_host = TRUE))
})

test_that("a tall matrix has R's singular vectors, signs included", {
  withr::local_seed(25)
  x <- matrix(rnorm(5000 * 7), 5000) %*% (diag(7) + 0.3) %*% diag(10^(-3:3))
  calls <- alist(svd(x), svd(x, 0, 2), svd(-x, 3, 0), svd(x[, 2, drop = FALSE]))
  expect_each_plain(calls, x = x, tolerance = 1e-9)
  expect_equal(as_host(with_gpu(svd(as_gpu(x))$d)) / svd(x)$d, rep(1, 7), tolerance = 1e-10)
  for (gap in c(1e-2, 1e-7, 0)) {
    near <- cbind(x[, 4:5], x[, 4] + gap * rnorm(5000))
    found <- as_host(with_gpu(svd(as_gpu(near))))
    expect_lt(max(abs(found$d - svd(near)$d)), 1e-13 * found$d[1])
    expect_lt(max(abs(crossprod(found$u) - diag(3))), 1e-13)
  }
})
