# Factors and dates, by their codes. R's own methods run on a few stand-ins, which gives each result
# its attributes, and R its chance to object.

comparisons <- c("==", "!=", "<", "<=", ">", ">=")

operate_on_codes <- function(name, e1, e2, .ctx) {
  sides <- list(e1, e2)
  sizes <- lengths(sides)
  # R's comparisons of factors drop their names.
  is_bare <- function(x) is.null(dim(x)) && (is.factor(x) || is.null(names(x)))
  is_usual <- all(sizes %in% c(1, max(sizes)), vapply(sides, is_bare, NA))
  if (is_usual && any(vapply(sides, is_coded, NA)) && is_worth(max(sizes), 10, .ctx)) {
    operate <- if (is.factor(e1) || is.factor(e2)) compare_factors else operate_on_times
    operate(r_function(name), name, sides, .ctx)
  }
}

# Each level, and then NA.
each_level <- function(x) {
  with_kind_of(c(seq_along(levels(x)), NA), x)
}

# For each element of a factor, the entry of `values` at its level.
at_levels <- function(values, x, .ctx) {
  cpp_take(values, replace_missing(cpp_codes(x), nlevels(x) + 1L, .ctx), .ctx)
}

compare_factors <- function(f, name, sides, .ctx) {
  long <- which(lengths(sides) > 1)
  x <- sides[[c(long, 1)[1]]]
  if (!name %in% comparisons || !is_coded(x) || !is.factor(x)) {
    NULL
  } else if (length(long) == 1) {
    at_levels(do.call(f, as_host(replace(sides, long, list(each_level(x))))), x, .ctx)
  } else if (identical(kind_of(x), kind_of(sides[[2]])) && !anyNA(levels(x))) {
    f(each_level(x), each_level(x))
    f(cpp_codes(x), cpp_codes(sides[[2]]))
  }
}

operate_on_times <- function(f, name, sides, .ctx) {
  is_date <- vapply(sides, inherits, NA, "Date")
  if (any(is_date) && name %in% comparisons) {
    sides <- lapply(sides, function(x) if (is.character(x) && length(x) == 1) as.Date(x) else x)
  }
  are_coded <- vapply(sides, is_coded, NA)
  if (!all(are_coded | vapply(sides, is_real, NA))) {
    return(NULL)
  }
  model <- do.call(f, lapply(sides, function(x) with_kind_of(1, x)))
  meanings <- lapply(sides, function(x) kind_of(x)[c("class", "units")])
  codes <- lapply(sides, cpp_codes)
  if (name %in% comparisons) {
    if (!all(are_coded) || identical(meanings[[1]], meanings[[2]])) do.call(f, codes)
  } else if (all(is_date)) {
    column_with((codes[[1]] * 86400 - codes[[2]] * 86400) / 86400, attributes(model), .ctx)
  } else if (!all(are_coded)) {
    column_with(do.call(f, codes), attributes(model), .ctx)
  }
}

for_objects(c(comparisons, "+", "-"), function(e1, e2, .ctx) {
  if (!missing(e2)) operate_on_codes(name, e1, e2, .ctx)
})

# R's functions that see only the codes.
on_codes <- function(name) {
  force(name)
  function(x, ..., .ctx) {
    if (...length() == 0 && is_plain_coded(x, .ctx)) wrapper_for(name)(cpp_codes(x))
  }
}

for_objects(c("anyNA", "as.double", "as.integer", "as.numeric"), on_codes(name))
for_objects("is.na", function(x, .ctx) if (is_plain_coded(x, .ctx)) is.na(cpp_codes(x)))

# R's `f` gives some of the elements of a coded vector, as the device does of its codes.
keeping_kind <- function(name) {
  f <- r_function(name)
  function(x, ..., .ctx) {
    if (is_plain_coded(x, .ctx) && !any(vapply(list(...), is.object, NA))) {
      model <- f(with_kind_of(vector(typeof(x), 1) + 1L, x), ...)
      values <- f(cpp_codes(x), ...)
      if (typeof(values) != typeof(model)) {
        NULL
      } else if (is_gpu(values)) {
        column_with(values, attributes(model), .ctx)
      } else {
        with_attributes(values, attributes(model))
      }
    }
  }
}

for_objects(c("rev", "sort"), keeping_kind(name))
for_objects(c("max", "min", "range"), function(..., na.rm = FALSE, .ctx) {
  if (...length() == 1 && !is.factor(..1)) keeping_kind(name)(..1, na.rm = na.rm, .ctx = .ctx)
})

for_objects(c("%in%", "match"), function(x, table, ..., .ctx) {
  if (length(table) < length(x) && is_plain_coded(x, .ctx)) {
    found <- distinct_of(x, .ctx)
    cpp_take(r_function(name)(found$values, as_host(table), ...), found$places, .ctx)
  }
})

for_objects(c("as.factor", "droplevels", "factor"), function(x, ..., .ctx) {
  if (identical(oldClass(x), "AsIs") && name == "factor") x <- unclass(x)
  is_changed <- (is_coded(x) || is_real(x)) && !all(name == "as.factor", is.factor(x))
  if (is_changed && is_worth(length(x), 40, .ctx)) {
    by_levels(x, function(values) r_function(name)(values, ...), .ctx)
  }
})
declare("droplevels", topic = "Data frames", needs = "a factor")
