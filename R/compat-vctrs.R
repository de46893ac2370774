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
  structure(plain_prototype(x), class = "gpu_array")
}

#' @exportS3Method ggplot2::scale_type
scale_type.gpu_array <- function(x) {
  ggplot2::scale_type(vector(typeof(x)))
}

# nolint end

plain_prototype <- function(x) {
  if (!is_gpu(x)) {
    return(x)
  }
  model <- vector(typeof(x))
  if (is.array(x)) dim(model) <- c(0L, dim(x)[-1])
  model
}

# vctrs looks for a method of each pair of classes.
register_vctrs_pairs <- function(...) {
  common_type <- function(x, y, ..., x_arg = "", y_arg = "") {
    # vctrs takes a subscript for a mask if it has a common type with logicals. Only that question
    # has no name for the logical side.
    if (is.logical(y) && !is_gpu(y) && !is.logical(x) && !nzchar(y_arg)) {
      vctrs::stop_incompatible_type(x, y, x_arg = x_arg, y_arg = y_arg)
    }
    vctrs::vec_ptype2(plain_prototype(x), plain_prototype(y), ..., x_arg = x_arg, y_arg = y_arg)
  }
  cast <- function(x, to, ...) vctrs::vec_cast(values_for("vctrs", x), plain_prototype(to), ...)
  others <- c("gpu_array", number_types)
  pairs <- unique(c(paste0("gpu_array.", others), paste0(others, ".gpu_array")))
  register_method("vec_ptype2", common_type, "vctrs", pairs)
  register_method("vec_cast", cast, "vctrs", pairs)
}

# These have methods for numbers, which the class would hide.
register_scales_methods <- function(...) {
  lapply(c("fullseq", "rescale", "rescale_mid", "round_any"), function(generic) {
    register_method(generic, package = "scales", function(...) {
      values <- lapply(list(...), values_for, package = "scales")
      call_with(asNamespace("scales")[[generic]], values)
    })
  })
}
