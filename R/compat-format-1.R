# What gpu_function() makes may be saved, or built into a package, and so outlive this build. It
# holds copies of our closures, whose helpers a later build may lack. So a front first checks its
# build, and the rest of that code uses only these names, which every later release must keep.
lasting_names <- c(
  "dispatch_model", "eval_masked", "lifting", "reach", "reached", "renewed", "this_build",
  "with_masks"
)

# Taken at install. Two builds may differ although their version does not.
this_build <- as.numeric(Sys.time())

internal <- function(name) {
  stopifnot(name %in% lasting_names)
  call(":::", quote(gpuvec), as.name(name))
}

# Makes its caller's call again, with this build's front for R's `f`. The caller stands for `f`, and
# has evaluated no argument.
renewed <- function(f, name) {
  frame <- parent.frame()
  package <- if (isS4(f)) "Matrix" else environmentName(topenv(environment(f)))
  front <- reach(get(name, asNamespace(package)), name)
  parameters <- names(formals(sys.function(sys.parent())))
  if (identical(parameters, "...")) {
    return(forward(front, name, frame, parent.frame(2)))
  }
  call <- sys.call(sys.parent())
  if (is_assignment_target(call)) call[[2]] <- call("quote", frame[[parameters[1]]])
  call[[1]] <- front
  eval(call, parent.frame(2))
}
