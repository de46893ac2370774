# The table of device versions. Each takes the arguments of R's function, and the user's `call`. It
# returns NULL to leave a case to the host.

# R dispatches these on a gpu_array.
dispatched_versions <- function() {
  list(
    base = list(
      aperm = permute, as.matrix = as_matrix, chol = factor_cholesky,
      determinant = find_determinant, diff = lagged_differences, duplicated = find_duplicated,
      qr = factor_qr, rep = repeat_elements, rep.int = repeat_unnamed, rep_len = repeat_to_length,
      rev = reverse, solve = solve_system, sort = sort_elements, summary = summarise,
      t = transpose, unique = keep_unique
    ),
    stats = list(median = find_median, quantile = find_quantiles)
  )
}

# These need with_gpu(), in all of their cases or in some. ?"gpuvec-functions" is made from this.
# A version runs when an argument is resident, unless it has a front that decides otherwise.
masked_versions <- function() {
  coercions <- c("as.complex", "as.double", "as.integer", "as.logical", "as.numeric", "as.vector")
  list(
    "Making arrays" = c(
      lapply(creator_versions(), with_front, creator_front),
      list(
        col = coordinates_along(2), diag = make_or_take_diagonal, lower.tri = triangle(`>`, `>=`),
        outer = outer_product, `%o%` = rerun("%o%"), row = coordinates_along(1),
        seq_along = with_front(count_along, creator_front), upper.tri = triangle(`<`, `<=`)
      )
    ),
    "Types and shapes" = c(
      sapply(coercions, coercion_keeping_class),
      list(
        `diag<-` = replace_diagonal, drop = drop_extents, inherits = inherits_either_way,
        is = is_either_way, is.vector = is_bare_vector
      )
    ),
    "A plain first argument" = c(
      lapply(primitive_versions(), with_front, primitive_front),
      list(
        `[` = with_front(subscripted, subset_front), append = rerun("append"),
        replace = replace_elements
      )
    ),
    "Element by element" = list(
      atan2 = find_angles, beta = special_function("beta", FALSE),
      choose = special_function("choose", FALSE), ifelse = with_front(choose_by_test, ifelse_front),
      lbeta = special_function("beta", TRUE), lchoose = special_function("choose", TRUE),
      pmax = parallel_extreme("pmax"), pmin = parallel_extreme("pmin")
    ),
    "Distributions" = sapply(distribution_functions(), distribution_version),
    "Rows and columns" = c(
      list(
        apply = with_front(apply_over_margins, apply_front), colMeans = margin_totals(2, TRUE),
        colSums = margin_totals(2, FALSE), complete.cases = find_complete_rows,
        max.col = find_best_columns, rowMeans = margin_totals(1, TRUE),
        rowSums = margin_totals(1, FALSE), scale = scale_columns
      ),
      sapply(c("marginSums", "prop.table", "proportions"), rerun),
      list(sweep = rerun("sweep", sweep_matrix))
    ),
    "Order and search" = c(
      list(
        findInterval = find_intervals, identical = are_identical, match = match_values,
        order = order_by_keys, rank = rank_values, which = which_true,
        which.max = first_extreme(FALSE), which.min = first_extreme(TRUE)
      ),
      sapply(c("%in%", "is.element"), rerun)
    ),
    "Statistics" = c(
      list(
        cor = find_correlation, cov = find_covariance, dist = find_distances,
        prcomp = find_components, var = find_variance,
        weighted.mean = rerun("weighted.mean.default")
      ),
      sapply(c("cov.wt", "IQR", "mad", "mahalanobis", "sd"), rerun)
    ),
    "Groups" = list(
      as.factor = make_factor, ave = average_by_groups, cut = cut_values, factor = make_factor,
      rle = rerun("rle"), rowsum = sum_by_groups, split = split_by_groups, table = cross_tabulate,
      tabulate = count_bins, tapply = apply_over_groups
    ),
    "Joining results" = c(
      sapply(c("mapply", "replicate", "sapply", "simplify2array"), function(name) {
        with_front(NULL, joining_front)
      }, simplify = FALSE),
      list(unlist = with_front(NULL, unlist_front), vapply = with_front(NULL, vapply_front))
    ),
    "Linear algebra" = c(
      list(
        backsolve = solve_backwards, chol2inv = invert_from_cholesky, convolve = convolve_series,
        eigen = decompose_eigen, fft = transform_array, forwardsolve = solve_forwards,
        mvfft = transform_columns, norm = find_norm, qr.coef = find_coefficients,
        qr.fitted = find_fitted, qr.Q = extract_q, qr.qty = q_product(TRUE),
        qr.qy = q_product(FALSE), qr.R = extract_r, qr.resid = find_residuals,
        qr.solve = solve_least_squares, solve = solve_system, svd = decompose_singular
      ),
      sapply(undispatched_products(), product_version)
    )
  )
}

with_front <- function(version, front) {
  list(version = version, front = front)
}

package_of <- function(name) {
  if (exists(name, baseenv(), inherits = FALSE)) {
    "base"
  } else if (name %in% c("head", "stack", "tail")) {
    "utils"
  } else if (name %in% c("as", "is")) {
    "methods"
  } else {
    "stats"
  }
}

r_function <- function(name) {
  get(name, asNamespace(package_of(name)))
}

product_version <- function(generic) {
  force(generic)
  function(x, y = NULL, ..., call) product_of(generic, x, y, call, ...)
}

or_on_host <- function(version, name, package) {
  force(version)
  force(name)
  force(package)
  function(..., call) {
    result <- version(..., call = call)
    if (!is.null(result)) {
      return(result)
    }
    values <- arguments(...)
    result_from_host(for_host(name, package, values[!cpp_gaps(values)]), values, call)
  }
}

# Text can carry the class too, and goes to R's own method.
device_method <- function(version, generic, package) {
  on_device <- or_on_host(version, generic, package)
  on_host <- plain_method(generic, package)
  function(...) {
    is_text <- is_gpu(..1) && !is_numbers(..1) && !is_sparse(..1)
    if (is_text) on_host(...) else on_device(..., call = sys.call())
  }
}

register_device_methods <- function() {
  dispatched <- dispatched_versions()
  for (package in names(dispatched)) {
    for (name in names(dispatched[[package]])) {
      register_method(name, device_method(dispatched[[package]][[name]], name, package), package)
    }
  }
  masked <- do.call(c, unname(masked_versions()))
  # These would refuse the class, so they go through the host as any declined case does.
  masked[c("diffinv", "embed", "kernapply", "toeplitz", "writeBin")] <- list(function(...) NULL)
  # These would refuse it too, or take it for a difference. Their results stay on the host.
  masked[c("all.equal", "as", "stack")] <- list(with_front(NULL, host_front))
  the$versions <- list2env(lapply(masked, function(entry) {
    if (is.list(entry)) entry else with_front(entry, usual_front)
  }))
}
