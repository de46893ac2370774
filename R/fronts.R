# A front makes what a masked name stands for, from R's function `f`, its name and its device
# version. That chooses between the two at each call. R/saved-functions.R explains its first line.

# Calls `f` on the dots of `frame`, by its name so that R's errors show it, and as if from `caller`
# so that it finds the caller's methods and functions.
forward <- function(f, name, frame, caller) {
  scope <- mget("...", frame)
  scope[[name]] <- f
  eval(call(name, quote(...)), scope, caller)
}

# The frame whose call led to the version that asks: a front and or_on_host() lie between them.
caller_of_version <- function() {
  parent.frame(4)
}

usual_front <- function(f, name, version) {
  on_device <- or_on_host(version, name, package_of(name))
  build <- this_build
  function(...) {
    if (build != this_build) return(renewed(f, name))
    if (!.Call(`_gpuvec_cpp_any_resident`, arguments(...))) {
      forward(f, name, environment(), parent.frame())
    } else if (any(...names() == "call", na.rm = TRUE)) {
      with_own_call(name, list(...), name_call(sys.call(), name))
    } else {
      on_device(..., call = name_call(sys.call(), name))
    }
  }
}

# Vectorize() and others read the formals of a function that they are given, where most fronts have
# only dots. This has those of `f`, and hands its call to the front.
with_formals_of <- function(f, name, front) {
  if (is.primitive(f) || endsWith(name, "<-") || identical(formals(front), formals(f))) {
    return(front)
  }
  as.function(c(formals(f), as.call(list(internal("renewed"), f, name))), baseenv())
}

# An argument of that name would be taken for the version's.
with_own_call <- function(name, values, call) {
  if (name == "c" && can_join(values)) {
    concatenate(values, TRUE, call)
  } else {
    result_from_host(for_host(name, package_of(name), values), values, call)
  }
}

# The version sees plain arguments too, and declines a short result. R then makes that, so that
# short draws are R's own.
creator_front <- function(f, name, version) {
  on_host <- or_on_host(function(...) NULL, name, package_of(name))
  accepted <- names(formals(version))
  build <- this_build
  function(...) {
    if (build != this_build) return(renewed(f, name))
    values <- arguments(...)
    fits <- ("..." %in% accepted || ...length() < length(accepted)) && !"call" %in% ...names()
    result <- if (fits) version(..., call = name_call(sys.call(), name))
    if (!is.null(result)) {
      result
    } else if (!any_resident(values)) {
      forward(f, name, environment(), parent.frame())
    } else if (any(lengths(values) >= large_length)) {
      on_host(..., call = name_call(sys.call(), name))
    } else {
      call_on_host(name, lapply(values, as_host), name_call(sys.call(), name))
    }
  }
}

# There is no version. `f` would refuse an array, so it gets the values, and its result stays plain.
host_front <- function(f, name, version) {
  build <- this_build
  function(...) {
    if (build != this_build) return(renewed(f, name))
    values <- arguments(...)
    held <- vapply(values, holds_gpu_value, NA)
    if (any(held)) {
      call <- name_call(sys.call(), name)
      values[held] <- lapply(values[held], pull_within, call)
      call_on_host(f, values, call)
    } else {
      forward(f, name, environment(), parent.frame())
    }
  }
}

# R evaluates `yes` and `no` only if it needs them, and code relies on that for a plain test.
ifelse_front <- function(f, name, version) {
  on_device <- or_on_host(version, name, "base")
  build <- this_build
  function(test, yes, no) {
    if (build != this_build) return(renewed(f, name))
    call <- name_call(sys.call(), name)
    if (is_gpu_value(test)) {
      return(on_device(test, yes, no, call = call))
    }
    needs <- function(truth) is_numbers(test) && any(as.logical(test) == truth, na.rm = TRUE)
    needed <- list(if (needs(TRUE)) yes else NA, if (needs(FALSE)) no else NA)
    if (!any_resident(needed)) {
      return(ifelse(test, yes, no))
    }
    on_device(test, needed[[1]], needed[[2]], call = call)
  }
}

# Loops call the next two at every step, so their plain cases take the shortest way. They put no
# argument in a list: R would take it for shared, and copy it at the next assignment to it. R itself
# dispatches on a first argument that has a class.

primitive_front <- function(f, name, version) { # nolint: cyclocomp_linter.
  in_general <- usual_front(f, name, version) # nolint: object_usage_linter.
  build <- this_build # nolint: object_usage_linter.
  eval(bquote(function(...) {
    if (build != this_build) return(renewed(f, name))
    for (k in seq_len(...length())) {
      if (!is.object(...elt(k))) next
      if (k == 1 && is_gpu(..1)) break
      if (k == 1) {
        return(forward(f, name, environment(), parent.frame()))
      }
      if (is_gpu(...elt(k))) {
        return(in_general(...))
      }
    }
    .(as.name(name))(...)
  }))
}

# The subscripts have names here because one that is a missing argument is no gap among dots.
subset_front <- function(f, name, version) { # nolint: cyclocomp_linter. A helper would cost a call.
  build <- this_build
  function(x, i, j, k, ..., drop = TRUE) {
    if (build != this_build) return(renewed(f, name))
    labels <- c(names(sys.call()), if (...length() > 0) ...names())
    if ((is.object(x) && !is_gpu(x)) || (!is.null(labels) && !all(labels %in% c("", "drop")))) {
      return(subset_in_caller(x, sys.call(), parent.frame()))
    }
    if (!is.object(x) &&
      ((!missing(i) && is.object(i)) || (!missing(j) && is.object(j)) || !missing(k))) {
      x <- version(x, if (!missing(i)) i, if (!missing(j)) j, if (!missing(k)) k, call = sys.call())
    }
    switch(nargs() - ...length() - !missing(drop),
      x[...],
      if (missing(drop)) x[i, ...] else x[i, ..., drop = drop],
      x[i, j, ..., drop = drop],
      x[i, j, k, ..., drop = drop]
    )
  }
}

# A method may look at its arguments' code and at its caller, and R takes named subscripts by their
# places. Only `x` has been evaluated.
subset_in_caller <- function(x, call, caller) {
  call <- match.call(function(...) NULL, call, envir = caller)
  call[[1]] <- `[`
  if (!is.name(call[[2]]) || is_assignment_target(call)) {
    call[[2]] <- if (is.language(x)) call("quote", x) else x
  }
  eval(call, caller)
}

# As x[i] is in x[i]$a <- 1. Compiled code shows this name in the call, but has no such variable.
is_assignment_target <- function(call) {
  length(call) > 1 && identical(call[[2]], quote(`*tmp*`))
}

# The version of a function that R writes in terms of others which have one: R's own, under masks.
# `shortcut` takes the arguments' values, and returns NULL unless it has a quicker way.
rerun <- function(name, shortcut = function(...) NULL) {
  force(name)
  force(shortcut)
  masked <- NULL
  function(..., call) {
    if (is.null(masked)) masked <<- with_masks(r_function(name), with_helpers = FALSE)
    caller <- caller_of_version()
    values <- arguments(...)
    if (!any(vapply(values[!cpp_gaps(values)], is_foreign_object, NA))) {
      quick <- shortcut(values, call)
      if (!is.null(quick)) {
        return(quick)
      }
      as_if_called(call, forward(masked, name, environment(), caller))
    }
  }
}

is_foreign_object <- function(x) {
  is.object(x) && !inherits(x, "gpu_array")
}
