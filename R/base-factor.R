# Coding numbers by their levels. Factors and tables live on the host, so only their codes and
# counts are computed on the device.

# The rising values of `x`, each once and none missing.
distinct_values <- function(x, .ctx) {
  sorted <- cpp_sort(x, FALSE, .ctx)
  sorted[starts_run(sorted, .ctx)]
}

# The `codes` and the `levels` that factor() would give, or NULL.
coded <- function(x, .ctx) {
  if (is_real(x)) {
    coded_numbers(flatten(x, .ctx), .ctx)
  } else if (is.atomic(x) && !is.null(x) && !is_resident(x)) {
    groups <- as.factor(x)
    list(codes = as_gpu(as.integer(groups)), levels = levels(groups))
  }
}

# NaN would be a level, and numbers that print alike would share one.
coded_numbers <- function(x, .ctx) {
  ends <- cpp_describe(x, .ctx)[2:3]
  is_narrow <- max(abs(ends)) < 2^30 && ends[2] - ends[1] < min(2^16, 4 * length(x))
  if (is_narrow && !(is.double(x) && any(x != trunc(x) | is.nan(x), na.rm = TRUE))) {
    return(coded_by_counting(x, as.integer(ends), .ctx))
  }
  if (is.double(x) && any(is.nan(x))) {
    return(NULL)
  }
  values <- distinct_values(x, .ctx)
  levels <- as.character(as_host(values))
  codes <- choose_by(is.na(x), NA, cpp_count_reached(x, values, .ctx), .ctx)
  if (!anyDuplicated(levels)) list(codes = codes, levels = levels)
}

# Whole numbers between near `ends` need no sort.
coded_by_counting <- function(x, ends, .ctx) {
  codes <- in_memory(as_type(x, "integer", .ctx) - (ends[1] - 1L))
  occurs <- as_host(cpp_tally(codes, ends[2] - ends[1] + 1L, .ctx) > 0)
  if (!all(occurs)) codes <- cpp_take(cumsum(occurs), codes, .ctx)
  list(codes = codes, levels = as.character(as.vector(which(occurs) + ends[1] - 1L, typeof(x))))
}

# The same for each combination of `factors`, with the first varying fastest.
cross_coded <- function(factors, length, .ctx) {
  if (length(factors) == 0 || length == 0 || any(vapply(factors, length, 0) != length)) {
    return(NULL)
  }
  parts <- lapply(factors, coded, .ctx)
  levels <- lapply(parts, `[[`, "levels")
  steps <- cumprod(c(1, lengths(levels)))
  cells <- steps[length(steps)]
  if (cells > 0 && cells < .Machine$integer.max) {
    codes <- parts[[1]]$codes
    for (k in seq_along(parts)[-1]) codes <- codes + (parts[[k]]$codes - 1) * steps[k]
    list(codes = codes, levels = levels, cells = cells)
  }
}

# A table is a plain one. R handles its options, all of which have names.
device_table <- function(..., .ctx) {
  values <- list(...)
  blanks <- stats::setNames(vector("list", length(values)), names(values))
  level <- c(values[["deparse.level"]], 1)[1]
  names(values) <- binding_labels(blanks, as.list(substitute(list(...)))[-1], level)
  has_options <- any(...names() %in% names(formals(table)))
  crossed <- if (!has_options) cross_coded(values, length(..1), .ctx)
  if (is.null(crossed)) {
    return(call_on_host("table", values, .ctx))
  }
  counts <- as_host(device_tabulate(crossed$codes, crossed$cells, .ctx))
  structure(array(counts, unname(lengths(crossed$levels)), crossed$levels), class = "table")
}

# R makes a factor of the distinct values, and each element takes the code of its own.
device_factor <- function(x, ..., .ctx) {
  if (missing(x) || !is_real(x) || length(x) == 0 || any(is.nan(x))) {
    return(NULL)
  }
  values <- flatten(x, .ctx)
  distinct <- distinct_values(values, .ctx)
  model <- c(as_host(distinct), if (anyNA(values)) NA)
  model <- call_on_host("factor", c(list(model), as_host(list(...))), .ctx)
  places <- choose_by(is.na(values), length(model), cpp_count_reached(values, distinct, .ctx), .ctx)
  factor_like(model, stats::setNames(cpp_take(unclass(model), places, .ctx), names(x)))
}

factor_like <- function(model, codes) {
  structure(as_host(codes), levels = levels(model), class = class(model))
}

declare(
  c("as.factor", "factor"),
  topic = "Groups", version = device_factor, needs = "real numbers, with no NaN"
)
declare(
  "table",
  topic = "Groups", version = device_table,
  needs = "no options, and arguments of one length with no NaN and no two values that print alike"
)
declare("rle", topic = "Groups", version = r_code_version(name))
