# subset(). R's own methods need only `[`, `&` and is.na().

#' @export
subset.gpu_array <- function(x, ...) {
  # `select` is evaluated in the caller of subset().
  forward <- function(method, x, ...) method(x, ...)
  environment(forward) <- parent.frame()
  as_if_called(sys.call(), forward(if (is.matrix(x)) subset.matrix else subset.default, x, ...))
}

# Only R may evaluate `select`.
placed_rows <- function(x, subset, ..., .ctx) {
  if (is_gpu(x) && !missing(subset) && ...length() == 0 && is.logical(subset)) {
    subset.gpu_array(x, as_operand(subset, .ctx))
  }
}

declare("subset", topic = "Types and shapes", alone = TRUE, placed = placed_rows)
