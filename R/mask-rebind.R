# The one way to change what the names in some code stand for.
#
# A *mask* is an environment between the code and its *home*, where it was written. It has an active
# binding for each name that may need another meaning. That looks the name up from home, at each
# use, and asks the mask's *resolver* what the value stands for:
#
# > f <- function(x) helper(pnorm(x))
#
#   f's frame -> mask -> home        pnorm    R's function, in its wrapper
#                                    helper   a copy of the user's function, with a mask of its own
#
# So the code itself never changes, and a variable that changes at home is never stale. A mask
# passes over any other masks above it, and hands `<<-` on to home.
#
# Its *state* holds the code, the home and the kind of resolver. Its *notes* hold all that can be
# worked out again, and are not saved. A mask with no notes surveys its code at the next look-up.

# A resolver takes a value, its name and the state. `names` picks those that it needs bound.
resolver_for <- function(kind) {
  switch(kind,
    user = list(resolve = reach_value, names = names_to_reach),
    placing = list(resolve = place_value, names = function(state) NULL),
    r_code = list(resolve = reach_records, names = names_to_reach),
    package = list(resolve = reach_class_questions, names = names_to_reach),
    joining = list(resolve = reach_joiners, names = function(state) joiners),
    batch = list(resolve = confine_value, names = defined_names),
    gradient = list(resolve = trace_value, names = names_to_trace),
    engine = list(resolve = trace_routine, names = defined_names),
    host = list(resolve = value_for_host, names = defined_names)
  )
}

# `code` is a list of expressions. The dots become further fields of the state, which is returned.
fill_mask <- function(mask, code, kind, home = parent.env(mask), only_functions = FALSE, ...) {
  state <- list2env(parent = emptyenv(), list(
    mask = mask, code = code, kind = kind, home = home, only_functions = only_functions,
    notes = NULL, ...
  ))
  attr(mask, "gpuvec_state") <- state
  words_of(state)
  state
}

state_of <- function(environment) {
  attr(environment, "gpuvec_state")
}

# What the walker of src/bridge/mask/walker.h finds in the mask's code.
words_of <- function(state) {
  notes <- cpp_notes(state)
  if (is.null(notes$words)) {
    notes$words <- cpp_walk_code(state$code)
    # The bridge weighs the cost of these masks' look-ups: see R/mask-rest.R.
    if (state$kind %in% c("user", "placing")) notes$may_rest <- TRUE
    for (name in resolver_for(state$kind)$names(state)) bind_name(state, name)
  }
  notes$words
}

code_of <- function(f) {
  c(formals(f), list(body(f)))
}

# `f` under a mask. It is made anew, because byte code skips the look-up of some of R's functions.
rebound <- function(f, kind, ..., body = base::body(f), parent = environment(f)) {
  state <- fill_mask(new.env(parent = parent), code_of(f), kind, environment(f), ...)
  # Where a fifth of the calls are masked, those take nearly all the time.
  is_mostly_masked <- is.call(body) && mean(words_of(state)$called %in% bound_names(state)) >= 0.2
  make <- if (isTRUE(is_mostly_masked)) interpreted_function else as.function
  `attributes<-`(make(c(formals(f), list(body)), state$mask), attributes(f))
}

# As as.function(), but R's JIT leaves it alone, which would pause its second call for 10 to 30 ms.
# R judges a closure once, at its first call, and passes over a short one. So this starts short.
interpreted_function <- function(parts, environment) {
  body <- parts[[length(parts)]]
  parts[[length(parts)]] <- as.call(list(`(`, NULL))
  f <- as.function(parts, environment)
  f()
  cpp_overwrite_body(f, body)
}

defined_names <- function(state) {
  words <- words_of(state)
  names <- union(words$called, words$values)
  names[cpp_binding_kinds(names, state$home) != "unbound"]
}

bind_name <- function(state, name) {
  force(state)
  unbind_name(state, name)
  # A second call of a function would add a tenth to the time of an operator. So saved functions
  # name the routine too, and it must stay.
  binding <- function(value) {
    if (missing(value)) {
      .Call(`_gpuvec_cpp_look_up`, state, name)
    } else {
      masked_binding(state, name, value)
    }
  }
  makeActiveBinding(name, binding, state$mask)
}

unbind_name <- function(state, name) {
  if (exists(name, state$mask, inherits = FALSE)) rm(list = name, envir = state$mask)
}

# Saved functions call this by name, so it must stay.
masked_binding <- function(state, name, value) {
  if (missing(value)) {
    .Call(`_gpuvec_cpp_look_up`, state, name)
  } else {
    assign(name, given_back(value), state$home, inherits = TRUE)
  }
}

# The bridge calls this when the variable `name` has a new `value`, or has none. It returns the
# value, what that stands for, and any code to evaluate at each look-up instead.
resolve_binding <- function(state, name, value) {
  words <- words_of(state)
  if (missing(value)) {
    # A call passes over NULL, and the function may yet be defined. A read gets R's error.
    if (!name %in% words$values) {
      return(list(NULL, NULL, NULL))
    }
    unbind_name(state, name)
    value <- eval(as.name(name), state$home)
  }
  note_meaning(state, name, value, name %in% words$called, name %in% words$values)
}

note_meaning <- function(state, name, value, is_called, is_read) {
  if (is_called && !is.function(value)) bind_for_calls(state, name)
  meaning <- resolver_for(state$kind)$resolve(value, name, state)
  notes <- cpp_notes(state)
  if (is.function(value) && is.call(meaning)) {
    notes$known[[name]] <- list(value, NULL, meaning)
  } else if (is_inert(value, meaning, is_called) && state$kind != "batch") {
    unbind_name(state, name)
    list(value, value, NULL)
  } else {
    notes$has_lent <- any(notes$has_lent, is_read, !is_called)
    entry <- c(list(value, meaning, NULL), operator_mark(state, name, value))
    # The notes must not keep the user's data alive, except to spare a copy to the host.
    if (length(value) < 1000 || state$kind %in% c("batch", "host")) notes$known[[name]] <- entry
    entry
  }
}

# Deep within other wrappers, a name with this mark stands for R's own primitive.
operator_mark <- function(state, name, value) {
  is_operator <- state$kind == "placing" || identical(records[[name]]$when, "mixed")
  if (is_operator && is.primitive(value)) TRUE
}

# Whether a binding has nothing to add, now or later, so that R may look the name up at full speed.
is_inert <- function(value, meaning, is_called) {
  if (!identical(value, meaning) || !is.function(value)) {
    return(!is_called && identical(value, meaning))
  }
  is.primitive(value) || (isNamespace(environment(value)) && !is_masked(value))
}

# In `norm <- 2; norm(x)`, R passes over the variable to find the function. A second mask, above the
# first, is where it finds it.
bind_for_calls <- function(state, name) {
  mask <- state$mask
  if (!identical(attr(mask, "name"), "gpuvec_masks")) {
    notes <- cpp_notes(state)
    if (name %in% notes$shadowed) {
      return()
    }
    notes$shadowed <- c(notes$shadowed, name)
    above <- new.env(parent = parent.env(mask))
    layer <- fill_mask(above, list(call(name)), state$kind, state$home, TRUE)
    list2env(mget(setdiff(names(state), names(layer)), state), layer)
    bind_name(layer, name)
    parent.env(mask) <- above
  }
}
