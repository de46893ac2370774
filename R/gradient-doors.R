#' Gradients of plain R functions
#'
#' These take the function that you give to [optim()], and find its derivatives exactly, by reverse
#' mode. A gradient takes one evaluation of the function and one pass back over its steps, however
#' many parameters it has. A Hessian takes one more pass for each parameter.
#'
#' The function runs at each call, so `if`, `for` and `while` may depend on the parameters, and it
#' may call your other functions. Its data may be plain or on the device. Long plain data are
#' uploaded once, and again if they change. Each operation on a parameter costs the host some tens
#' of microseconds, however short its vectors: so a long loop over single numbers is slow.
#'
#' @section What has a derivative:
#' - Arithmetic, the Math group, the gamma and beta functions, `ifelse()`, `pmax()` and `pmin()`.
#' - Sums, means, products, extremes, medians and variances; those of rows, columns and groups; and
#'   running totals.
#' - Subscripts and assignments, joins, reshapes, `sweep()`, `scale()` and `outer()`.
#' - `apply()`, `tapply()` and `ave()`, on all slices at once where [with_gpu()] would do so, and
#'   otherwise one by one; `sapply()`, `vapply()`, `mapply()` and `Reduce()`.
#' - Products, with sparse data too; `solve()`, `chol()`, `chol2inv()`, `backsolve()`,
#'   `forwardsolve()`, `determinant()` and `det()`.
#' - Densities, by every continuous argument. Continuous distribution and quantile functions, by
#'   their first argument, location and scale. None takes `ncp`.
#'
#' The table in [gpuvec-functions] has the list. A package's function works if it needs
#' only operators, subscripts and generics.
#'
#' Any other call on a value that depends on the parameter is an error of class
#' `gpuvec_not_differentiable` that names the call, even inside `tryCatch()`. That includes
#' [as_host()], text and compiled code; `print()` and `cat()` are allowed. So is the later use of
#' such a value that the function has kept, as by `<<-`.
#'
#' To tell that from an error of its own, the function runs a second time, on plain numbers, if an
#' error arises in it or if its result does not depend on the parameter.
#'
#' @section Ties and kinks:
#' - Elements that tie in `max()`, `min()`, `pmax()` or `pmin()` share the derivative equally. In
#'   `cummax()` and `cummin()` the latest gets it. `sort()` and `median()` follow `order()`.
#' - `abs()` has the derivative 0 at 0.
#' - Comparisons, `round()`, `floor()`, `sign()`, `order()` and the like have the derivative 0
#'   everywhere. `if` and `ifelse()` have that of the branch that is taken.
#' - Zero times an infinite or undefined derivative is zero. So the other branch of an `ifelse()`
#'   adds nothing, even where it is `NaN`; and `sqrt(x)^2` has the derivative 0 at 0.
#' - `chol()` reads only the upper triangle, so the lower one has the derivative 0.
#' - If the function's value is `NA` or `NaN`, so is every derivative.
#'
#' @section Data that change in place:
#' Compiled code can change a vector without R's knowledge, and the upload is then stale. So a
#' function that names a data.table, or is given one, has its data uploaded at every call. After any
#' other such change, make the gradient anew.
#'
#' @param f A function that gives one number.
#' @param wrt The position or the name of the argument to differentiate by. That argument must be a
#'   numeric vector or array, or a list of them.
#' @return `gpu_gradient()`: a function with the arguments of `f`, whose result has the shape and
#'   the names of that argument, and is on the device only if the argument is.
#'
#'   `gpu_hessian()`: likewise, but it gives a matrix, whose rows and columns are in the order of
#'   `unlist()`.
#'
#'   `gpu_objective()`: a list of `fn`, `gr` and `he`, which give the value, the gradient and the
#'   Hessian by the first argument. If `fn` and `gr` are called in turn with the same arguments,
#'   they share one evaluation.
#'
#'   All of these functions can be saved.
#' @export
#' @examples
#' x <- model.matrix(~ wool + tension, warpbreaks)
#' misfit <- function(beta) -sum(dpois(warpbreaks$breaks, exp(x %*% beta), log = TRUE))
#' gpu_gradient(misfit)(c(3, 0, 0, 0))
#'
#' objective <- gpu_objective(misfit)
#' fit <- nlminb(c(3, 0, 0, 0), objective$fn, objective$gr, objective$he)
#' cbind(estimate = fit$par, error = sqrt(diag(solve(objective$he(fit$par)))))
#' coef(summary(glm(breaks ~ wool + tension, poisson, warpbreaks)))[, 1:2]
gpu_gradient <- function(f, wrt = 1) {
  if (missing(f)) abort_missing("f", sys.call())
  derivative_function(new_problem(f, wrt, sys.call()), "gradient")
}

