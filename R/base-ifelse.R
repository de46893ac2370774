# ifelse().

# R evaluates `yes` and `no` only if some element takes them, and recursion relies on that. Finding
# out costs a resident test a pass of its own, which is spared where a branch can have no effect.
device_ifelse <- function(test, yes, no, .ctx) {
  if (!is_numbers(test)) {
    return(NULL)
  }
  truth <- if (is_resident(test)) as_operand(test, .ctx) else as.logical(test)
  if (!is.logical(truth)) truth <- as_type(truth, "logical", .ctx)
  delayedAssign("taken", if (is_gpu(truth)) cpp_truth_values(truth, .ctx) else unique(truth))
  branch <- function(name, value) {
    result <- if (is_gpu(truth)) value_with_no_effect(name, .ctx)
    if (!is.null(result)) {
      return(result)
    }
    if (value %in% taken) evaluate_in_call(as.name(name), .ctx$wrapper, .ctx$call) else NA
  }
  branches <- list(branch("yes", TRUE), branch("no", FALSE))
  if (!is_gpu(truth) && !any(vapply(branches, is_resident, NA))) {
    return(NULL)
  }
  if (!can_join(branches) || recycled_length(branches) == 0) {
    return(decline(.ctx, "`yes` or `no` is empty or is not numbers"))
  }
  # A branch that is never taken has no say in the type.
  if (length(truth) == 0 || differ_in_type(branches[[1]], branches[[2]])) {
    branches[!c(TRUE, FALSE) %in% taken] <- NA
  }
  shaped_like(choose_by(as_operand(truth, .ctx), branches[[1]], branches[[2]], .ctx), test, .ctx)
}

declare(
  "ifelse",
  topic = "Element by element", version = device_ifelse, data = "test", when = "always",
  batch = elementwise_rule(name, "first")
)

# The value of the argument `name`, if that is known already, or is R's element-wise functions of
# numbers that are. NULL if not, or if it fails or gives a warning that a handler would hear.
value_with_no_effect <- function(name, .ctx) {
  known <- cpp_peek(name, .ctx$wrapper)
  if (!is.null(known) || "..." %in% as.character(Filter(is.name, as.list(.ctx$call)))) {
    return(known)
  }
  code <- eval(call("substitute", as.name(name)), .ctx$wrapper)
  words <- cpp_walk_code(code)
  for (called in words$called[words$called != "("]) {
    f <- cpp_peek(called, .ctx$frame)
    if (!is.function(f) || !isTRUE(record_of(f, called)$topic %in% elementwise_topics)) {
      return(NULL)
    }
  }
  for (read in words$values) if (!is_numbers(cpp_peek(read, .ctx$frame))) return(NULL)
  refuse <- function(condition) if (is_time_limit(condition)) stop(condition)
  if (cpp_is_listening()) {
    tryCatch(eval(code, .ctx$frame), error = refuse, warning = refuse)
  } else {
    tryCatch(eval(code, .ctx$frame), error = refuse)
  }
}

elementwise_topics <- c("Distributions", "Element by element", "Operators and maths")

differ_in_type <- function(a, b) {
  typeof(a) != typeof(b) && !identical(a, NA) && !identical(b, NA)
}
