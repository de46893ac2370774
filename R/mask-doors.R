#' Run plain R code on the device
#'
#' R does not dispatch functions such as `pnorm()`, `rowSums()` and `apply()` on a class. Inside
#' `with_gpu()`, or a function that `gpu_function()` has made, they run on the device whenever an
#' argument is a [gpu_array] or a [gpu_sparse]. With plain arguments they are R's own.
#' [gpuvec-functions] lists them. Any other call gives R's answer through the host, and shows in
#' [gpu_profile()].
#'
#' `matrix()`, `numeric()`, `rep()`, `seq()`, `rnorm()`, `sample()` and their kin make a `gpu_array`
#' from `getOption("gpuvec.min_length")` elements on, which is 100,000 by default. Shorter draws are
#' R's own; longer ones are those of [gpu_rnorm()] and its kin.
#'
#' Loops over single elements gain nothing. A masked call costs a few microseconds, and a step on a
#' long array launches kernels. Keep such loops outside, or raise `gpuvec.min_length`.
#'
#' @section Reach:
#' They reach the code itself, the functions defined in it, its `base::` and `stats::` calls, and
#' your own functions that it calls or passes by name. They change no package's code, and nothing
#' outside the call. A function of yours that has the name of one of R's is still yours. An S3
#' method is not called by name, so define it with `gpu_function()`.
#'
#' `inherits()`, `is()`, `is.vector()`, `identical()`, `all.equal()` and your own S3 generics take a
#' `gpu_array` for the vector or matrix that it holds. `as()` and the functions of the Matrix
#' package, such as `sparseMatrix()`, get its values on the host. `class()` still says
#' `"gpu_array"`, so S4 slots and your own S4 generics need `as_host()`.
#'
#' @param expr Any R code. It runs in the caller's frame, and assigns there.
#' @param f A function.
#' @return `with_gpu()`: the value of `expr`. `gpu_function()`: a function with the arguments and
#'   the body of `f`. It can be saved, sent to a worker, or made in a package's code.
#' @export
#' @examples
#' x <- as_gpu(as.matrix(longley))
#' with_gpu(apply(scale(x), 2, function(v) max(abs(v))))
#'
#' waiting <- as_gpu(faithful$waiting)
#' misfit <- gpu_function(function(p) -sum(dgamma(waiting, exp(p[1]), exp(p[2]), log = TRUE)))
#' exp(optim(c(3, -1), misfit)$par)
with_gpu <- function(expr) {
  if (missing(expr)) abort_missing("expr", sys.call())
  frame <- parent.frame()
  # As a promise of that frame, return() and on.exit() belong to the caller.
  code <- redirect(with_lifting(substitute(expr)), frame)
  result <- do.call(withVisible, list(code), envir = frame)
  if (result$visible) result$value else invisible(result$value)
}

#' @rdname with_gpu
#' @export
gpu_function <- function(f) {
  if (missing(f)) abort_missing("f", sys.call())
  if (!is.function(f)) abort_argument("f", f, "a function", sys.call())
  name <- if (!is_users(f, emptyenv())) original_name(f)
  if (!is.null(name)) dispatcher(f, name, TRUE) else if (is_maskable(f)) with_masks(f) else f
}
