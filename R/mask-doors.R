#' Run plain R code on the device
#'
#' R does not dispatch functions such as `pnorm()`, `rowSums()` and `apply()` on a class. Inside
#' `with_gpu()`, or a function that `gpu_function()` has made, they run on the device whenever an
#' argument is a [gpu_array] or a [gpu_sparse]. With plain arguments they are R's own.
#' [gpuvec-functions] lists them. Any other call gives R's answer through the host, and
#' [gpu_profile()] says why.
#'
#' The code runs as it was written, under *masks* that stand between it and R's functions. So
#' labels, stored calls and errors show your own code, and data.table and the tidyverse work.
#'
#' `matrix()`, `numeric()`, `rep()`, `seq()`, `rnorm()`, `sample()` and the others under "Making
#' arrays" in that table make a `gpu_array` from `getOption("gpuvec.min_length")` elements on, which
#' is 100,000 by default. `draws` says whose random numbers those are.
#'
#' A loop whose iterations are independent [is compiled][gpuvec-loops], and over plain data gives
#' plain data.
#'
#' Another that finds no long work, such as one over single elements, soon goes on as R's own byte
#' code. It then works on a host copy of each array that it only subscripts, and leaves that a
#' `gpu_array` again. Functions that `sapply()` or `optim()` call many times run likewise.
#' Straight code pays a few microseconds for each masked call, so put a loop inside the masks, and
#' not around them.
#'
#' To leave the choice of data to gpuvec, and get plain vectors back, use [gpu_run()].
#'
#' @section Reach:
#' Masks reach the code, the functions and formulas in it, its `base::` and `stats::` calls, and
#' your own functions that it calls, passes on, names in a string or takes from a list. A function
#' of yours that has the name of one of R's is still yours. A function that the code makes keeps its
#' masks afterwards, and a formula or a fit does not.
#'
#' Use `gpu_function()` on these too, as masks do not reach them: an S3 method, a function in an
#' environment or a classed list, and one that is passed to a function from `gpu_function()`.
#'
#' @section The class:
#' `inherits()`, `is()`, `is.vector()`, `identical()`, `all.equal()` and any S3 generic that the
#' code calls take a `gpu_array` for the vector or matrix that it holds. So does a package's
#' function that asks `is.vector()` or `inherits()` itself. `as()` and the functions of the Matrix
#' package get its values on the host, and so does an operator whose other operand is a factor, a
#' date or any other object.
#'
#' [gpuvec-differences] says what can still see the class, and when warnings come.
#'
#' @param expr Any R code. It runs in the caller's frame, and assigns there.
#' @param f A function.
#' @param draws `"mixed"`, `"gpu"` or `"R"`: see [gpu_run()]. The default is
#'   `getOption("gpuvec.draws", "mixed")`, which a function from `gpu_function()` reads at each
#'   draw.
#' @return `with_gpu()`: the value of `expr`. `gpu_function()`: a function with the arguments and
#'   the body of `f`. It can be saved, sent to a worker, or made in a package's code, and takes
#'   little more room than `f`.
#' @export
#' @examples
#' x <- as_gpu(as.matrix(longley))
#' with_gpu(apply(scale(x), 2, function(v) max(abs(v))))
#'
#' waiting <- as_gpu(faithful$waiting)
#' misfit <- gpu_function(function(p) -sum(dgamma(waiting, exp(p[1]), exp(p[2]), log = TRUE)))
#' exp(optim(c(3, -1), misfit)$par)
with_gpu <- function(expr, draws = getOption("gpuvec.draws", "mixed")) {
  if (missing(expr)) abort_missing("expr", sys.call())
  check_draws(draws, sys.call())
  splice <- new_splice(substitute(expr), parent.frame(), if (!missing(draws)) draws)
  on.exit(remove_masks(splice))
  insert_masks(splice)
  # Without with_gpu(), an error of the code itself would name the function around it.
  shown <- if (sys.nframe() > 1) sys.call(-1) else sys.call()
  evaluate <- function(code) withVisible(evaluate_in_call(code, splice$frame, shown))
  result <- if (records_lines()) by_statement(splice$code, evaluate) else evaluate(splice$code)
  value <- if (has_lent(splice)) given_back(result$value) else result$value
  if (result$visible) value else invisible(value)
}

#' @rdname with_gpu
#' @export
gpu_function <- function(f, draws = getOption("gpuvec.draws", "mixed")) {
  if (missing(f)) abort_missing("f", sys.call())
  if (!is.function(f)) abort_argument("f", f, "a function", sys.call())
  draws <- if (!missing(draws)) check_draws(draws, sys.call())
  f <- given_back(f)
  if (!is.null(draws) && is_masked(f)) f <- unmasked(f)
  record <- record_of(f)
  if (isTRUE(record$name %in% the$masked)) {
    forwarder(f, record$name, draws)
  } else if (typeof(f) != "closure" || isS4(f) || is_masked(f)) {
    f
  } else {
    copy <- masked_copy(f, "user", draws = draws)
    # The first call looks at the names again, as helpers may be defined until then.
    state <- state_of(environment(copy))
    rm("words", envir = cpp_notes(state))
    copy
  }
}
