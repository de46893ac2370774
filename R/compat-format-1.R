# What functions that were saved in format 1 call. Such a function holds copies of the closures of
# the release that made it. Each copy first compares its build with `this_build`, and then uses only
# the names in this file, which every release must keep. No other code may use them.

this_build <- 0

reach <- function(f, name, home = emptyenv(), is_value = FALSE) {
  if (is.function(f)) reach_function(f, home, name) else f
}

with_masks <- function(f, with_helpers = TRUE) {
  masked_copy(f, "user")
}

# It stands at the head of a call, in a closure or a model that with_gpu() made.
reached <- function(name, site) {
  site$reach(get(name, parent.frame(), mode = "function"))
}

eval_masked <- function(code) {
  eval(call("with_gpu", code), list(with_gpu = with_gpu), parent.frame())
}

dispatch_model <- function(x) {
  if (is_sparse(x)) x else structure(list(), class = union(class(x), .class2(plain_model(x))))
}

# Its caller stands for R's `f`, and has evaluated no argument.
renewed <- function(f, name) {
  frame <- parent.frame()
  wrapper <- reach(if (isS4(f)) getExportedValue("Matrix", name) else r_function(name), name)
  parameters <- names(formals(sys.function(sys.parent())))
  if (identical(parameters, "...")) {
    return(call_with(wrapper, list(), frame, parent.frame(2)))
  }
  call <- sys.call(sys.parent())
  # Byte code shows this name in `x[i]$a <- 1`, but has no such variable.
  if (length(call) > 1 && identical(call[[2]], quote(`*tmp*`))) {
    call[[2]] <- call("quote", frame[[parameters[1]]])
  }
  eval(cpp_disguised_call(wrapper, call), parent.frame(2))
}

# It surrounds the value of an assignment into the long plain variable `name`. `others` are the
# variables in the subscripts.
lifting <- function(value, name, others) {
  frame <- parent.frame()
  if (moves_target(get(name, frame), c(list(value), lapply(others, cpp_peek, frame)))) {
    assign(name, as_operand(get(name, frame), sys.call()), frame)
  }
  value
}
