# The Summary group, mean() and anyNA().

# The device shrinks each array to a few plain values that have the same summary. R's own function
# then combines those with the other arguments, and so supplies its types and its empty cases.
#' @export
Summary.gpu_array <- function(..., na.rm = FALSE) {
  generic <- .Generic # nolint: object_usage_linter.
  is_usual <- ...length() == 1 && identical(na.rm, FALSE)
  result <- if (is_usual) .Call(`_gpuvec_cpp_shortcut`, generic, ..1, NULL, NULL)
  if (!is.null(result)) {
    return(result)
  }
  summarise_arguments(generic, list(...), na.rm, name_call(sys.call(), generic))
}

# R looks for a method of the function itself before one of the group, and a miss is slow.
#' @export
sum.gpu_array <- Summary.gpu_array # nolint: object_name_linter.

summarise_arguments <- function(generic, values, na.rm, .ctx) {
  # To all of them but range(), NA is as good as TRUE.
  na.rm <- (identical(na.rm, NA) && generic != "range") || check_flag(na.rm, "na.rm", .ctx)
  if (generic %in% c("sum", "prod")) {
    # na.rm must not remove a NaN that is a partial result.
    totals <- values
    # Plain values go first, so that a bad one is refused before any long work.
    for (k in order(vapply(values, is_resident, NA))) {
      totals[[k]] <- total_of(values[[k]], generic, na.rm, .ctx)
    }
    return(as_if_called(.ctx, do.call(generic, totals)))
  }
  shrunk <- c(shrink_arguments(generic, values, na.rm, .ctx), na.rm = na.rm)
  if (length(values) == 1 && !is_resident(shrunk[[1]])) {
    as_if_called(.ctx, do.call(generic, shrunk))
  } else {
    call_on_host(generic, shrunk, .ctx)
  }
}

shrink_arguments <- function(generic, values, na.rm, .ctx) {
  finite <- generic == "range" && "finite" %in% names(values) &&
    check_flag(values[["finite"]], "finite", .ctx)
  # Beside text, range() compares numbers as text, and so needs them all.
  as_text <- generic == "range" && !all(vapply(values, is_index, NA))
  lapply(values, function(x) {
    if (!is_resident(x) || !is_real(x) || as_text) {
      x
    } else if (generic %in% c("any", "all")) {
      truth_values(x, .ctx)
    } else {
      as.vector(cpp_extremes(x, na.rm, finite, .ctx), if (is.double(x)) "double" else "integer")
    }
  })
}

total_of <- function(x, generic, na.rm, .ctx) {
  if (!is_resident(x) || !is_numbers(x)) {
    as_if_called(.ctx, get(generic, baseenv())(as_host(x), na.rm = na.rm))
  } else if (generic == "sum") {
    cpp_sum(x, na.rm, FALSE, .ctx)
  } else {
    cpp_product(x, na.rm, .ctx)
  }
}

# In the type of `x`, so that R warns of doubles as it would have.
truth_values <- function(x, .ctx) {
  as.vector(cpp_truth_values(x, .ctx), typeof(x))
}

#' @export
mean.gpu_array <- function(x, trim = 0, na.rm = FALSE, ...) {
  .ctx <- sys.call()
  na.rm <- nargs() > 1 && isTRUE(if (is.object(na.rm)) as_host(na.rm) else na.rm)
  if (missing(trim)) {
    return(.Call(`_gpuvec_cpp_sum`, x, na.rm, TRUE, .ctx))
  }
  trimmed_mean(x, check_trim(trim, .ctx), na.rm, .ctx)
}

check_trim <- function(trim, .ctx) {
  number <- if (is.numeric(trim) && length(trim) == 1) as_host(trim) else NA
  if (is.na(number)) abort_argument("trim", trim, "a number", .ctx)
  number
}

trimmed_mean <- function(x, trim, na.rm, .ctx) {
  if (trim <= 0 || length(x) == 0) {
    return(cpp_sum(x, na.rm, TRUE, .ctx))
  }
  if (is.complex(x)) abort("bad_argument", "trimmed means are not defined for complex data", .ctx)
  sorted <- cpp_sort(x, FALSE, .ctx)
  count <- length(sorted)
  if (count < length(x) && !na.rm) {
    NA_real_
  } else if (count == 0) {
    NaN
  } else if (trim >= 0.5) {
    device_median(sorted, .ctx = .ctx)
  } else {
    dropped <- floor(count * trim)
    cpp_sum(sorted[(dropped + 1):(count - dropped)], FALSE, TRUE, .ctx)
  }
}

#' @export
anyNA.gpu_array <- function(x, recursive = FALSE) {
  cpp_sum(apply_unary("is.na", x, sys.call()), FALSE, FALSE, sys.call()) > 0
}

declare("anyNA", topic = "Statistics", alone = TRUE, batch = batch_any_missing)
declare("mean", topic = "Statistics", alone = TRUE, batch = batch_mean)

# R dispatches these on the first argument alone, so `max(0, x)` needs a mask.
declare(
  c("all", "any", "max", "min", "prod", "range", "sum"),
  topic = "Totals and joins", alone = TRUE, when = "later",
  version = function(..., na.rm = FALSE, .ctx) summarise_arguments(name, list(...), na.rm, .ctx),
  batch = summary_rule(name)
)
