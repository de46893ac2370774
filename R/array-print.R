# print(), str() and format() of a gpu_array, which fetch only what they show.

extents_of <- function(x) {
  if (is.null(dim(x))) length(x) else dim(x)
}

# The largest corner, as square as may be, of at most `most` elements.
corner_extents <- function(extents, most) {
  if (prod(extents) <= most) {
    return(extents)
  }
  sorted <- sort(extents)
  whole <- cumprod(c(1, sorted))[seq_along(sorted)]
  sides <- floor((most / whole)^(1 / rev(seq_along(sorted))) + 1e-9)
  pmin(extents, max(1, sides[sides < sorted][1]))
}

#' @rdname gpu_array
#' @export
print.gpu_array <- function(x, max = 100, ...) {
  .ctx <- sys.call()
  most <- if (is.null(max)) 100 else check_number(max, "max", .ctx, "a number from 1", lowest = 1)
  extents <- extents_of(x)
  corner <- corner_extents(extents, most)
  subscripts <- c(lapply(corner, seq_len), drop = FALSE)
  shown <- fetch(x, pick_positions("[", x, subscripts, .ctx), .ctx)

  type <- paste0(typeof(x), if (cpp_is_single(x)) ", single precision")
  cat(sprintf("<gpu_array: %s [%s]>\n", type, paste(format_count(extents), collapse = " x ")))
  print(shown, ...)
  hidden <- length(x) - length(shown)
  if (hidden > 0) cat(sprintf("... and %s more\n", format_count(hidden)))
  invisible(x)
}

#' @rdname gpu_array
#' @importFrom utils str
#' @export
str.gpu_array <- function(object, ...) {
  type <- switch(typeof(object),
    double = "num",
    integer = "int",
    logical = "logi",
    complex = "cplx",
    typeof(object)
  )
  extents <- extents_of(object)
  ranges <- ifelse(extents == 0, "0", sprintf("1:%.0f", extents))
  if (cpp_is_single(object)) type <- paste(type, "(single)")
  cat(sprintf(" gpu_array %s [%s] ", type, toString(ranges)))
  # Workspace browsers call str() on everything, so this is no error.
  if (cpp_state(object) == "freed") {
    cat("freed\n")
  } else if (length(object) == 0) {
    cat("\n")
  } else {
    options <- list(...)
    options[c("give.head", "give.length")] <- FALSE
    do.call(str, c(list(fetch(object, seq_len(min(length(object), 100)), sys.call())), options))
  }
  invisible()
}

#' @rdname gpu_array
#' @export
format.gpu_array <- function(x, ...) {
  format(as_host(x), ...)
}