#' @rdname gpu_gradient
#' @export
gpu_hessian <- function(f, wrt = 1) {
  if (missing(f)) abort_missing("f", sys.call())
  derivative_function(new_problem(f, wrt, sys.call()), "hessian")
}

#' @rdname gpu_gradient
#' @export
gpu_objective <- function(f) {
  if (missing(f)) abort_missing("f", sys.call())
  problem <- new_problem(f, 1, sys.call())
  problem$is_shared <- TRUE
  lapply(c(fn = "value", gr = "gradient", he = "hessian"), derivative_function, problem = problem)
}

# This is all that is saved. Masks, uploads and the last result are in its notes.
new_problem <- function(f, wrt, call) {
  if (!is.function(f)) abort_argument("f", f, "a function", call)
  f <- unmasked(f)
  formals <- formals(args(f))
  names <- names(formals)
  place <- if (is.character(wrt)) {
    match(wrt, names)
  } else if (is.numeric(wrt)) {
    match(wrt, seq_along(names))
  }
  if (length(place) != 1 || is.na(place)) {
    abort_argument("wrt", wrt, "the position or the name of an argument of `f`", call)
  }
  fields <- list(f = f, formals = formals, wrt = names[place], is_shared = FALSE, notes = NULL)
  list2env(fields, parent = emptyenv())
}

derivative_function <- function(problem, wanted) {
  home <- if (is.primitive(problem$f)) baseenv() else environment(problem$f)
  body <- as.call(list(lasting("differentiate"), wanted))
  scope <- list2env(list(.problem = problem), parent = home)
  as.function(c(problem$formals, body), scope)
}

# Saved gradients call this by name, so it must stay.
differentiate <- function(wanted) {
  frame <- parent.frame()
  problem <- get(".problem", frame)
  given <- given_values(problem, frame)
  notes <- cpp_notes(problem)
  last <- notes$last
  notes$last <- NULL
  # Each result is given once, so a second call at one point sees any change in the data.
  if (!is.null(last) && last$wanted == wanted && identical(last$given, given, num.eq = FALSE)) {
    return(last$result)
  }
  found <- derivatives_at(problem, notes, given, wanted == "hessian", sys.call(sys.parent()))
  other <- switch(wanted, value = "gradient", gradient = "value")
  if (problem$is_shared && !is.null(other) && is.null(the$tape)) {
    notes$last <- list(wanted = other, given = given, result = found[[other]])
  }
  found[[wanted]]
}

# The call's `values`, and the `place` of the parameter among them.
given_values <- function(problem, frame) {
  names <- names(problem$formals)
  wrt <- problem$wrt
  values <- given_arguments(names, frame)
  dots <- if (any(names == "...")) eval(quote(list(...)), frame)
  place <- if (wrt != "...") match(wrt, names(values)) else if (length(dots) > 0) length(values) + 1
  if (is.null(place) || is.na(place)) {
    if (cpp_gaps(as.list(problem$formals[wrt]))) abort_missing(wrt, sys.call(sys.parent(2)))
    values[wrt] <- list(frame[[wrt]])
    place <- length(values)
  }
  list(values = c(values, dots), place = place)
}

