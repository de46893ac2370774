# Reverse-mode differentiation: traced values, and the tape of the steps that made them.
#
# The function runs on *traced* values, which stand for whatever depends on the parameter. Each call
# on one computes its value as usual, and adds a *step* to the tape:
#
#   sum(exp(p))     step 1: p     step 2: exp(), from 1     step 3: sum(), from 2
#
# A sweep then goes back over the steps. Each turns the *adjoint* of its result, which is the
# derivative of the final number by that result, into adjoints of its inputs. They are ordinary lazy
# arrays, so they fuse. The lazy graph cannot be the tape itself: a stored node forgets its inputs,
# and totals are plain numbers.
#
# A sweep that works on the traced values, and not on their numbers, adds steps of its own. A second
# sweep over those gives second derivatives, so no rule is written twice.

new_gradient_tape <- function(uploads, home) {
  long <- min_length()
  as.environment(list(
    steps = list(), count = 0L, long = long, short = min(long, 1000), uploads = uploads, home = home
  ))
}

# An environment, so that code which has no derivative fails on it, and cannot read its numbers.
is_traced <- function(x) {
  is.environment(x) && inherits(x, "gpuvec_traced")
}

# The rest are in src/bridge/gradient/, since they run many times in each step.

are_traced <- function(values) {
  .Call(`_gpuvec_cpp_are_traced`, values)
}

value_of <- function(x) {
  .Call(`_gpuvec_cpp_value_of`, x)
}

untraced <- function(values) {
  .Call(`_gpuvec_cpp_untraced`, values)
}

# `value`, traced if one of the `inputs` is. backward(g, open) gets the adjoint, with no attributes,
# and gives a list with one for each traced input. That of an input which was recycled may be as
# long as its copies. It must open() any traced value that it reads.
traced <- function(value, inputs, backward) {
  .Call(`_gpuvec_cpp_record_step`, value, inputs, backward, FALSE)
}

# Long values live on the device. Short ones come to the host, where R is faster than a launch.
by_length <- function(x) {
  .Call(`_gpuvec_cpp_by_length`, x)
}

# The adjoints of the traced `leaves`, given the adjoint `seed` of `output`. With `is_recorded`,
# they are traced themselves.
sweep_back <- function(output, seed, leaves, is_recorded = FALSE) {
  adjoints <- if (is_traced(output)) {
    .Call(`_gpuvec_cpp_sweep_back`, output, seed, leaves, is_recorded)
  } else {
    vector("list", length(leaves))
  }
  for (k in seq_along(leaves)) {
    if (is.null(adjoints[[k]])) adjoints[[k]] <- copied(0, length(leaves[[k]]))
  }
  adjoints
}
