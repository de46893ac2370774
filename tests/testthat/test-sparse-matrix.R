skip_if_not_installed("Matrix")

random_sparse <- function(rows, columns) {
  Matrix::rsparsematrix(rows, columns, 0.2)
}

dense <- function(x) {
  x <- as.matrix(as_host(x)) + 0
  if (all(lengths(dimnames(x)) == 0)) unname(x) else x
}

test_that("each of Matrix's sparse classes goes to the device and back", {
  withr::local_seed(51)
  general <- random_sparse(6, 6)
  kinds <- list(
    labelled(random_sparse(5, 8)), Matrix::forceSymmetric(general), Matrix::triu(general),
    Matrix::diagN2U(Matrix::tril(general, -1) + Matrix::Diagonal(6)), Matrix::Diagonal(4),
    Matrix::Diagonal(x = c(2, NA, 3)), methods::as(general, "nMatrix"), general > 0,
    methods::as(general, "RsparseMatrix"), methods::as(c(2L, 3L, 1L), "pMatrix"),
    Matrix::sparseMatrix(c(1, 1, 2), c(2, 2, 1), x = 1:3, repr = "T"),
    Matrix::Matrix(0, 3, 2, sparse = TRUE), general[0, ], general[, 0]
  )
  for (m in kinds) {
    x <- as_gpu(m)
    expect_true(is_gpu(x))
    expect_same(list(class(x), dim(x), length(x)), list("gpu_sparse", dim(m), length(m)))
    expect_s4_class(as_host(x), "dgCMatrix")
    expect_same(dense(x), dense(m), class(m))
    expect_same(dense(as_host(list(t(x)))[[1]]), t(dense(m)), class(m))
    expect_equal(as_host(x %*% seq_len(ncol(m))), dense(m) %*% seq_len(ncol(m)))
    expect_equal(as_host(seq_len(nrow(m)) %*% x), seq_len(nrow(m)) %*% dense(m))
  }
  expect_same(as_host(as_gpu(Matrix::Matrix(c(1, 2, 3, 4), 2))), matrix(c(1, 2, 3, 4), 2))
})

test_that("products with dense operands on either side are those of the dense matrix", {
  withr::local_seed(52)
  m <- labelled(random_sparse(30, 20))
  m[c(1, 7, 30), ] <- 0
  m[, c(1, 20)] <- 0
  others <- list(
    rnorm(20), 1:30, labelled(random_matrix(20, 3)), random_matrix(30, 2, TRUE), 2,
    labelled(random_matrix(4, 20)), random_matrix(3, 30), matrix(0, 20, 0)
  )
  products <- list(`%*%`, crossprod, tcrossprod, Matrix::crossprod, Matrix::tcrossprod)
  forms <- list(list(as_gpu(m), dense(m)), list(m, dense(m)), list(t(as_gpu(m)), t(dense(m))))
  for (form in forms) {
    for (other in others) {
      for (k in seq_along(products)) {
        own <- get(c("%*%", "crossprod", "tcrossprod")[c(1:3, 2:3)[k]], baseenv())
        for (side in c(identity, rev)) {
          expected <- may_fail(worded_outcome(do.call(own, side(list(form[[2]], other)))))
          operands <- side(list(form[[1]], as_gpu(other)))
          profile <- gpu_profile(may_fail(worded_outcome(do.call(products[[k]], operands))))
          expect_same(snapped_to(profile$value, expected, 1e-14), expected)
          expect_same(nrow(profile$fallbacks), 0L)
        }
      }
    }
  }
})

test_that("only stored elements meet a missing value", {
  x <- as_gpu(Matrix::sparseMatrix(1:2, 2:1, x = c(5, 6)))
  expect_same(as_host(x %*% c(NA, 1)), matrix(c(5, NA)))
  expect_same(as_host(x %*% diag(c(Inf, 1))), matrix(c(0, Inf, 5, 0), 2))
})

test_that("rows of any length give Matrix's products, with any number of columns", {
  withr::local_seed(57)
  for (longest in c(3, 128, 129, 700, 3001)) {
    lengths <- c(0, longest, rpois(300, 1), rep(0, 300), longest, rpois(401, 9))
    places <- unlist(lapply(pmin(lengths, longest), sample.int, n = 3001))
    rows <- rep(seq_along(lengths), pmin(lengths, longest))
    m <- Matrix::sparseMatrix(rows, places, x = runif(length(rows)), dims = c(1005, 3001))
    for (columns in c(1, 3, 30)) {
      v <- matrix(runif(3001 * columns), 3001)
      v[c(1, 2500), 1] <- c(Inf, NaN)
      expected <- dense(m %*% v)
      expect_equal(as_host(as_gpu(m) %*% v), expected, tolerance = 1e-14)
      single <- as_gpu(m, "single") %*% as_gpu(v, "single")
      expect_equal(dense(single)[, ], expected[, ], tolerance = 1e-5)
    }
  }
  m <- Matrix::sparseMatrix(1:2, 2:1, x = c(5, 6))
  wide <- matrix(runif(140000), 2)
  expect_same(as_host(as_gpu(m) %*% wide), dense(m %*% wide))
})

