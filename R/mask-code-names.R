# What the names in placed code stand for, and the few calls in it that a mask cannot reach. This is
# R's own code and not the user's, so those calls are rewritten. See R/mask-code.R.

# The functions that placed code reaches. Draws stay R's own, and so do calls of other functions.
code_names <- function() {
  if (is.null(the$code_names)) {
    is_reached <- function(record) {
      !record$draws && (record$name == "[<-" || is.null(record$lookup)) &&
        !placing_kind(record) %in% c("classed", "joins", "lends")
    }
    has_code <- unlist(eapply(records, function(record) !is.null(record$placed_code)))
    names <- union(placed_names(), c(names(which(has_code)), names(the$lent_methods)))
    the$code_names <- Filter(function(name) is_reached(records[[name]]), names)
  }
  the$code_names
}

# A namespace has one mask for all its functions. Any other `home` gets one for these `names`.
code_mask <- function(home, names = code_names()) {
  key <- if (isNamespace(home)) environmentName(home)
  mask <- if (!is.null(key)) the$code_masks[[key]]
  if (is.null(mask)) {
    mask <- new.env(parent = home)
    lapply(
      if (is.null(key)) intersect(names, code_names()) else code_names(), bind_in_code, mask, home
    )
    if (!is.null(key)) the$code_masks[[key]] <- mask
  }
  mask
}

bind_in_code <- function(name, mask, home) {
  meaning <- function() {
    f <- get0(name, home)
    own <- r_function(name)
    is_own <- is.function(f) && identical(unmasked(f), own)
    if (is_own || is.null(f)) code_wrapper(own, records[[name]]) else f
  }
  delayedAssign(name, meaning(), assign.env = mask)
}

# What `storage.mode(x) <- "double"` would otherwise fetch `x` for.
widened <- function(x) {
  is_whole <- (is.integer(x) || is.logical(x)) && has_node(x) && !is.factor(x)
  if (is_whole) cpp_as_placed(doubles_in(x), x) else x
}

# The functions of a family, which R's code takes from a list.
family_fields <- c(
  "aic", "dev.resids", "linkfun", "linkinv", "mu.eta", "valideta", "validmu", "variance"
)

# The `body` of `f` as placed code, and the names that it has `called`.
adapted_parts <- function(f) {
  if (is.null(the$adapted) || utils::numhash(the$adapted) > 500) {
    the$adapted <- utils::hashtab("address")
  }
  code <- body(f)
  if (is.null(utils::gethash(the$adapted, code))) {
    parts <- list(body = adapted_code(code), called = cpp_walk_code(list(code))$called)
    utils::sethash(the$adapted, code, parts)
  }
  utils::gethash(the$adapted, code)
}

adapted_code <- function(code) {
  if (!is.call(code)) {
    return(code)
  }
  head <- if (is.name(code[[1]])) as.character(code[[1]]) else ""
  is_run <- vapply(as.list(code), is.call, NA) & !head %in% c("expression", "quote")
  for (k in setdiff(which(is_run), 2 * (head == "<-"))) code[[k]] <- adapted_code(code[[k]])
  adapt <- if (head %in% routine_interfaces) adapted_routine else adaptations[head][[1]]
  adapted <- if (!is.null(adapt)) adapt(code)
  if (is.null(adapted)) code else adapted
}

# By the function that a call names. Each gives NULL to leave the call as it is.
adaptations <- list(
  "$" = function(code) {
    if (as.character(code[[3]]) %in% family_fields) own_call("as_placed_code", code)
  },
  "::" = function(code) if (as.character(code[[3]]) %in% code_names()) code[[3]],
  "<-" = function(code) {
    if (is_head(code[[2]], "storage.mode") && identical(code[[3]], "double")) {
      call("{", call("<-", code[[2]][[2]], own_call("widened", code[[2]][[2]])), code)
    }
  },
  c = function(code) {
    blanks <- if (length(code) == 3 && is_head(code[[3]], "rep.int")) as.list(code[[3]])[-1]
    if (length(blanks) == 2 && identical(blanks[[1]], "")) {
      own_call("padded_names", code[[2]], blanks[[2]])
    }
  },
  on.exit = function(code) `[[<-`(code, "add", TRUE)
)

adapted_routine <- function(code) {
  name <- deparse1(code[[2]])
  if (name %in% names(routine_versions)) own_call("call_routine", name, as.list(code))
}

own_call <- function(name, ...) {
  as.call(c(call("$", the$namespace, as.name(name)), ...))
}

# A fit's `effects` have a blank name for each row, which few programs read.
padded_names <- function(names, blanks) {
  pad <- function(names, blanks) c(names, rep.int("", blanks))
  if (blanks < large_length) {
    return(pad(names, blanks))
  }
  environment(pad) <- baseenv()
  deferred_names(pad, names, blanks, length(names) + blanks)
}

as_placed_code <- function(f) {
  if (typeof(f) != "closure" || !is.call(body(f))) {
    return(f)
  }
  f <- unmasked(f)
  parts <- adapted_parts(f)
  interpreted_function(c(formals(f), list(parts$body)), code_mask(environment(f), parts$called))
}
