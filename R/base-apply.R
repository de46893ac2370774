# apply(), for all slices at once where the function allows it.

# nolint start: object_name_linter. The arguments' names are R's.
device_apply <- function(X, MARGIN, FUN, ..., simplify = TRUE, .ctx) {
  # An argument for the function counts as far as its value is known without evaluating it.
  extras <- lapply(Filter(is.name, as.list(substitute(list(...)))[-1]), function(name) {
    if (nzchar(name)) cpp_peek(as.character(name), .ctx$frame)
  })
  f <- if (holds_resident(list(X, MARGIN, extras)) && !is_sparse(X)) function_named(FUN, .ctx)
  if (is.null(f)) {
    return(NULL)
  }
  margin <- margin_axes(X, as_host(MARGIN))
  batch <- if (!is.null(margin) && isTRUE(simplify)) {
    run_on_batch(f, margin_batch(as_operand(X, .ctx), margin, .ctx), environment(), .ctx)
  }
  if (!is.null(batch) && !is_ragged(batch$layout)) {
    return(applied_result(batch, X, margin, .ctx))
  }
  values <- list(X = X, MARGIN = as_host(MARGIN), FUN = f, simplify = simplify)
  apply_unbatched(values, c(extras, free_values(f)), environment(), .ctx)
}
# nolint end

apply_unbatched <- function(values, others, frame, .ctx) {
  compiled <- compiled_result(.ctx)
  if (!is.null(compiled)) {
    return(compiled)
  }
  if (is_feeder(.ctx$wrapper$FUN)) values$FUN <- .ctx$wrapper$FUN
  apply_by_slice(values, others, frame, .ctx)
}

declare(
  "apply",
  topic = "Rows and columns", version = device_apply, data = c("X", "MARGIN"), when = "always",
  joins = TRUE, iterates = apply_task,
  needs = "a real array, `simplify = TRUE`, and a function that gives as many values for each slice"
)

# NULL unless they are distinct axes of an array of real numbers.
margin_axes <- function(x, margin) {
  if (is.character(margin)) margin <- match(margin, names(axis_labels(x)))
  axes <- seq_along(dim(x))
  is_valid <- is.numeric(margin) && length(margin) > 0 && all(margin %in% axes) &&
    !anyDuplicated(margin)
  if (is_valid && is_real(x) && length(x) > 0) margin
}

margin_batch <- function(x, margin, .ctx) {
  others <- seq_along(dim(x))[-margin]
  # Whichever order keeps the first axis first reads memory in sequence.
  across <- margin[1] == 1
  values <- cpp_permute(x, if (across) c(margin, others) else c(others, margin), new_shape(), .ctx)
  layout <- even_layout(prod(dim(x)[margin]), prod(dim(x)[others]), across)
  labels <- if (length(others) == 1) axis_labels(x)[[others]]
  new_batch(values, layout, labels, is_array = length(others) > 1)
}

applied_result <- function(batch, x, margin, .ctx) {
  values <- values_in(batch, in_sequence(batch$layout))
  labels <- axis_labels(x)[margin]
  if (batch$layout$width == 1) {
    return(reshape_to(values, margin_shape(dim(x)[margin], labels), .ctx))
  }
  own <- list(common_labels(batch))
  sliced <- axis_labels(x)[-margin][1]
  # The result's first axis inherits the title of the first sliced one, if that has as many names.
  title <- names(sliced)
  if (isTRUE(nzchar(title, keepNA = TRUE)) && lengths(own) == lengths(sliced)) names(own) <- title
  labels <- c(own, if (is.null(labels)) vector("list", length(margin)) else labels)
  if (is.null(names(labels)) && all(lengths(labels) == 0)) labels <- NULL
  reshape_to(values, new_shape(c(batch$layout$width, dim(x)[margin]), labels), .ctx)
}

# R's own apply(), on `values` and the dots of `frame`. If one of the `others` that the function
# reads is a long array, each call is a kernel's worth of work, and that stays on the device: as
# when the array holds a few centres, or a few long columns.
apply_by_slice <- function(values, others, frame, .ctx) {
  if (is_attempt()) leave_to_r(reason_for_pull(.ctx, list()))
  x <- values$X
  longest <- max(0, vapply(Filter(is_resident, others), length, 0))
  has_long_slices <- is.numeric(values$MARGIN) && is_long(length(x) / prod(dim(x)[values$MARGIN]))
  stays <- function(size) is_long(size) && (has_long_slices || size > length(x))
  if (!stays(longest)) values$FUN <- host_closure(values$FUN, .ctx)
  if (!stays(longest) || !has_long_slices) values$X <- pull(x, .ctx)
  extras <- lazy_dots(frame, function(value) {
    if (stays(max(longest, length(value)))) value else pull(value, .ctx)
  })
  joining <- as.function(c(formals(apply), list(cpp_compiled_body(apply))), joining_mask())
  result <- as_if_called(.ctx, call_with(joining, values, extras))
  # The function has run, so a result of NULL must not pass for a refusal.
  .ctx$is_done <- TRUE
  push(result, is_numbers(x) && cpp_is_single(x), .ctx)
}