test_that("what keeps the zeros stays on the device, and the rest goes through Matrix", {
  withr::local_seed(53)
  m <- labelled(random_sparse(7, 5))
  x <- as_gpu(m)
  scalings <- list(
    function(x) 2 * x, function(x) t(x) * 3L, function(x) x / 4, function(x) -x, function(x) +x,
    function(x) x * x, function(x) x * 1:7, function(x) 1:5 * t(x), function(x) x / (7:1),
    function(x) x^2, function(x) x * matrix(1:35, 7), function(x) x + 2 * x,
    function(x) round(x, 1), function(x) expm1(t(x)), function(x) sum(x), function(x) mean(x),
    function(x) range(abs(x)), function(x) max(-abs(x), -1), function(x) sqrt(abs(x))
  )
  others <- list(
    function(x) x + 1, function(x) x / 0, function(x) 1 / x, function(x) x * NA, function(x) x > 0,
    function(x) x * c(1:6, Inf), function(x) x / 0:6, function(x) x^0, function(x) exp(x),
    function(x) crossprod(x), function(x) x %*% t(x), function(x) x - m, as.matrix,
    function(x) x[3], function(x) `[<-`(x, 1, 2, value = 9), function(x) x[0, ],
    function(x) Matrix::solve(crossprod(x) + Matrix::Diagonal(5))
  )
  for (f in c(scalings, others)) {
    profile <- gpu_profile(f(x))
    environment(f) <- list2env(list(t = Matrix::t, mean = Matrix::mean), parent = environment(f))
    expect_equal(dense(profile$value), dense(f(m)), info = deparse1(f))
    expect_same(nrow(profile$fallbacks) == 0, deparse1(f) %in% lapply(scalings, deparse1))
  }
  expect_same(dense(as_gpu(2) * x), 2 * dense(m))
  expect_same(dense(x), dense(m))
})

test_that("sums and products of two sparse matrices are those of the dense ones", {
  withr::local_seed(58)
  for (case in 1:12) {
    a <- Matrix::rsparsematrix(9, 6, one_of(c(0.02, 0.3, 1)))
    b <- Matrix::rsparsematrix(6, 9, one_of(c(0.02, 0.3, 1)))
    for (f in c(`+`, `-`, `*`)) {
      profile <- gpu_profile(f(as_gpu(a), t(as_gpu(b))))
      expect_same(dense(profile$value), f(dense(a), t(dense(b))) + 0)
      expect_same(nrow(profile$fallbacks), 0L)
      expect_true(methods::validObject(as_host(profile$value)))
    }
  }
  a[1, 1] <- NA
  expect_equal(dense(as_gpu(a) * t(as_gpu(b))), dense(a * Matrix::t(b)))
  refuses(as_gpu(a) + as_gpu(b), "dim|conform")
})

test_that("rows, columns and the diagonal are those of the dense matrix", {
  withr::local_seed(59)
  gap <- list(substitute())
  choices <- c(gap, gap, list(2, c(5, 1, 5), -2, 2:4, c(TRUE, FALSE), as_gpu(c(3L, 3L)), 6:1))
  for (case in 1:60) {
    m <- Matrix::rsparsematrix(6, 8, one_of(c(0, 0.1, 0.5)))
    if (case %% 3 == 0) m <- labelled(m)
    x <- if (case %% 2 == 0) t(as_gpu(Matrix::t(m))) else as_gpu(m)
    subscripts <- c(sample(choices, 2), drop = case %% 5 > 0)
    profile <- gpu_profile(do.call(`[`, c(list(x), subscripts)))
    expected <- do.call(`[`, c(list(dense(m)), as_host(subscripts)))
    expect_same(if (is.matrix(expected)) dense(profile$value) else as_host(profile$value), expected)
    expect_same(is_sparse(profile$value), is.matrix(expected))
    expect_same(nrow(profile$fallbacks), 0L)
    expect_same(as_host(with_gpu(diag(x))), diag(dense(m)))
  }
  x <- as_gpu(labelled(Matrix::Diagonal(x = 1:3 / 2)))
  expect_same(as_host(Matrix::diag(x)), diag(dense(x)))
  expect_same(as_host(x[rownames(x)[2], ]), dense(x)[2, ])
  expect_same(gpu_precision(as_gpu(x, "single")[1:2, ]), "single")
  expect_gpuvec_error(x[4, ], "bad_argument")
  expect_gpuvec_error(x[c(1, NA), ], "bad_argument")
})

