# What a name stands for in masked code.
#
# - One of R's functions that has a record stands for its wrapper.
# - A function of the user's stands for a copy with a mask of its own, so masks spread along calls.
# - A package's function stays as it is, unless it would see the class: an S3 generic, or one that
#   asks is.vector(). It then stands for a copy in which only such questions are masked.
#
# These copies are *lent*. Functions that compare or take apart a function see through them, and
# with_gpu() gives back those that the code stored, so `s <- sd` leaves R's own `sd` in `s`.

names_to_reach <- function(state) {
  words <- words_of(state)
  names <- setdiff(c(words$called, words$values, words$strings), idle_syntax(state))
  kinds <- cpp_binding_kinds(names, state$home)
  is_called <- names %in% words$called
  # A function that does not exist yet may by the time of its call.
  is_awaited <- kinds == "unbound" & !names %in% c(words$values, words$assigned)
  is_needed <- kinds %in% c("closure", "list") | (is_called & (kinds == "other" | is_awaited)) |
    (kinds == "primitive" & (names %in% the$masked | !is_base_name(names)))
  # An operator that is only passed on, as to Reduce(), would pay for its wrapper at every element.
  names[is_needed & (is_called | !names %in% binary_operators)]
}

is_base_name <- function(names) {
  cpp_binding_kinds(names, baseenv()) != "unbound"
}

reach_value <- function(value, name, state) {
  if (!is.function(value)) {
    is_list <- is.list(value) && !is.object(value)
    return(if (is_list) reach_listed(value, state) else value)
  }
  record <- if (name %in% the$masked) record_of(value, name)
  lookup <- record$lookup
  if (is.null(lookup)) {
    reach_function(value, state$home, name, state$draws)
  } else {
    lookup(value, state)
  }
}

reach_listed <- function(list, state) {
  map_functions(list, reach_function, state$home, draws = state$draws)
}

# `draws` is that of the door, which passes on to all that its code reaches.
reach_function <- function(f, home = emptyenv(), name = NULL, draws = NULL) {
  if (is_placing_wrapper(f)) f <- unmasked(f)
  is_reached <- is_masked(f) || !is.null(attr(f, "gpuvec_forwards"))
  record <- if (!is_reached) record_of(f, name)
  if (is_reached) {
    f
  } else if (is_vectorized(f)) {
    vectorized_copy(f, draws)
  } else if (!is.null(draws) && depends_on_draws(record)) {
    remembered(f, draws, new_wrapper(f, record, draws = draws))
  } else if (!is.null(record) || !is_users(f, home)) {
    reach_package_function(f, record)
  } else if (is_under_masks(environment(f)) && !"UseMethod" %in% all.names(body(f))) {
    f
  } else {
    masked_copy(f, "user", is_lent = TRUE, draws = draws)
  }
}

depends_on_draws <- function(record) {
  isTRUE(record$draws) || !is.null(record$iterates)
}

# What `f` stands for in one `variant`: under a door's `draws`, or under gpu_run().
remembered <- function(f, variant, meaning) {
  if (is.null(the$variants[[variant]])) the$variants[[variant]] <- utils::hashtab("address")
  table <- the$variants[[variant]]
  if (is.null(utils::gethash(table, f))) utils::sethash(table, f, meaning)
  utils::gethash(table, f)
}

wrapper_for <- function(name) {
  reach_function(r_function(name), name = name)
}

# R's own code, where the record's version is that code under masks.
reach_records <- function(value, name, state) {
  is_wanted <- is.function(value) && name %in% setdiff(the$masked, c(binary_operators, loop_words))
  if (is_wanted) reach_value(value, name, state) else value
}

reach_class_questions <- function(value, name, state) {
  record <- if (is.function(value)) record_of(value, name)
  is_wanted <- is.function(value) && (is.null(record) || record$hides_class)
  if (is_wanted) reach_package_function(value, record) else value
}

reach_package_function <- function(f, record) {
  if (is.null(record) && (typeof(f) != "closure" || isS4(f) || !isNamespace(environment(f)))) {
    return(f)
  }
  if (is.null(utils::gethash(the$reached, f))) {
    is_wrapped <- !is.null(record) && has_wrapper(record)
    meaning <- if (is.null(record)) class_blind(f) else f
    utils::sethash(the$reached, f, if (is_wrapped) new_wrapper(f, record) else meaning)
  }
  utils::gethash(the$reached, f)
}

has_wrapper <- function(record) {
  !is.null(c(record$version, record$iterates, record$placed_code)) || record$joins ||
    record$name %in% names(the$lent_methods) || takes_objects(record$name)
}

# Within a package, that package's functions are its author's own.
is_users <- function(f, home) {
  if (typeof(f) != "closure" || isS4(f)) {
    return(FALSE)
  }
  top <- topenv(environment(f))
  !isNamespace(top) || (identical(top, topenv(home)) && !identical(top, the$namespace))
}

