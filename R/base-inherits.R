# inherits(), is(), is.vector() and identical(). Plain R code asks what its arguments are, and must
# get the answers that it would on the host.

# is.vector() would count the class among the attributes.
device_is_vector <- function(x, mode = "any", .ctx) {
  if (!is_numbers(x) || !is_resident(x)) {
    return(as_if_called(.ctx, is.vector(x, mode)))
  }
  as_if_called(.ctx, is.vector(vector(typeof(x)), mode)) &&
    all(names(attributes(x)) %in% c("class", "gpu_precision", "names"))
}

# Where an array lies is no difference.
device_identical <- function(x, y, ..., .ctx) {
  if (...length() > 0 || !is_real(x) || !is_real(y)) {
    return(on_plain_values(x, y, ..., .ctx = .ctx))
  }
  own <- function(x) {
    found <- attributes(x)
    found$class <- setdiff(found$class, "gpu_array")
    found <- found[names(found) != "gpu_precision" & lengths(found) > 0]
    if (length(found) > 0) found[sort(names(found))]
  }
  typeof(x) == typeof(y) && length(x) == length(y) && identical(own(x), own(y)) && {
    x <- flatten(x, .ctx)
    y <- flatten(y, .ctx)
    all(choose_by(is.na(x) | is.na(y), is.na(x) & is.na(y) & is.nan(x) == is.nan(y), x == y, .ctx))
  }
}

# An empty vector of the same type, rank and other classes.
plain_model <- function(x) {
  model <- vector(typeof(x))
  dim(model) <- if (is.array(x)) integer(length(dim(x)))
  oldClass(model) <- setdiff(oldClass(x), "gpu_array")
  model
}

device_inherits <- function(x, what, which = FALSE, .ctx) {
  found <- as_if_called(.ctx, inherits(x, what, which))
  if (!inherits(x, "gpu_array")) {
    return(found)
  }
  plain <- inherits(plain_model(x), what, which)
  if (which) ifelse(plain > 0, plain, found) else plain || found
}

device_is <- function(object, class2, .ctx) {
  if (missing(class2)) {
    return(methods::is(object))
  }
  as_if_called(.ctx, methods::is(object, class2)) ||
    (inherits(object, "gpu_array") && methods::is(plain_model(object), class2))
}

declare(
  "identical",
  topic = "Order and search", version = device_identical, when = "within", hides_class = TRUE,
  needs = "two real arrays, and no options"
)
declare("inherits", topic = "Types and shapes", version = device_inherits, hides_class = TRUE)
declare("is", "methods", topic = "Types and shapes", version = device_is, hides_class = TRUE)
declare("is.vector", topic = "Types and shapes", version = device_is_vector, hides_class = TRUE)