test_that("row and column sums and means are R's", {
  withr::local_seed(54)
  m <- labelled(random_sparse(9, 6))
  m[2, 3] <- NA
  totals <- function(x, na.rm) {
    list(rowSums(x, na.rm), colSums(x, na.rm), rowMeans(x, na.rm), colMeans(t(x), na.rm))
  }
  x <- as_gpu(m)
  for (na.rm in c(FALSE, TRUE)) {
    profile <- gpu_profile(gpu_function(totals)(x, na.rm))
    expect_equal(as_host(profile$value), totals(dense(m), na.rm))
    expect_same(c(profile$uploads, profile$downloads), c(0, 0))
  }
  expect_equal(as_host(Matrix::colSums(x, na.rm = TRUE)), colSums(dense(m), na.rm = TRUE))
  expect_algebra(function(x) totals(x, TRUE), dense(m))
})

test_that("single precision survives all but a double operand", {
  withr::local_seed(55)
  m <- random_sparse(40, 30)
  x <- as_gpu(m, "single")
  v <- as_gpu(random_matrix(30, 2), "single")
  results <- list(
    x, 2 * t(x), x %*% v, x %*% v[, 1], with_gpu(rowSums(x)), as_gpu(as_gpu(m), "single")
  )
  expect_setequal(vapply(results, gpu_precision, ""), "single")
  expect_lt(relative_error(x %*% v, dense(x) %*% as_host(v)), 1e-6)
  expect_lt(relative_error(x %*% as_host(v), dense(x) %*% as_host(v)), 1e-14)
  refuses(as_gpu(m, "half"), "`precision`")
  refuses(as_gpu(x, "half"), "`precision`")
})

test_that("conjugate gradients in ordinary R move no vector, and solve KNex's least squares", {
  knex <- get(utils::data("KNex", package = "Matrix", envir = environment()))
  least_squares <- function(a, y, steps) {
    r <- p <- as.vector(crossprod(a, y))
    x <- 0 * r
    size <- sum(r^2)
    for (step in seq_len(steps)) {
      q <- as.vector(crossprod(a, a %*% p))
      alpha <- size / as.numeric(t(p) %*% q)
      x <- x + alpha * p
      r <- r - alpha * q
      previous <- size
      size <- sum(r^2)
      p <- r + size / previous * p
    }
    x
  }
  a <- as_gpu(knex$mm)
  y <- as_gpu(knex$y)
  profile <- gpu_profile(gpu_function(least_squares)(a, y, 600))
  expect_lt(relative_error(profile$value, qr.solve(dense(knex$mm), knex$y)), 1e-9)
  expect_same(c(profile$uploads, profile$downloads, nrow(profile$fallbacks)), c(0, 0, 0))
  expect_same(as_host(gpu_function(least_squares)(a, y, 600)), as_host(profile$value))
})

test_that("a gpu_sparse prints, takes names, and can be freed", {
  x <- as_gpu(Matrix::sparseMatrix(1:2, 2:3, x = c(5, 6), dims = c(2000, 3)))
  expect_output(print(x), "<gpu_sparse: double [2,000 x 3], 2 stored>", fixed = TRUE)
  colnames(x) <- 1:3
  expect_same(dimnames(t(x)), list(c("1", "2", "3"), NULL))
  refuses(rownames(x) <- "a", "length of 'dimnames'")
  twice <- 2 * x
  gpu_free(x)
  expect_gpuvec_error(x %*% 1:3, "freed")
  expect_gpuvec_error(as_host(x), "freed")
  expect_output(str(x), "freed")
  expect_same(sum(twice %*% 1:3), 56)
})

test_that("a saved matrix opens whole, and is uploaded once", {
  m <- labelled(Matrix::sparseMatrix(c(1, 3, 3), c(1, 1, 2), x = c(0.5, NA, 2)))
  fresh <- unserialize(serialize(t(as_gpu(m, "single")), NULL))
  for (x in list(fresh, readRDS(test_path("fixtures", "sparse-format-1.rds")))) {
    expect_same(list(dense(x), gpu_precision(x)), list(t(dense(m)), "single"))
    v <- as_gpu(1:3)
    expect_equal(as_host(x %*% v), t(dense(m)) %*% 1:3)
    expect_same(counts_of(x %*% v, "uploads"), c(uploads = 0))
  }
})

test_that("positions outside the matrix are refused before any product", {
  m <- Matrix::sparseMatrix(1:3, 1:3, x = 1)
  damages <- list(
    i = c(0L, 1L, 3L), i = c(0L, -1L, 2L), i = c(0L, NA, 2L), p = c(0L, 2L, 1L, 3L), p = 1:4,
    p = c(0L, 1L, 2L, 9L), p = 0:2, x = 1
  )
  for (k in seq_along(damages)) {
    damaged <- m
    attr(damaged, names(damages)[k]) <- damages[[k]]
    expect_gpuvec_error(as_gpu(damaged), "bad_argument")
  }
  x <- as_gpu(m)
  x$dim <- c(5L, 5L)
  refuses(x %*% 1:5, "damaged")
  x$data <- 1
  refuses(x %*% 1:5, "damaged")
})

