#' Matrix products
#'
#' `%*%`, `crossprod()` and `tcrossprod()` accept a [gpu_array] on either side, beside plain
#' matrices or those of the Matrix package. They are computed on the host, and show in
#' [gpu_profile()] as fallbacks.
#'
#' R dispatches `%*%` on a class from version 4.3, and the other two from 4.4. On older versions
#' gpuvec exports its own, which pass any other arguments on to base R's.
#'
#' @name gpuvec-products
#' @aliases %*% crossprod tcrossprod
#' @return A `gpu_array`, or a Matrix if an operand is one.
#' @rawNamespace if (getRversion() < "4.3.0") export("%*%")
#' @rawNamespace if (getRversion() < "4.4.0") export(crossprod, tcrossprod)
#' @examples
#' a <- as_gpu(matrix(1:4, 2))
#' a %*% c(1, 1)
#' crossprod(a)
NULL

product_method <- function(generic) {
  force(generic)
  function(x, y = NULL, ...) {
    call <- name_call(sys.call(), generic)
    through_host(product_for(generic, x, y), list(x, y, ...), call)
  }
}

# Where base R's function does not dispatch, Matrix has its own.
product_for <- function(generic, x, y) {
  from_matrix <- endsWith(generic, "crossprod") && (isS4(x) || isS4(y)) &&
    isNamespaceLoaded("Matrix")
  call("::", if (from_matrix) quote(Matrix) else quote(base), as.name(generic))
}

thin_generic <- function(generic) {
  method <- product_method(generic)
  function(x, y = NULL, ...) {
    if (is_gpu(x) || is_gpu(y)) method(x, y, ...) else eval(product_for(generic, x, y))(x, y, ...)
  }
}

if (getRversion() < "4.3.0") {
  `%*%` <- thin_generic("%*%")
}
if (getRversion() < "4.4.0") {
  crossprod <- thin_generic("crossprod")
  tcrossprod <- thin_generic("tcrossprod")
}

register_products <- function() {
  for (generic in c("%*%", "crossprod", "tcrossprod")) {
    dispatched <- !exists(generic, topenv(), inherits = FALSE)
    if (dispatched) register_method(generic, product_method(generic))
  }
  setHook(packageEvent("Matrix", "onLoad"), register_matrix_methods)
  if (isNamespaceLoaded("Matrix")) register_matrix_methods()
}

# S4 dispatch comes first, and Matrix's catch-all methods would refuse an array or recurse.
register_matrix_methods <- function(...) {
  where <- new.env(parent = asNamespace("Matrix"))
  methods::setPackageName("gpuvec", where)
  methods::setOldClass("gpu_array", where = where)
  for (name in c("%*%", "crossprod", "tcrossprod", "Arith", "Compare", "Logic")) {
    generic <- methods::getGeneric(name, where = where)
    operands <- lapply(generic@signature[1:2], as.name)
    method <- as.function(c(formals(generic), bquote(
      with_matrix(.Generic, .(operands[[1]]), .(operands[[2]]), sys.call())
    )), topenv())
    methods::setMethod(generic, c("Matrix", "gpu_array"), method, where)
    methods::setMethod(generic, c("gpu_array", "Matrix"), method, where)
  }
}

with_matrix <- function(generic, x, y, call) {
  call_on_host(product_for(as.vector(generic), x, y), list(x, y), call)
}