# Masks that with_gpu() has spliced in do not count, because they will go.
is_under_masks <- function(environment) {
  !all(vapply(cpp_masks_above(environment), function(state) isTRUE(state$is_spliced), NA))
}

# Whether `f` is a wrapper, or has a mask of its own.
is_masked <- function(f) {
  is.function(f) && cpp_holds(f, FALSE, TRUE)
}

masked_copy <- function(f, kind, ...) {
  body <- dispatching_on_plain_class(f)
  copy <- rebound(f, kind, ..., body = body)
  if (!identical(body, body(f))) attr(copy, "gpuvec_original") <- f
  copy
}

unmasked <- function(f) {
  if (!is.null(attr(f, "gpuvec_original"))) {
    return(attr(f, "gpuvec_original"))
  }
  if (is_masked(f)) with_body(f, body(f), state_of(environment(f))$home) else f
}

# `value` with each lent copy in it as the function that it stands for.
given_back <- function(value) {
  if (!cpp_holds(value, FALSE, TRUE)) {
    return(value)
  }
  map_functions(value, function(f) {
    state <- state_of(environment(f))
    is_kept <- identical(state$kind, "user") && !isTRUE(state$is_lent)
    if (is_kept) f else unmasked(f)
  }, classed = TRUE)
}

# Applies `change` to `x` if it is a function, or else to those in the lists within it.
map_functions <- function(x, change, ..., classed = FALSE) {
  if (is.function(x)) {
    return(change(x, ...))
  }
  is_searched <- typeof(x) == "list" && if (classed) cpp_holds(x, FALSE, TRUE) else !is.object(x)
  if (is_searched) map_items(x, map_functions, change, ..., classed = classed) else x
}

# As match.fun() from the user's frame, but NULL if there is none.
function_named <- function(f, .ctx) {
  if (is.function(f)) {
    return(f)
  }
  name <- if (is.name(f) || (is.character(f) && length(f) == 1)) as.character(f)
  found <- if (isTRUE(nzchar(name))) get0(name, .ctx$frame, mode = "function")
  if (!is.null(found)) reach_function(found, .ctx$frame, name, .ctx$draws)
}

# The version of a function that takes another apart: R's own, on the function that was lent.
see_through <- function(..., .ctx) {
  for (name in intersect(.ctx$record$data, ...names())) {
    assign(name, map_functions(.ctx$wrapper[[name]], unmasked, classed = TRUE), .ctx$wrapper)
  }
}

declare(
  c("args", "body", "body<-", "deparse", "environment", "formals", "formals<-", "is.primitive"),
  version = see_through, data = c("expr", "fun", "name", "x"), when = "within", otherwise = "R"
)
declare("cmpfun", "compiler", version = see_through, data = "f", when = "within", otherwise = "R")

# Code may keep its state in the parent of its frame, so that must not be a mask.
parent_past_masks <- function(env, .ctx) {
  if (!is.environment(env) || identical(env, emptyenv())) {
    return(NULL)
  }
  parent <- parent.env(env)
  while (!is.null(state_of(parent))) parent <- state_of(parent)$home
  parent
}

declare("parent.env", version = parent_past_masks, when = "always", otherwise = "R")

# The version of a function that looks up a name given as text. The masks first come up to date for
# that name, so they neither miss a function nor make one up.
update_masks <- function(..., .ctx) {
  shift_position(..., .ctx = .ctx)
  names <- if (...length() > 0) ..1
  states <- if (is.character(names)) cpp_masks_above(.ctx$frame)
  states <- states[vapply(states, function(state) state$kind == "user", NA)]
  for (name in if (length(states) > 0) names[!is.na(names) & nzchar(names)]) {
    kind <- cpp_binding_kinds(name, states[[1]]$home)
    if (kind == "unbound") lapply(states, unbind_name, name)
    is_new <- kind == "closure" && !exists(name, states[[1]]$mask, inherits = FALSE)
    if (is_new) bind_name(states[[1]], name)
  }
}

declare(
  c("exists", "get", "get0", "match.fun", "mget"),
  version = update_masks, data = c("FUN", "x"), when = "always", otherwise = "R"
)

# do.call() puts the function itself in the call, which errors and stored calls then show.
call_wrapper_as_original <- function(what, args, quote = FALSE, envir = .ctx$frame, .ctx) {
  if (is.null(attr(what, "gpuvec_name")) || !is.list(args)) {
    return(if (is.character(what)) update_masks(what, .ctx = .ctx))
  }
  call <- as.call(c(unmasked(what), if (quote) lapply(args, enquote) else args))
  result <- eval(cpp_disguised_call(what, call), envir)
  .ctx$is_done <- TRUE
  result
}

declare(
  "do.call",
  version = call_wrapper_as_original, data = "what", when = "always", otherwise = "R",
  placed = lend_wrapper("what")
)
