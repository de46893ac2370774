# Byte code for masks that rest.
#
# R's compiler builds in each of its operators that no environment hides. So what it compiled under
# a mask stays slow, and it never compiles a short local function by itself. While masks rest, the
# variables that hold such functions hold *lean* copies, which were compiled with the masks away.

# What a name stands for at rest, if `meaning` is what it stands for otherwise.
lean_meaning <- function(meaning, record, notes) {
  if (length(record$sized_by) == 1 && record$otherwise == "placing") {
    remembered(meaning, paste("short of", min_length()), quick_when_short(meaning, record))
  } else {
    lean_copy(meaning, notes)
  }
}

# Even a wrapper's test in C takes half as long as rnorm(1).
quick_when_short <- function(wrapper, record) {
  n <- as.name(record$sized_by)
  test <- bquote(
    is.numeric(.(n)) && !is.object(.(n)) && length(.(n)) == 1L && !is.na(.(n)) &&
      .(n) < .(min_length())
  )
  test <- compiler::compile(test, .BaseNamespaceEnv, list(suppressAll = TRUE))
  body <- call("if", test, cpp_compiled_body(unmasked(wrapper)), cpp_compiled_body(wrapper))
  with_body(wrapper, body)
}

with_body <- function(f, body, home = environment(f)) {
  `attributes<-`(as.function(c(formals(f), list(body)), home), attributes(f))
}

# A masked function of the user's, with a mask of its own that rests. Anything else is unchanged.
# `notes` are those of a resting mask, and keep the copy.
lean_copy <- function(f, notes) {
  own <- if (typeof(f) == "closure") state_of(environment(f))
  if (!identical(own$kind, "user") || is.null(notes$rest)) {
    return(f)
  }
  if (is.null(notes$lean)) notes$lean <- utils::hashtab()
  key <- list(unmasked(f), own$draws, own$is_lent)
  copy <- utils::gethash(notes$lean, key)
  if (is.null(copy)) {
    copy <- masked_copy(key[[1]], "user", is_lent = own$is_lent, draws = own$draws)
    inner <- cpp_notes(state_of(environment(copy)))
    inner$lean <- notes$lean
    copy <- compiled_at_rest(copy)
    utils::sethash(notes$lean, key, copy)
  }
  rest_mask(state_of(environment(copy)), notes$rest, keeps_loops = FALSE)
  copy
}

# Lends lean copies to the variables that a survey has `found`, where no resting mask does.
lend_compiled <- function(found, rest, state) {
  for (k in seq_along(found$functions)) {
    name <- found$functions[k]
    owner <- found$owners[[k]]
    f <- cpp_peek(name, owner)
    is_lent <- any(vapply(rest$loans, function(loan) cpp_is_same_object(loan$value, f), NA))
    lean <- if (typeof(f) == "closure" && !isS4(f) && !is_lent) lean_variable(f, state)
    if (!is.null(lean)) rest$loans <- c(rest$loans, lend(name, owner, lean, keeps_code = TRUE))
  }
}

lean_variable <- function(f, state) {
  if (state$kind == "placing") {
    if (!is_compiled(f) && !is_masked(f) && !identical(environment(f), globalenv())) {
      compiled_at_rest(f)
    }
  } else if (is_masked(f)) {
    lean_copy(f, cpp_notes(state))
  } else if (is_under_masks(environment(f))) {
    compiled_at_rest(f)
  }
}

# A function that a resting loop makes in each turn needs its own mask only once.
made_at_rest <- function(f, place, state) {
  notes <- cpp_notes(state)
  key <- as.character(place)
  if (!identical(notes$made[[key]]$original, f)) {
    copy <- masked_copy(f, "user", draws = state$draws)
    rest_mask(state_of(environment(copy)), notes$rest)
    notes$made[[key]] <- list(original = f, copy = copy)
  }
  notes$made[[key]]$copy
}

compiled_at_rest <- function(f) {
  body <- remembered_byte_code(c(code_of(f), "function"), environment(f), function(options) {
    cpp_compiled_body(compiler::cmpfun(with_body(f, body(f)), options))
  })
  with_body(f, body)
}

# What compile() makes of the list `code` in `environment`, with the masks as they are at rest.
remembered_byte_code <- function(code, environment, compile) {
  if (is.null(the$compiled) || utils::numhash(the$compiled) > 200) the$compiled <- utils::hashtab()
  states <- Filter(function(state) state$kind == "user", cpp_masks_above(environment))
  names <- all.names(as.expression(code), unique = TRUE)
  is_kept <- names %in% Filter(is_kept_at_rest, unlist(lapply(states, bound_names)))
  is_built_in <- cpp_are_of_base(names, environment) & !is_kept
  key <- list(code, is_built_in, isNamespace(topenv(environment)))
  if (is.null(utils::gethash(the$compiled, key))) {
    aside <- lapply(states, set_bindings_aside)
    on.exit(lapply(aside, put_bindings_back))
    utils::sethash(the$compiled, key, compile(list(suppressAll = TRUE)))
  }
  utils::gethash(the$compiled, key)
}

bound_names <- function(state) {
  names(state$mask)
}

is_kept_at_rest <- function(name) {
  !name %in% loop_words && (is.null(records[[name]]) || changes_meaning(records[[name]]))
}

# The compiler reads the names that it finds, and must not run their bindings.
set_bindings_aside <- function(state) {
  names <- bound_names(state)
  is_active <- vapply(names, bindingIsActive, NA, state$mask)
  kept <- new.env()
  for (name in names[!is_active]) cpp_copy_binding(name, state$mask, kept)
  rm(list = names, envir = state$mask)
  for (name in Filter(is_kept_at_rest, names)) assign(name, NULL, state$mask)
  list(state = state, active = names[is_active], kept = kept)
}

put_bindings_back <- function(aside) {
  mask <- aside$state$mask
  rm(list = names(mask), envir = mask)
  for (name in aside$active) bind_name(aside$state, name)
  for (name in names(aside$kept)) cpp_copy_binding(name, aside$kept, mask)
}
