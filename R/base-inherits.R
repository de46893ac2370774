# Plain R code asks what its arguments are, and must get the answers that it would on the host.

# is.vector() would count the class among the attributes.
device_is_vector <- function(x, mode = "any", call) {
  if (!is_numbers(x) || !is_gpu_value(x)) {
    return(as_if_called(call, is.vector(x, mode)))
  }
  as_if_called(call, is.vector(vector(typeof(x)), mode)) &&
    all(names(attributes(x)) %in% c("class", "gpu_precision", "names"))
}

# Where an array lies is no difference.
device_identical <- function(x, y, ..., call) {
  if (...length() > 0 || !is_real(x) || !is_real(y)) {
    return(call_on_host("identical", list(x, y, ...), call))
  }
  own <- function(x) {
    found <- attributes(x)
    found$class <- setdiff(found$class, "gpu_array")
    found <- found[names(found) != "gpu_precision" & lengths(found) > 0]
    if (length(found) > 0) found[sort(names(found))]
  }
  typeof(x) == typeof(y) && length(x) == length(y) && identical(own(x), own(y)) && {
    x <- flatten(x, call)
    y <- flatten(y, call)
    all(choose_by(is.na(x) | is.na(y), is.na(x) & is.na(y) & is.nan(x) == is.nan(y), x == y, call))
  }
}

# An empty vector of the same type, rank and other classes.
plain_model <- function(x) {
  model <- vector(typeof(x))
  dim(model) <- if (is.array(x)) integer(length(dim(x)))
  oldClass(model) <- setdiff(oldClass(x), "gpu_array")
  model
}

device_inherits <- function(x, what, which = FALSE, call) {
  found <- as_if_called(call, inherits(x, what, which))
  if (!inherits(x, "gpu_array")) {
    return(found)
  }
  plain <- inherits(plain_model(x), what, which)
  if (which) ifelse(plain > 0, plain, found) else plain || found
}

device_is <- function(object, class2, call) {
  if (missing(class2)) {
    return(methods::is(object))
  }
  as_if_called(call, methods::is(object, class2)) ||
    (inherits(object, "gpu_array") && methods::is(plain_model(object), class2))
}

# The user's generics dispatch on this. The class alone would hide "matrix" and "numeric" from them.
dispatch_model <- function(x) {
  if (is_sparse(x)) x else structure(list(), class = union(class(x), .class2(plain_model(x))))
}

with_implicit_classes <- function(code, parameters) {
  is_dispatch <- is.call(code) && identical(code[[1]], quote(UseMethod)) && length(code) == 2
  if (is_dispatch && isTRUE(parameters[1] != "...")) {
    first <- as.name(parameters[1])
    on_model <- as.call(c(as.list(code), as.call(list(internal("dispatch_model"), first))))
    call("if", bquote(!missing(.(first)) && gpuvec::is_gpu(.(first))), on_model, code)
  } else if (is.call(code) && identical(code[[1]], quote(`{`)) && length(code) > 1) {
    code[length(code)] <- list(with_implicit_classes(code[[length(code)]], parameters))
    code
  } else {
    code
  }
}
