# ifelse().

# R evaluates `yes` and `no` only if some element takes them, and recursion relies on that. Finding
# out costs a resident test a pass of its own, which is spared where a branch can have no effect.
device_ifelse <- function(test, yes, no, .ctx) {
  if (is.null(.ctx$branches) && !has_branches(test, .ctx)) {
    return(NULL)
  }
  branches <- .ctx$branches
  for (name in .ctx$wanted) branches[name] <- list(.ctx$wrapper[[name]])
  .ctx$wanted <- NULL
  if (!all(is_numbers(branches$yes), is_numbers(branches$no), lengths(branches) > 0)) {
    return(decline(.ctx, "`yes` or `no` is empty or is not numbers"))
  }
  shaped_like(choose_branches(branches, .ctx), test, .ctx)
}

choose_branches <- function(branches, .ctx) {
  truth <- if (is.object(.ctx$truth)) .ctx$truth else as_operand(.ctx$truth, .ctx)
  # A branch that is never taken has no say in the type.
  if (length(truth) == 0 || is_attempt() || differ_in_type(branches$yes, branches$no)) {
    branches[!taken_branches(.ctx)] <- NA
  }
  choose_by(truth, branches$yes, branches$no, .ctx)
}

# Notes in the context the branches that are known already, and asks for those that are needed.
# Returns whether the device can go on without more.
has_branches <- function(test, .ctx) {
  if (!is_numbers(test)) {
    return(FALSE)
  }
  .ctx$branches <- list(yes = NA, no = NA)
  if (!is_resident(test)) {
    .ctx$truth <- as.logical(test)
    .ctx$wanted <- c("yes", "no")[taken_branches(.ctx)]
    return(FALSE)
  }
  .ctx$truth <- if (is.logical(test)) as_operand(test, .ctx) else as_type(test, "logical", .ctx)
  plan_branch("yes", .ctx)
  plan_branch("no", .ctx)
  is.null(.ctx$wanted)
}

plan_branch <- function(name, .ctx) {
  value <- .Call(`_gpuvec_cpp_peek`, name, .ctx$wrapper)
  code <- if (is.null(value) && !is_attempt()) code_with_no_effect(name, .ctx)
  # A handler must not hear the warning of a branch that no element takes.
  if (!is.null(code) && cpp_is_listening()) {
    is_short <- length(all.names(code)) < 100
    value <- if (is_short) tryCatch(eval(code, .ctx$frame), warning = function(condition) NULL)
    code <- NULL
  }
  if (!is.null(value)) {
    .ctx$branches[[name]] <- value
  } else if (!is.null(code) || taken_branches(.ctx)[[name]]) {
    .ctx$wanted <- c(.ctx$wanted, name)
  }
}

taken_branches <- function(.ctx) {
  if (is.null(.ctx$taken)) {
    values <- if (is_gpu(.ctx$truth)) cpp_truth_values(.ctx$truth, .ctx) else .ctx$truth
    .ctx$taken <- c(yes = any(values, na.rm = TRUE), no = !all(values, na.rm = TRUE))
  }
  .ctx$taken
}

declare(
  "ifelse",
  topic = "Element by element", version = device_ifelse, data = "test", when = "always",
  batch = elementwise_rule(name, "first")
)

# The code of the argument `name`, if it is R's element-wise functions of numbers that are known.
code_with_no_effect <- function(name, .ctx) {
  code <- do.call(substitute, list(as.name(name), .ctx$wrapper))
  # An argument that came through dots was written in another frame.
  is_own <- !"..." %in% all.names(.ctx$call)
  if (is_own && cpp_uses_only(code, .ctx$frame, elementwise_functions(), length(.ctx$truth))) code
}

elementwise_topics <- c("Distributions", "Element by element", "Operators and maths")

elementwise_functions <- function() {
  if (is.null(the$elementwise)) {
    is_elementwise <- function(record) isTRUE(record$topic %in% elementwise_topics)
    names <- names(Filter(is_elementwise, as.list(records)))
    the$elementwise <- list2env(c(sapply(names, r_function), "(" = `(`))
  }
  the$elementwise
}

differ_in_type <- function(a, b) {
  typeof(a) != typeof(b) && !identical(a, NA) && !identical(b, NA)
}
