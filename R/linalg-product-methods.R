# How products reach gpuvec. R dispatches %*% from version 4.3, and the other two from 4.4.

#' @rawNamespace if (getRversion() < "4.3.0") export("%*%")
#' @rawNamespace if (getRversion() < "4.4.0") export(crossprod, tcrossprod)
NULL

product_of <- function(generic, x, y, .ctx, ...) {
  product <- if (...length() == 0) plain_product(generic, x, y, .ctx)
  if (is.null(product) && ...length() == 0) product <- multiply(generic, x, y, .ctx)
  if (!is.null(product)) {
    return(product)
  }
  values <- c(list(x), if (!is.null(y) || generic == "%*%") list(y), list(...))
  result_from_host(product_for(generic, x, y), values, .ctx)
}

product_method <- function(generic) {
  force(generic)
  function(x, y = NULL, ...) product_of(generic, x, y, name_call(sys.call(), generic), ...)
}

# Where base R's function does not dispatch, Matrix has its own.
product_for <- function(generic, x, y) {
  from_matrix <- endsWith(generic, "crossprod") &&
    (isS4(x) || isS4(y) || is_sparse(x) || is_sparse(y)) && isNamespaceLoaded("Matrix")
  qualified(if (from_matrix) "Matrix" else "base", generic)
}

thin_generic <- function(generic) {
  force(generic)
  function(x, y = NULL, ...) {
    if (is_gpu(x) || is_gpu(y)) {
      product_of(generic, x, y, name_call(sys.call(), generic), ...)
    } else if (missing(y)) {
      eval(product_for(generic, x, y))(x, ...)
    } else {
      eval(product_for(generic, x, y))(x, y, ...)
    }
  }
}

if (getRversion() < "4.3.0") {
  `%*%` <- thin_generic("%*%")
}
if (getRversion() < "4.4.0") {
  crossprod <- thin_generic("crossprod")
  tcrossprod <- thin_generic("tcrossprod")
}

undispatched_products <- function() {
  Filter(function(generic) exists(generic, topenv(), inherits = FALSE), names(product_turns))
}

register_products <- function() {
  for (generic in setdiff(names(product_turns), undispatched_products())) {
    register_method(generic, product_method(generic), classes = c("gpu_array", "gpu_sparse"))
  }
}

# Where R does not dispatch a product, masks reach it for code that has not attached gpuvec.
declare(
  undispatched_products(),
  topic = "Linear algebra", alone = TRUE,
  version = function(x, y = NULL, ..., .ctx) product_of(name, x, y, .ctx, ...)
)
declare(
  setdiff(names(product_turns), undispatched_products()),
  topic = "Linear algebra", alone = TRUE
)