test_that("a Matrix on the host meets an array in operators and products", {
  plain <- matrix(c(1, 2, 3, 4), 2)
  for (m in list(Matrix::Matrix(plain), Matrix::sparseMatrix(1:2, 2:1, x = c(5, 6)))) {
    for (f in c(`%*%`, crossprod, tcrossprod, Matrix::crossprod, `*`, `+`, `>`)) {
      expect_same(dense(f(m, as_gpu(plain))), dense(f(m, plain)))
      expect_same(dense(f(as_gpu(plain), m)), dense(f(plain, m)))
    }
  }
})

test_that("a Matrix on the host, or its factors, solve for an array", {
  a <- Matrix::crossprod(Matrix::sparseMatrix(c(1, 2, 2), c(1, 1, 2), x = c(2, 1, 3)))
  uses <- list(
    function(b) Matrix::solve(a, b), function(b) Matrix::solve(Matrix::Cholesky(a), b),
    function(b) Matrix::solve(Matrix::Cholesky(a), b, system = "L"),
    function(b) Matrix::qr.coef(Matrix::qr(a), b), function(b) Matrix::qr.qty(Matrix::qr(a), b),
    function(b) Matrix::sparseVector(2, 1, 4) * b[1:2]
  )
  for (b in list(c(1, 2), matrix(c(1, 2, 4, 3), 2))) {
    for (f in uses) {
      found <- list(f(as_gpu(b)), gpu_function(f)(as_gpu(b)))
      for (each in found) expect_equal(as.vector(as_host(each)), as.vector(f(b)))
    }
  }
})

test_that("arrays are subscripts and new values for a Matrix on the host", {
  change <- function(m, i, w) {
    taken <- list(m[i, ], m[, i], m[i, i], m[i], m[i[1], , drop = FALSE], m[cbind(i, i)])
    m[cbind(i, i)] <- w
    m[i, 2] <- 7
    m[2, i] <- w
    m[1:2] <- w
    m[, i] <- m[, 1:2]
    c(taken, m)
  }
  i <- c(3L, 1L)
  w <- c(0.5, 4)
  for (m in list(Matrix::Matrix(1:9, 3), Matrix::sparseMatrix(1:3, 3:1), Matrix::Diagonal(3))) {
    expect_silent(found <- change(m, as_gpu(i), as_gpu(w)))
    expect_same(found, change(m, i, w))
  }
})

test_that("plain code builds Matrix's objects from arrays that it made on the device", {
  child <- in_new_r({
    code <- quote({
      i <- rep(1:2, 5e4)
      w <- numeric(1e5) + 2
      list(
        Matrix::sparseMatrix(i, seq_along(i), x = w), Matrix::Diagonal(x = w),
        Matrix::bandSparse(1e5, k = 0, diagonals = list(w)), as(matrix(w, 2), "CsparseMatrix"),
        Matrix::triu(matrix(w, 400))
      )
    })
    # Matrix is not loaded until the code runs.
    profile <- gpu_profile(eval(call("with_gpu", code)))
    list(
      same = identical(profile$value, eval(code)), fallbacks = unique(profile$fallbacks$call),
      also = identical(gpu_function(as.function(list(code)))(), profile$value)
    )
  })
  expect_true(child$value$same && child$value$also)
  expect_same(sub("[(].*", "", child$value$fallbacks), {
    c("Matrix::sparseMatrix", "Matrix::Diagonal", "Matrix::bandSparse", "as", "Matrix::triu")
  })
})

test_that("with Matrix attached after gpuvec, the work stays on the device", {
  found <- in_new_r({
    library(Matrix)
    s <- as_gpu(Diagonal(x = c(1, 2)))
    a <- as_gpu(diag(c(4, 9)))
    profile <- gpu_profile(list(
      crossprod(a), tcrossprod(diag(2), a), crossprod(a, a), crossprod(s, 1:2), rowSums(s),
      t(s) %*% a, solve(a), chol(a), det(a),
      with_gpu(list(diag(a), norm(a), chol2inv(a), qr.solve(a), colSums(s)))
    ))
    list(profile$fallbacks$call, unname(vapply(unlist(as_host(profile$value[1:5])), sum, 0)))
  })
  expect_same(found$value[[1]], character())
  expect_same(found$value[[2]], c(16, 0, 0, 81, 4, 0, 0, 9, 16, 0, 0, 81, 1, 4, 1, 2))
  expect_false(any(grepl("Note: method", found$output)))
})
