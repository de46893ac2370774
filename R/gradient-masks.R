# How the user's code reaches the rules for derivatives.
#
# Under the mask, a function that has a rule stands for one that applies it, and the user's own
# functions for copies with such masks. S3 methods lead code that no mask reaches to the same rules.

names_to_trace <- function(state) {
  union(defined_names(state), intersect(words_of(state)$strings, names(derivative_rules())))
}

# The resolver.
trace_value <- function(value, name, state) {
  if (is.function(value)) {
    return(traced_meaning(value, name, state$home))
  }
  note_data(value)
  is_list <- is.list(value) && !is.object(value)
  if (is_list) map_functions(value, traced_meaning, NULL, state$home) else value
}

traced_meaning <- function(f, name, home) {
  if (isTRUE(attr(f, "gpuvec_traces")) || is_under_gradient(f)) {
    return(f)
  }
  f <- unmasked(f)
  own <- name_with_derivative(f, name)
  record <- record_of(f, name)
  if (!is.null(own)) {
    remembered(f, "gradient", tracing_function(own, f))
  } else if (is_vectorized(f) || !is.null(c(record$lookup, record$iterates))) {
    f
  } else if (is.null(record) && is_users(f, home)) {
    rebound(f, "gradient")
  } else {
    reach_function(f, home, name)
  }
}

is_under_gradient <- function(f) {
  states <- if (typeof(f) == "closure") cpp_masks_above(environment(f))
  length(states) > 0 && states[[1]]$kind == "gradient"
}

r_named <- function(name) {
  found_in_packages(name, c("stats", "utils", "base", "gpuvec"), "function")
}

name_with_derivative <- function(f, name) {
  if (is.null(the$derivative_names)) {
    the$derivative_names <- utils::hashtab("address")
    for (own in names(derivative_rules())) utils::sethash(the$derivative_names, r_named(own), own)
  }
  own <- c(utils::gethash(the$derivative_names, f), record_of(f, name)$name)[1]
  if (isTRUE(own %in% names(derivative_rules()))) own
}

# R's function of that name, for traced values and any others.
traceable <- function(name) {
  if (is.null(the$traceable[[name]])) the$traceable[[name]] <- traced_meaning(r_named(name), name)
  the$traceable[[name]]
}

# R's own code for a function that it writes in terms of others which have derivatives.
r_code_traced <- function(name) {
  f <- r_named(name)
  remembered(f, "traced code", rebound(f, "gradient"))
}

# Each function with a rule, as with_gpu() has it. A call by name keeps R's messages short.
plain_functions <- function() {
  if (is.null(the$plain_functions)) {
    the$plain_functions <- new.env(parent = the$namespace)
    lapply(names(derivative_rules()), function(name) {
      delayedAssign(name, plain_meaning(r_named(name), name), assign.env = the$plain_functions)
    })
  }
  the$plain_functions
}

plain_meaning <- function(f, name) {
  if (is.null(record_of(f, name)$lookup)) reach_function(f, name = name) else f
}

value_by_r <- function(name, values, open = untraced) {
  do.call(name, open(values), envir = plain_functions())
}

tracing_function <- function(name, f) {
  rule <- derivative_rules()[[name]]
  tracing <- if (rule$when == "always") {
    rule$run
  } else {
    applying_rule(name, rule, plain_meaning(f, name))
  }
  if (name %in% c("[", "[<-", "[[", "[[<-")) tracing <- for_numbers_alone(tracing, f)
  # R's own code under a mask leads back to its function already.
  if (is_masked(tracing)) tracing else structure(tracing, gpuvec_original = f, gpuvec_traces = TRUE)
}

# src/bridge/gradient/rule_call.h reads these variables.
applying_rule <- function(name, rule, plain) {
  variables <- list(
    name = name, rule = rule, plain = plain, routine = cpp_rule_routine(),
    slopes = if (is.primitive(r_named(name))) partials[[name]]
  )
  code <- c(formals(function(...) NULL), quote(.External2(routine)))
  as.function(code, list2env(variables, parent = the$namespace))
}

# Another class's subscripts may be code, as data.table's are, so its call is made as it was
# written.
for_numbers_alone <- function(tracing, f) {
  force(tracing)
  function(x, ...) {
    if (is_traced(x) || !is.object(x) || is.atomic(x)) {
      return(tracing(x, ...))
    }
    call <- as.list(sys.call())
    if ("value" %in% ...names()) {
      value <- ...elt(match("value", ...names()))
      if (is_traced(value) && !identical(f, `[[<-`)) {
        refuse_derivative("it puts a parameter into an object")
      }
      call$value <- enquote(value)
    }
    eval(as.call(c(f, enquote(x), call[-(1:2)])), parent.frame())
  }
}

labels_from_code <- function(call) {
  code <- as.list(call)[-1]
  labels <- if (is.null(names(code))) character(length(code)) else names(code)
  is_labelled <- !nzchar(labels) & vapply(code, is.name, NA) & !"deparse.level" %in% labels
  replace(labels, is_labelled, as.character(code[is_labelled]))
}

is_unclassed <- function(x) {
  all(oldClass(x) %in% c(
    "array", "AsIs", "gpu_array", "gpu_sparse", "matrix", "mts", "poly", "table", "ts", "xtabs"
  ))
}

# A class's own method need not have the derivative of R's function.
check_classes <- function(name, values) {
  for (k in seq_along(values)) {
    if (is.object(values[[k]]) && !is_traced(values[[k]]) && !takes_class(name, values[[k]], k)) {
      refuse_derivative(sprintf("an argument has the class \"%s\"", class(values[[k]])[1]))
    }
  }
}

takes_class <- function(name, x, place) {
  if (is.factor(x)) {
    place > 1 && name %in% c("[", "[<-", "rowsum")
  } else {
    is_unclassed(x) || (isS4(x) && name %in% names(product_turns))
  }
}

# do.call() makes no frame, so return() in the body still leaves the user's function.
traced_for <- function(variable, values, body) {
  code <- as.list(sys.call())
  elements <- if (is_traced(values)) traced_elements(values) else values
  do.call(`for`, list(code[[2]], enquote(elements), code[[4]]), envir = parent.frame())
}

register_traced_methods <- function() {
  generics <- c(
    "[", "[<-", "[[", "[[<-", "aperm", "anyNA", "as.character", "as.double", "as.integer",
    "as.list",
    "as.logical", "as.matrix", "c", "cbind", "chol", "determinant", "diff", "dim<-", "dimnames<-",
    "format", "is.finite", "is.infinite", "is.na", "is.nan", "mean", "names<-", "print", "rbind",
    "rep", "rev", "solve", "sort", "t", "xtfrm", "log10", "log2", "round", "signif",
    methods::getGroupMembers("Math"), methods::getGroupMembers("Summary")
  )
  register <- function(generic, method) register_method(generic, method, classes = "gpuvec_traced")
  lapply(unique(generics), function(name) register(name, function(...) traceable(name)(...)))
  lapply(c(
    "dim", "dimnames", "is.array", "is.matrix", "is.numeric", "length", "names"
  ), function(name) {
    f <- r_named(name)
    register(name, function(x) f(.subset2(x, "value")))
  })
  for (name in c("$", "$<-")) register(name, function(...) stop("`$` is invalid for numbers."))
  # The same function as for arrays, so that R finds no conflict between the two classes.
  registerS3method("Ops", "gpuvec_traced", Ops.gpu_array, baseenv())
}
