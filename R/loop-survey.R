# A quick bound on what a loop costs in R, from its code and the variables in sight.

# More than an iteration is likely to take R: as if each call worked on the largest size in sight,
# and each inner loop had that many turns.
most_cost_of <- function(task) {
  seen <- list2env(list(calls = character(), size = 1, functions = list()))
  if (is.null(task$f)) survey_cost(task$body, task$frame, seen) else survey_value(task$f, seen)
  if (!is.null(task$f)) seen$calls <- c(seen$calls, rule_name(plain_function(task$f)))
  # The vectors that it runs over give one element each.
  for (x in task$roots[-1]) {
    if (length(x) != task$count || !is.null(dim(x)) || is.list(x)) survey_value(x, seen)
  }
  loops <- sum(seen$calls %in% c(loop_words, "apply", "replicate", "sapply", "tapply", "vapply"))
  each <- sum(costs_in_r[seen$calls], na.rm = TRUE) + length(seen$calls) * (300 + 10 * seen$size)
  most <- each * max(seen$size, 300)^min(loops, 2)
  if (most > 3 * packing_cost * sum(task$lists)) most else 0
}

survey_cost <- function(code, home, seen) {
  if (is.name(code) && nzchar(code)) {
    survey_value(cpp_peek(as.character(code), home), seen)
  } else if (is.call(code) || is.pairlist(code)) {
    if (is.call(code)) seen$calls <- c(seen$calls, function_name_in(code))
    for (k in which(!cpp_gaps(as.list(code)))) survey_cost(code[[k]], home, seen)
  } else {
    survey_value(code, seen)
  }
}

survey_value <- function(x, seen) {
  if (is.function(x)) {
    x <- plain_function(x)
    is_new <- !is.primitive(x) && !isNamespace(environment(x)) && length(seen$calls) < 1000 &&
      !any(vapply(seen$functions, identical, NA, x))
    if (is_new) seen$functions <- c(seen$functions, x)
    for (code in if (is_new) list(formals(x), body(x))) survey_cost(code, environment(x), seen)
  } else {
    seen$size <- max(seen$size, size_suggested_by(x))
  }
}

size_suggested_by <- function(x, depth = 2) {
  if (typeof(x) == "list" && depth > 0) {
    max(
      vapply(.subset(x, seq_len(min(length(unclass(x)), 16))), size_suggested_by, 0, depth - 1), 1
    )
  } else if (is_plain_scalar(x) && is.numeric(x) && is.finite(x)) {
    abs(x)
  } else {
    if (is.atomic(x)) length(x) else 1
  }
}
