# rnorm(), sample() and R's other samplers. Short draws are left to R.

draw_version <- function(name) {
  draw <- get(paste0("gpu_", name))
  function(n = NULL, ..., call) {
    if (is_long(if (length(n) == 1) length_in(n) else length(n))) draw(n, ...)
  }
}

device_sample <- function(x = NULL, size, replace = FALSE, prob = NULL, call) {
  counted <- is_population_size(x)
  members <- if (counted) length_in(x) else length(x)
  count <- length_in(if (missing(size)) members else size)
  if (any(!is.atomic(x), length(x) == 0, is.na(count))) {
    NULL
  } else if (is_long(count) || (is_gpu_value(prob) && is_long(length(prob)))) {
    gpu_sample(x, count, replace, prob)
  } else if (is_gpu_value(x) && !counted) {
    as_operand(x, call)[as_if_called(call, sample.int(length(x), count, replace, as_host(prob)))]
  }
}

# The choice of R's algorithm has no bearing on the device's.
# nolint start: object_name_linter.
device_sample_int <- function(n = NULL, size = n, replace = FALSE, prob = NULL, useHash, call) {
  if (is_population_size(n)) device_sample(n, size, replace, prob, call)
}
# nolint end
