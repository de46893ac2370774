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

new_gradient_tape <- function(uploads) {
  long <- min_length()
  list2env(
    list(steps = list(), count = 0L, long = long, short = min(long, 1000), uploads = uploads)
  )
}

# An environment, so that code which has no derivative fails on it, and cannot read its numbers.
is_traced <- function(x) {
  is.environment(x) && inherits(x, "gpuvec_traced")
}

# These three run many times in each step, so they call no closure for a plain value.
are_traced <- function(values) {
  found <- logical(length(values))
  for (k in seq_along(values)) {
    if (is.environment(values[[k]])) found[k] <- inherits(values[[k]], "gpuvec_traced")
  }
  found
}

value_of <- function(x) {
  if (is.environment(x) && inherits(x, "gpuvec_traced")) .subset2(x, "value") else x
}

untraced <- function(values) {
  for (k in seq_along(values)) {
    if (is.environment(values[[k]])) values[[k]] <- value_of(values[[k]])
  }
  values
}

step_of <- function(x) {
  if (!identical(.subset2(x, "tape"), the$tape)) {
    refuse_derivative("it uses a value that was kept from another call of the function")
  }
  .subset2(x, "step")
}

# `value`, traced if one of the `inputs` is. backward(g, open) gets the adjoint, with no attributes,
# and gives a list with one for each traced input. It must open() any traced value that it reads.
traced <- function(value, inputs, backward) {
  steps <- integer()
  for (input in inputs) if (is_traced(input)) steps[length(steps) + 1] <- step_of(input)
  if (length(steps) == 0) value else record_step(value, steps, backward)
}

record_step <- function(value, inputs, backward) {
  tape <- the$tape
  force(inputs)
  if (!is.double(value)) refuse_derivative("its result is not real numbers")
  value <- by_length(value)
  tape$count <- tape$count + 1L
  tape$steps[[tape$count]] <- list(inputs = inputs, backward = backward)
  new_traced(value, tape$count)
}

new_traced <- function(value, step) {
  `oldClass<-`(as.environment(list(value = value, step = step, tape = the$tape)), "gpuvec_traced")
}

# Long values live on the device. Short ones come to the host, where R is faster than a launch.
by_length <- function(x) {
  if (is.environment(x)) {
    x
  } else if (length(x) >= the$tape$long) {
    if (is_gpu(x)) x else as_operand(x, NULL)
  } else if (length(x) < the$tape$short && is_resident(x)) {
    as_host(x)
  } else {
    x
  }
}

# The adjoints of the traced `leaves`, given the adjoint `seed` of `output`. With `is_recorded`,
# they are traced themselves.
sweep_back <- function(output, seed, leaves, is_recorded = FALSE) {
  open <- if (is_recorded) identity else value_of
  places <- vapply(leaves, step_of, 0L)
  last <- if (is_traced(output)) step_of(output) else 0L
  adjoints <- vector("list", max(last, places))
  adjoints[last] <- list(seed)
  for (k in rev(seq_len(last))[seq_len(max(last - max(places), 0))]) {
    g <- adjoints[[k]]
    if (length(g) == 0) next
    adjoints[k] <- list(NULL)
    step <- the$tape$steps[[k]]
    parts <- step$backward(by_length(g), open)
    for (j in seq_along(parts)) {
      input <- step$inputs[j]
      part <- flat(parts[[j]])
      adjoints[[input]] <- if (is.null(adjoints[[input]])) part else adjoints[[input]] + part
    }
  }
  Map(function(g, leaf) if (is.null(g)) copied(0, length(leaf)) else g, adjoints[places], leaves)
}
