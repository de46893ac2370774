# ifelse().

device_ifelse <- function(test, yes, no, call) {
  if (!is_numbers(test) || !can_join(list(yes, no)) || recycled_length(list(yes, no)) == 0) {
    return(NULL)
  }
  truth <- as_operand(test, call)
  if (!is.logical(truth)) truth <- as_type(truth, "logical", call)
  # A branch that is never taken has no say in the type.
  if (length(truth) == 0 || differ_in_type(yes, no)) {
    taken <- cpp_truth_values(truth, call)
    if (!TRUE %in% taken) yes <- NA
    if (!FALSE %in% taken) no <- NA
  }
  shaped_like(choose_by(truth, yes, no, call), test, call)
}

differ_in_type <- function(a, b) {
  typeof(a) != typeof(b) && !identical(a, NA) && !identical(b, NA)
}