# A gradient within another shares its tape, and its result is traced for the outer one.
derivatives_at <- function(problem, notes, given, with_hessian, call) {
  if (is.null(notes$traced)) prepare_problem(problem$f, notes)
  is_inner <- !is.null(the$tape)
  if (!is_inner) {
    tape <- new_gradient_tape(notes$uploads, notes$home)
    on.exit({
      the$tape <- tape$steps <- tape$uploads <- NULL
      end_uploads(notes$uploads)
    })
    the$tape <- tape
  }
  parameter <- given$values[[given$place]]
  inputs <- map_leaves(parameter, function(leaf) new_leaf(leaf, problem$wrt, call))
  output <- traced_output(problem$f, notes$traced, given, inputs, call)
  leaves <- leaves_of(inputs)
  value <- as.double(cpp_as_host(value_of(output), call))
  finish <- function(x) if (is.na(value)) copied(value, length(x)) else x
  slopes <- sweep_back(output, 1, leaves, is_inner || with_hessian)
  list(
    value = if (is_inner) output else value,
    gradient = if (!with_hessian) like_parameter(slopes, parameter, finish),
    hessian = if (with_hessian) {
      slopes <- traced_unlist(c(list(numeric()), slopes), use.names = FALSE)
      columns <- lapply(seq_along(slopes), function(k) {
        seed <- (places_after(0, length(slopes)) == k) + 0
        traced_unlist(sweep_back(slopes, seed, leaves, is_inner))
      })
      like_hessian(finish(traced_unlist(c(list(numeric()), columns))), parameter)
    }
  )
}

prepare_problem <- function(f, notes) {
  notes$uploads <- new_uploads()
  notes$home <- topenv(environment(f))
  is_own <- typeof(f) == "closure" && is.null(name_with_derivative(f, NULL))
  notes$traced <- if (is_own) rebound(f, "gradient") else traced_meaning(f, NULL, emptyenv())
}

new_leaf <- function(x, argument, call) {
  value <- value_of(x)
  if (!is_numeric_array(value)) {
    abort_argument(argument, x, "numbers, or a list of them, to differentiate by", call)
  }
  .Call(`_gpuvec_cpp_record_step`, if (is.environment(x)) value else x + 0, list(x), NULL, TRUE)
}

traced_output <- function(f, tracing, given, inputs, call) {
  values <- given$values
  for (k in seq_along(values)[-given$place]) {
    values[k] <- list(trace_value(values[[k]], NULL, the$tape))
  }
  values[[given$place]] <- inputs
  output <- checked_trace(call_with(tracing, values), function() {
    call_with(gpu_function(f), lapply(given$values, map_leaves, value_of))
  })
  value <- value_of(output)
  if (!is_real(value) || length(value) != 1) {
    message <- sprintf("`f` must give one number, not %s.", describe_value(value))
    abort("bad_argument", message, call, list(argument = "f"))
  }
  output
}

on_side <- function(x, is_placed) {
  if (is_traced(x)) x else if (is_placed) as_operand(x, NULL) else as_host(x)
}

like_parameter <- function(slopes, parameter, finish) {
  k <- 0
  map_leaves(parameter, function(leaf) {
    k <<- k + 1
    slope <- finish(slopes[[k]])
    if (is.null(attributes(leaf)) && !is.object(slope)) {
      return(slope)
    }
    leaf <- value_of(leaf)
    slope <- on_side(in_shape(slope, shape_of(leaf)), is_gpu(leaf))
    if (is_gpu(slope)) in_precision_of(slope, leaf, NULL) else slope
  })
}

like_hessian <- function(values, parameter) {
  blank <- function(x) stats::setNames(logical(length(x)), names(x))
  labels <- names(unlist(map_leaves(parameter, blank)))
  order <- as.integer(round(sqrt(length(values))))
  values <- in_shape(values, new_shape(c(order, order), labels_if_any(labels, labels)))
  on_side((values + t(values)) / 2, any(vapply(leaves_of(parameter), is_gpu, NA)))
}
