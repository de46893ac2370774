# The derivatives of products, solutions and factorisations. The formulas are those of Giles (2008),
# "Collected matrix derivative results", and Murray (2016), "Differentiation of the Cholesky
# decomposition".

# The product of two matrices, each transposed if its `turns` is 1.
turned_product <- function(x, y, turns) {
  if (all(turns == 1)) {
    return(t(turned_product(y, x, c(0, 0))))
  }
  traceable(names(product_turns)[1 + turns[1] + 2 * turns[2]])(x, y)
}

product_derivative <- function(name) {
  turns <- product_turns[[name]]
  function(x, y = NULL) {
    sides <- lapply(list(x, y), function(side) if (isS4(side)) cpp_upload_of(side) else side)
    value <- value_by_r(name, sides)
    if (is.null(y)) sides[2] <- sides[1]
    outer <- dim(value)
    inner <- length(sides[[1]]) / outer[1]
    extents <- list(c(outer[1], inner), c(inner, outer[2]))
    traced(value, sides, function(g, open) {
      g <- as_extents(g, outer)
      lapply(which(are_traced(sides)), function(k) {
        other <- 3 - k
        stored <- if (turns[other] == 1) rev(extents[[other]]) else extents[[other]]
        factor_adjoint(g, as_extents(open(sides[[other]]), stored), k, turns)
      })
    })
  }
}

# The adjoint of the `k`th factor of a product, given that of the product, and the `other` factor.
factor_adjoint <- function(g, other, k, turns) {
  adjoint_by <- function(other) {
    factors <- if (k == 1) list(g, other) else list(other, g)
    own <- if (k == 1) c(0, 1 - turns[2]) else c(1 - turns[1], 0)
    if (turns[k] == 1) {
      factors <- rev(factors)
      own <- 1 - rev(own)
    }
    turned_product(factors[[1]], factors[[2]], own)
  }
  adjoint <- adjoint_by(other)
  if (!isTRUE(the$tape$has_unused_values) || is_sparse(other) || !anyNA(adjoint)) {
    return(adjoint)
  }
  # Rows or columns that the result never used may hold NA, which a product would spread.
  is_used <- traceable(if (k == 1) "colSums" else "rowSums")(is.na(g) | g != 0) > 0
  each <- if ((k == 2) == (turns[3 - k] == 0)) 1 else nrow(other)
  is_kept <- is.finite(flat(value_of(other))) | copied(is_used, length(other), each)
  adjoint_by(as_extents(chosen(is_kept, flat(other), 0), dim(other)))
}

note_unused_values <- function() {
  the$tape$has_unused_values <- TRUE
}

traced_solve <- function(a, b, ...) {
  if (!is_real(value_of(a))) refuse_derivative("its matrix is not a dense one")
  sides <- if (missing(b)) list(a) else list(a, b)
  order <- NROW(a)
  result <- traced(value_by_r("solve", c(sides, list(...))), sides, function(g, open) {
    columns <- function(x) as_extents(x, order, length(x) / order)
    right <- traceable("solve")(t(columns(open(a))), columns(g), tol = 0)
    left <- if (is_traced(a)) -turned_product(right, columns(open(result)), c(0, 1))
    list(left, right)[which(are_traced(sides))]
  })
  result
}

# The square `x` with zeros outside one triangle, and with its diagonal scaled.
triangle_of <- function(x, is_upper = TRUE, diagonal = 1) {
  places <- places_after(-1, length(x))
  above <- places %/% nrow(x) - places %% nrow(x)
  weights <- (if (is_upper) above > 0 else above < 0) + diagonal * (above == 0)
  as_extents(strong_product(flat(x), weights), dim(x))
}

# R reads the upper triangle alone, so the lower one has no derivative.
traced_chol <- function(x, pivot = FALSE) {
  if (pivot) refuse_derivative("it pivots")
  result <- traced(value_by_r("chol", list(x)), list(x), function(g, open) {
    root <- open(result)
    inner <- triangle_of(turned_product(as_extents(g, dim(root)), root, c(0, 1)), diagonal = 0.5)
    half <- traceable("backsolve")(root, t(traceable("backsolve")(root, inner)))
    list(triangle_of(half + t(half), diagonal = 0.5))
  })
  result
}

traced_backsolve <- function(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE) {
  value <- value_by_r("backsolve", list(r, x, k, upper.tri, transpose))
  if (any(dim(r) != k)) r <- r[seq_len(k), seq_len(k), drop = FALSE]
  if (NROW(x) != k) x <- as_extents(x, NROW(x), NCOL(x))[seq_len(k), , drop = FALSE]
  result <- traced(value, list(r, x), function(g, open) {
    columns <- function(x) as_extents(x, k, length(x) / k)
    right <- traceable("backsolve")(columns(open(r)), columns(g), k, upper.tri, !transpose)
    left <- if (is_traced(r)) {
      pair <- list(right, columns(open(result)))[if (transpose) 2:1 else 1:2]
      -triangle_of(turned_product(pair[[1]], pair[[2]], c(0, 1)), upper.tri)
    }
    list(left, right)[are_traced(list(r, x))]
  })
  result
}

traced_forwardsolve <- function(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE) {
  traced_backsolve(l, x, k, upper.tri, transpose)
}

traced_chol2inv <- function(x, size = NCOL(x)) {
  traceable("tcrossprod")(traced_backsolve(x, value_by_r("diag", list(size)), size))
}

traced_determinant <- function(x, logarithm = TRUE) {
  found <- value_by_r("determinant", list(x, logarithm))
  modulus <- traced(found$modulus, list(x), function(g, open) {
    if (!logarithm) g <- g * flat(open(modulus))
    list(strong_product(flat(t(traceable("solve")(open(x), tol = 0))), g))
  })
  found$modulus <- modulus
  found
}
