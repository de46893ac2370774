# ifelse().

# R evaluates `yes` and `no` only if some element takes them, and recursion relies on that. Finding
# out costs a resident test a pass of its own, which is spared where a branch can have no effect.
device_ifelse <- function(test, yes, no, .ctx) {
  if (!is_numbers(test)) {
    return(NULL)
  }
  if (is.null(.ctx$wanted)) {
    plan_branches(test, .ctx)
    if (length(.ctx$wanted) > 0 || !is_resident(test)) {
      return(NULL)
    }
  }
  branches <- .ctx$branches
  for (name in .ctx$wanted) branches[name] <- list(.ctx$wrapper[[name]])
  .ctx$wanted <- NULL
  if (!is_numbers(branches$yes) || !is_numbers(branches$no) || any(lengths(branches) == 0)) {
    return(decline(.ctx, "`yes` or `no` is empty or is not numbers"))
  }
  truth <- if (is.object(.ctx$truth)) .ctx$truth else as_operand(.ctx$truth, .ctx)
  # A branch that is never taken has no say in the type.
  if (length(truth) == 0 || differ_in_type(branches$yes, branches$no)) {
    branches[!taken_branches(.ctx)] <- NA
  }
  shaped_like(choose_by(truth, branches$yes, branches$no, .ctx), test, .ctx)
}

# Notes in the context the branches that are known already, and asks for those that are needed.
plan_branches <- function(test, .ctx) {
  .ctx$branches <- list(yes = NA, no = NA)
  is_unknown <- c(yes = TRUE, no = TRUE)
  if (is_resident(test)) {
    .ctx$truth <- if (is.logical(test)) as_operand(test, .ctx) else as_type(test, "logical", .ctx)
    for (name in names(is_unknown)) {
      value <- value_with_no_effect(name, .ctx)
      is_unknown[name] <- is.null(value)
      if (!is.null(value)) .ctx$branches[[name]] <- value
    }
  } else {
    .ctx$truth <- as.logical(test)
  }
  .ctx$wanted <- c("yes", "no")[if (any(is_unknown)) is_unknown & taken_branches(.ctx)]
}

taken_branches <- function(.ctx) {
  if (is.null(.ctx$taken)) {
    values <- if (is_gpu(.ctx$truth)) cpp_truth_values(.ctx$truth, .ctx) else .ctx$truth
    .ctx$taken <- c(any(values, na.rm = TRUE), !all(values, na.rm = TRUE))
  }
  .ctx$taken
}

declare(
  "ifelse",
  topic = "Element by element", version = device_ifelse, data = "test", when = "always",
  batch = elementwise_rule(name, "first")
)

# The value of the argument `name`, if that is known already, or is R's element-wise functions of
# numbers that are. NULL if not, or if it gives a warning that a handler would hear.
value_with_no_effect <- function(name, .ctx) {
  known <- .Call(`_gpuvec_cpp_peek`, name, .ctx$wrapper)
  # An argument that came through dots was written in another frame.
  if (!is.null(known) || "..." %in% all.names(.ctx$call)) {
    return(known)
  }
  code <- do.call(substitute, list(as.name(name), .ctx$wrapper))
  if (!cpp_uses_only(code, .ctx$frame, elementwise_functions(), length(.ctx$truth))) {
    NULL
  } else if (cpp_is_listening()) {
    tryCatch(eval(code, .ctx$frame), warning = function(condition) NULL)
  } else {
    .ctx$wrapper[[name]]
  }
}

elementwise_functions <- function() {
  if (is.null(the$elementwise)) {
    topics <- c("Distributions", "Element by element", "Operators and maths")
    names <- names(Filter(function(record) isTRUE(record$topic %in% topics), as.list(records)))
    the$elementwise <- list2env(c(sapply(names, r_function), "(" = `(`))
  }
  the$elementwise
}

differ_in_type <- function(a, b) {
  typeof(a) != typeof(b) && !identical(a, NA) && !identical(b, NA)
}
