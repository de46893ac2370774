# The table of device versions. Each takes the arguments of R's function, and the user's `call`. It
# returns NULL to leave a case to the host.

# R dispatches these on a gpu_array.
dispatched_versions <- function() {
  list(
    base = list(
      aperm = device_aperm, as.matrix = device_as_matrix, chol = device_chol,
      determinant = device_determinant, diff = device_diff, duplicated = device_duplicated,
      qr = device_qr, rep = device_rep, rep.int = device_rep_int, rep_len = device_rep_len,
      rev = device_rev, solve = device_solve, sort = device_sort, summary = device_summary,
      t = device_t, unique = device_unique
    ),
    stats = list(median = device_median, quantile = device_quantile)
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
        col = row_version(2), diag = device_diag, lower.tri = lower_tri_version(`>`, `>=`),
        outer = device_outer, `%o%` = rerun("%o%"), row = row_version(1),
        seq_along = with_front(device_seq_along, creator_front), upper.tri = lower_tri_version(`<`, `<=`)
      )
    ),
    "Types and shapes" = c(
      sapply(coercions, coercion_version),
      list(
        `diag<-` = device_diag_assign, drop = device_drop, inherits = device_inherits,
        is = device_is, is.vector = device_is_vector
      )
    ),
    "A plain first argument" = c(
      lapply(primitive_versions(), with_front, primitive_front),
      list(
        `[` = with_front(subscripted, subset_front), append = rerun("append"),
        replace = device_replace
      )
    ),
    "Element by element" = list(
      atan2 = device_atan2, beta = beta_version("beta", FALSE),
      choose = beta_version("choose", FALSE), ifelse = with_front(device_ifelse, ifelse_front),
      lbeta = beta_version("beta", TRUE), lchoose = beta_version("choose", TRUE),
      pmax = pmax_version("pmax"), pmin = pmax_version("pmin")
    ),
    "Distributions" = sapply(distribution_functions(), distribution_version),
    "Rows and columns" = c(
      list(
        apply = with_front(device_apply, apply_front), colMeans = col_sums_version(2, TRUE),
        colSums = col_sums_version(2, FALSE), complete.cases = device_complete_cases,
        max.col = device_max_col, rowMeans = col_sums_version(1, TRUE),
        rowSums = col_sums_version(1, FALSE), scale = device_scale
      ),
      sapply(c("marginSums", "prop.table", "proportions"), rerun),
      list(sweep = rerun("sweep", sweep_matrix))
    ),
    "Order and search" = c(
      list(
        findInterval = device_find_interval, identical = device_identical, match = device_match,
        order = device_order, rank = device_rank, which = device_which,
        which.max = which_max_version(FALSE), which.min = which_max_version(TRUE)
      ),
      sapply(c("%in%", "is.element"), rerun)
    ),
    "Statistics" = c(
      list(
        cor = device_cor, cov = device_cov, dist = device_dist,
        prcomp = device_prcomp, var = device_var,
        weighted.mean = rerun("weighted.mean.default")
      ),
      sapply(c("cov.wt", "IQR", "mad", "mahalanobis", "sd"), rerun)
    ),
    "Groups" = list(
      as.factor = device_factor, ave = device_ave, cut = device_cut, factor = device_factor,
      rle = rerun("rle"), rowsum = device_rowsum, split = device_split, table = device_table,
      tabulate = device_tabulate, tapply = device_tapply
    ),
    "Joining results" = c(
      sapply(c("mapply", "replicate", "sapply", "simplify2array"), function(name) {
        with_front(NULL, joining_front)
      }, simplify = FALSE),
      list(unlist = with_front(NULL, unlist_front), vapply = with_front(NULL, vapply_front))
    ),
    "Linear algebra" = c(
      list(
        backsolve = device_backsolve, chol2inv = device_chol2inv, convolve = device_convolve,
        eigen = device_eigen, fft = device_fft, forwardsolve = device_forwardsolve,
        mvfft = device_mvfft, norm = device_norm, qr.coef = device_qr_coef,
        qr.fitted = device_qr_fitted, qr.Q = device_qr_q, qr.qty = qr_qy_version(TRUE),
        qr.qy = qr_qy_version(FALSE), qr.R = device_qr_r, qr.resid = device_qr_resid,
        qr.solve = device_qr_solve, solve = device_solve, svd = device_svd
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
