# Versions for R's primitives, which dispatch on their first argument alone.

primitive_versions <- function() {
  summary_version <- function(generic) {
    force(generic)
    function(..., na.rm = FALSE, call) summarise_arguments(generic, list(...), na.rm, call)
  }
  c(
    list(c = device_c),
    sapply(c("all", "any", "max", "min", "prod", "range", "sum"), summary_version)
  )
}

device_c <- function(..., recursive = FALSE, use.names = TRUE, call) {
  values <- list(...)
  if (can_join(values)) concatenate(values, !is_false(use.names), call)
}

# What x[...] should index: `x` on the device, unless a few subscripts are less to move.
subscripted <- function(x, ..., call) {
  sizes <- vapply(Filter(is_gpu, list(...)), length, 0)
  least <- if (length(x) < large_length) 0 else min(large_length, length(x) / 64)
  if (any(sizes >= least) && is_numbers(x)) as_operand(x, call) else x
}

device_replace <- function(x, list, values, call) {
  if (is_numbers(x)) assign_any(as_operand(x, call), base::list(list), values, call)
}

device_diag_assign <- function(x, value, call) {
  if (is_numbers(x)) as_if_called(call, `diag<-`(as_operand(x, call), value))
}
