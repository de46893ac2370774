# Methods for vctrs, scales and ggplot2, which would otherwise take an array for a type of its own.
# They get its values on the host. R registers each method when its package loads, so gpuvec depends
# on none of them.

values_for <- function(package, x) {
  pull(x, call(package), function(call) sprintf("The %s package works on the host.", package))
}

# nolint start: object_name_linter. lintr does not know these generics.

#' @exportS3Method vctrs::vec_proxy
vec_proxy.gpu_array <- function(x, ...) {
  values_for("vctrs", x)
}

#' @exportS3Method vctrs::vec_restore
vec_restore.gpu_array <- function(x, to, ...) {
  as_host(x)
}

#' @exportS3Method vctrs::vec_ptype
vec_ptype.gpu_array <- function(x, ...) {
  model <- vector(typeof(x))
  if (is.array(x)) dim(model) <- c(0L, dim(x)[-1])
  model
}

#' @exportS3Method scales::rescale
rescale.gpu_array <- function(x, ...) {
  scales::rescale(values_for("scales", x), ...)
}

#' @exportS3Method scales::rescale_mid
rescale_mid.gpu_array <- function(x, ...) {
  scales::rescale_mid(values_for("scales", x), ...)
}

#' @exportS3Method ggplot2::scale_type
scale_type.gpu_array <- function(x) {
  ggplot2::scale_type(vector(typeof(x)))
}

# nolint end

# vctrs looks for a method of each pair of classes.
register_vctrs_pairs <- function(...) {
  common_type <- function(x, y, ...) {
    plain <- function(x) if (is_gpu(x)) vec_ptype.gpu_array(x) else x
    vctrs::vec_ptype2(plain(x), plain(y), ...)
  }
  cast <- function(x, to, ...) {
    vctrs::vec_cast(values_for("vctrs", x), if (is_gpu(to)) vec_ptype.gpu_array(to) else to, ...)
  }
  others <- c("gpu_array", number_types)
  pairs <- unique(c(paste0("gpu_array.", others), paste0(others, ".gpu_array")))
  register_method("vec_ptype2", common_type, "vctrs", pairs)
  register_method("vec_cast", cast, "vctrs", pairs)
}
