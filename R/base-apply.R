# apply(), for all slices at once where the function allows it.

apply_front <- function(f, name, version) {
  # A promise would be saved with the front.
  joined <- joining(f)
  usual_front(joined, name, version)
}

# nolint start: object_name_linter. The arguments' names are R's.
device_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE, call) {
  caller <- caller_of_version()
  f <- function_named(FUN, caller)
  if (is.null(f) || is_sparse(X)) {
    return(NULL)
  }
  extras <- list(...)
  margin <- margin_axes(X, as_host(MARGIN))
  batch <- if (!is.null(margin) && isTRUE(simplify)) {
    run_on_batch(f, margin_batch(as_operand(X, call), margin, call), extras)
  }
  if (!is.null(batch) && !is_ragged(batch$layout)) {
    return(applied_result(batch, X, margin, call))
  }
  apply_by_slice(X, as_host(MARGIN), f, extras, simplify, call)
}
# nolint end

# NULL unless they are distinct axes of an array of real numbers.
margin_axes <- function(x, margin) {
  if (is.character(margin)) margin <- match(margin, names(dimnames(x)))
  axes <- seq_along(dim(x))
  is_valid <- is.numeric(margin) && length(margin) > 0 && all(margin %in% axes) &&
    !anyDuplicated(margin)
  if (is_valid && is_real(x) && length(x) > 0) margin
}

margin_batch <- function(x, margin, call) {
  others <- seq_along(dim(x))[-margin]
  # Whichever order keeps the first axis first reads memory in sequence.
  across <- margin[1] == 1
  values <- cpp_permute(x, if (across) c(margin, others) else c(others, margin), new_shape(), call)
  layout <- even_layout(prod(dim(x)[margin]), prod(dim(x)[others]), across)
  labels <- if (length(others) == 1) dimnames(x)[[others]]
  new_batch(values, layout, labels, is_array = length(others) > 1)
}

applied_result <- function(batch, x, margin, call) {
  values <- values_in(batch, in_sequence(batch$layout))
  labels <- dimnames(x)[margin]
  if (batch$layout$width == 1) {
    return(reshape_to(values, margin_shape(dim(x)[margin], labels), call))
  }
  own <- list(common_labels(batch))
  sliced <- dimnames(x)[-margin][1]
  # The result's first axis inherits the title of the first sliced one, if that has as many names.
  title <- names(sliced)
  if (isTRUE(nzchar(title, keepNA = TRUE)) && lengths(own) == lengths(sliced)) names(own) <- title
  labels <- c(own, if (is.null(labels)) vector("list", length(margin)) else labels)
  if (is.null(names(labels)) && all(lengths(labels) == 0)) labels <- NULL
  reshape_to(values, new_shape(c(batch$layout$width, dim(x)[margin]), labels), call)
}

# R's own apply(). If `f` reads another long array, each call is a kernel's worth of work, and that
# stays on the device: as when `x` holds a few centres, or a few long columns.
apply_by_slice <- function(x, margin, f, extras, simplify, call) {
  found <- free_variables(unmasked(f))
  others <- Filter(is_resident, c(extras, found))
  longest <- max(0, vapply(others, length, 0))
  has_long_slices <- is.numeric(margin) && is_long(length(x) / prod(dim(x)[margin]))
  stays <- is_long(longest) && (has_long_slices || longest > length(x))
  if (!stays) {
    f <- host_closure(f, call, found)
    extras <- lapply(extras, pull, call)
  }
  values <- list(X = if (stays && has_long_slices) x else pull(x, call), MARGIN = margin, FUN = f)
  values <- c(values, extras, list(simplify = simplify))
  result <- as_if_called(call, do.call(joining(apply), values, quote = TRUE))
  push(result, is_numbers(x) && cpp_is_single(x), call)
}
