# Keeps the class gpu_array from S3 dispatch and from packages' own tests of their arguments. The
# class hides R's implicit one, so without this a generic misses its methods for matrices and
# numbers.

# The body of `f`, with each UseMethod() given an object of the class that plain values would have.
# No mask can do that, because UseMethod() works only in the generic's own frame.
dispatching_on_plain_class <- function(f) {
  first <- as.name(sub("^[.]{3}$", "..1", c(names(formals(f)), "...")[1]))
  adapt <- function(code) {
    if (!is.call(code) || !"UseMethod" %in% all.names(code)) {
      code
    } else if (identical(code[[1]], quote(UseMethod))) {
      dispatch_on_model(code, first)
    } else if (identical(code[[1]], quote(`function`))) {
      code
    } else {
      as.call(lapply(as.list(code), adapt))
    }
  }
  if (length(formals(f)) == 0) body(f) else adapt(body(f))
}

dispatch_on_model <- function(call, first) {
  given <- match.call(function(generic, object, ...) NULL, call, envir = frame_of_dots())
  object <- if (is.null(given$object)) first else given$object
  model <- as.call(list(lasting("dispatch_object"), object, given$generic))
  on_model <- call("UseMethod", given$generic, model)
  if (!is.null(given$object)) {
    return(on_model)
  }
  bquote(if (!missing(.(first)) && is.object(.(first))) .(on_model) else .(call))
}

# Saved generics call this by name, so it must stay.
dispatch_object <- function(x, generic) {
  if (!inherits(x, "gpu_array")) {
    return(x)
  }
  finds_method <- function(frame) !is.null(utils::getS3method(generic, "gpu_array", TRUE, frame))
  has_method <- finds_method(parent.frame()) || finds_method(parent.frame(2))
  structure(list(), class = union(if (has_method) class(x), .class2(plain_model(x))))
}

# A package's function `f`, or a copy of it if the class could change its answer.
class_blind <- function(f) {
  words <- cpp_walk_code(code_of(f))
  refusers <- Filter(function(name) isTRUE(records[[name]]$hides_class), words$called)
  asks_of_plain_class <- any(c("array", "integer", "matrix", "numeric") %in% words$strings)
  if (!asks_of_plain_class) refusers <- setdiff(refusers, c("inherits", "is"))
  # The rest of base R asks in order to coerce, and gets the values through a method.
  is_exempt <- isBaseNamespace(environment(f)) || identical(environment(f), the$namespace)
  copy <- f
  if (length(setdiff(refusers, c("all.equal", "as", "identical"))) > 0 && !is_exempt) {
    # The function's result may keep its frame, as a fit does.
    leave <- bquote(on.exit(.(call_off_masks(environment(f)))))
    copy <- rebound(f, "package", body = call("{", leave, dispatching_on_plain_class(f)))
  } else if ("UseMethod" %in% words$called) {
    copy <- with_body(f, dispatching_on_plain_class(f))
  }
  if (identical(copy, f)) f else `attributes<-`(copy, c(attributes(f), gpuvec_original = f))
}

# Code that takes the mask off the frame in which it runs.
call_off_masks <- function(home) {
  as.call(list(`parent.env<-`, as.call(list(environment)), home))
}

# These insist on a plain vector. So does symnum(), which would copy the class on to text.
declare(c("kernapply", "symnum"), "stats", version = function(...) NULL, hides_class = TRUE)
declare("writeBin", version = function(...) NULL, hides_class = TRUE)

# The version of a function that would refuse the class at any depth. Its result stays on the host.
on_plain_values <- function(..., .ctx) {
  values <- arguments(...)
  if (cpp_holds(values, TRUE, TRUE)) {
    values <- map_functions(pull_within(values, .ctx), unmasked, classed = TRUE)
    .ctx$is_done <- TRUE
    call_on_host(qualified(.ctx$record$package, .ctx$record$name), values, .ctx)
  }
}

declare(
  "all.equal",
  host_method = TRUE, version = on_plain_values, when = "within", hides_class = TRUE
)
declare("as", "methods", version = on_plain_values, when = "within", hides_class = TRUE)
declare("stack", "utils", version = on_plain_values, when = "within", hides_class = TRUE)
