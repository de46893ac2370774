# Coding values by their levels. Levels and tables live on the host, and codes on the device.

# The rising values of `x`, each once and none missing.
distinct_values <- function(x, .ctx) {
  sorted <- cpp_sort(x, FALSE, .ctx)
  sorted[starts_run(sorted, .ctx)]
}

# The `codes` and the `levels` that factor() would give, or NULL.
coded <- function(x, .ctx) {
  if (is_real(x)) {
    coded_numbers(flatten(x, .ctx), .ctx)
  } else if (is.factor(x)) {
    list(codes = cpp_codes(x), levels = levels(x))
  } else if (is.atomic(x) && !is.null(x) && !is_resident(x)) {
    found <- distinct_of(x, .ctx)
    groups <- if (is.character(x) && !is.object(x)) {
      factor(found$values, unique(found$values[order(collated_ranks(found$values))]))
    } else {
      as.factor(found$values)
    }
    list(codes = cpp_take(as.integer(groups), found$places, .ctx), levels = levels(groups))
  }
}

# A short vector like `x`, with each of its `values`, and the `places` there of all its elements.
# What R makes of those values, it would make of `x`. NaN must not be among numbers.
distinct_of <- function(x, .ctx) {
  if (is.character(x) && !is.object(x)) {
    found <- cpp_code_text(x)
    return(list(values = as.vector(x[found$firsts]), places = as_gpu(found$codes)))
  }
  numbers <- if (is_real(x) || is_coded(x)) cpp_codes(x)
  if (is.null(numbers) || any(is.nan(numbers))) {
    return(list(values = x, places = counting(length(x))))
  }
  if (is.factor(x)) {
    present <- which(as_host(cpp_tally(numbers, max(nlevels(x), 1), .ctx)) > 0)
    places <- cpp_take(match(seq_len(nlevels(x)), present), numbers, .ctx)
  } else {
    present <- distinct_values(numbers, .ctx)
    places <- cpp_count_reached(numbers, present, .ctx)
  }
  values <- c(as_host(present), if (anyNA(numbers)) NA)
  list(
    values = with_kind_of(values, x),
    places = choose_by(is.na(numbers), length(values), places, .ctx)
  )
}

# NaN would be a level, and numbers that print alike would share one.
coded_numbers <- function(x, .ctx) {
  ends <- cpp_describe(x, .ctx)[2:3]
  is_narrow <- max(abs(ends)) < 2^30 && ends[2] - ends[1] < min(2^22, 4 * length(x))
  if (is_narrow && !(is.double(x) && any(x != trunc(x) | is.nan(x), na.rm = TRUE))) {
    return(coded_by_counting(x, as.integer(ends), .ctx))
  }
  if (is.double(x) && any(is.nan(x))) {
    return(NULL)
  }
  values <- distinct_values(x, .ctx)
  distinct <- as_host(values)
  levels <- as.character(distinct)
  codes <- choose_by(is.na(x), NA, cpp_count_reached(x, values, .ctx), .ctx)
  # Only neighbours that are close need their text made.
  close <- which(!diff(as.double(distinct)) > 1e-13 * abs(distinct[-1]))
  if (!any(levels[close] == levels[close + 1])) list(codes = codes, levels = levels)
}

# Whole numbers between near `ends` need no sort.
coded_by_counting <- function(x, ends, .ctx) {
  codes <- in_memory(as_type(x, "integer", .ctx) - (ends[1] - 1L))
  occurs <- as_host(cpp_tally(codes, ends[2] - ends[1] + 1L, .ctx) > 0)
  if (!all(occurs)) codes <- cpp_take(cumsum(occurs), codes, .ctx)
  list(codes = codes, levels = as.character(as.vector(which(occurs) + ends[1] - 1L, typeof(x))))
}

# `use_na` is as for table().
with_missing_level <- function(part, use_na, .ctx) {
  if (is.null(part) || use_na == "no" || (use_na == "ifany" && !anyNA(part$codes))) {
    return(part)
  }
  levels <- union(part$levels, NA)
  list(codes = replace_missing(part$codes, match(NA, levels), .ctx), levels = levels)
}

# As coded(), for each combination of `factors`, with the first varying fastest.
cross_coded <- function(factors, length, .ctx, use_na = "no") {
  if (length(factors) == 0 || length == 0 || any(vapply(factors, length, 0) != length)) {
    return(NULL)
  }
  parts <- lapply(factors, function(x) with_missing_level(coded(x, .ctx), use_na, .ctx))
  levels <- lapply(parts, `[[`, "levels")
  steps <- cumprod(c(1, lengths(levels)))
  cells <- steps[length(steps)]
  if (cells > 0 && cells < .Machine$integer.max) {
    codes <- parts[[1]]$codes
    for (k in seq_along(parts)[-1]) codes <- codes + (parts[[k]]$codes - 1) * steps[k]
    list(codes = codes, levels = levels, cells = cells)
  }
}

table_factors <- function(values) {
  is_frame <- length(values) == 1 && is.data.frame(values[[1]]) && length(values[[1]]) > 1
  if (is_frame) as.list(values[[1]]) else values
}

# A table is a plain one. R handles its other options, all of which have names.
device_table <- function(..., .ctx) {
  values <- list(...)
  blanks <- stats::setNames(vector("list", length(values)), names(values))
  level <- c(values[["deparse.level"]], 1)[1]
  names(values) <- binding_labels(blanks, as.list(substitute(list(...)))[-1], level)
  use_na <- c(values[["useNA"]], "no")[[1]]
  is_usual <- !any(...names() %in% c("deparse.level", "dnn", "exclude")) &&
    isTRUE(use_na %in% c("always", "ifany", "no"))
  factors <- table_factors(values[names(values) != "useNA"])
  crossed <- if (is_usual) cross_coded(factors, length(factors[[1]]), .ctx, use_na)
  # R takes the text "NaN" for a missing value.
  texts <- unlist(crossed$levels[vapply(factors, is.character, NA)])
  if (is.null(crossed) || "NaN" %in% texts) {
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
  by_levels(
    x, function(values) call_on_host("factor", c(list(values), as_host(list(...))), .ctx), .ctx
  )
}

# The factor that `f` would make of `x`.
by_levels <- function(x, f, .ctx) {
  found <- distinct_of(x, .ctx)
  model <- f(found$values)
  factor_like(model, cpp_take(as.integer(model), found$places, .ctx), names(x))
}

# Long codes stay on the device.
factor_like <- function(model, codes, names = NULL) {
  is_kept <- length(codes) >= least_placed() || isTRUE(current_attempt()$gives_class)
  codes <- if (is_kept) cpp_as_placed(in_memory(codes), NULL) else as_host(codes)
  kind <- attributes(model)[names(attributes(model)) != "names"]
  `attributes<-`(codes, c(list(names = names), kind))
}

declare(
  c("as.factor", "factor"),
  topic = "Groups", version = device_factor, needs = "real numbers, with no NaN"
)
declare(
  "table",
  topic = "Groups", version = device_table,
  needs = "no option but `useNA`, and vectors of one length with no NaN or values that print alike"
)
declare("rle", topic = "Groups", version = r_code_version(name))
