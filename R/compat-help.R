#' Where gpuvec differs from R
#'
#' gpuvec follows R's rules for types, `NA`, recycling, names and errors. This page lists the
#' exceptions. Under [gpu_run()] and [gpu_script()] only the first three sections apply. The others
#' concern arrays that you place yourself.
#'
#' @section Last digits:
#' Compare results with [all.equal()]. A repeat on one device gives the same bits.
#'
#' | What | Agreement with R |
#' |---|---|
#' | `+ - * /`, `sqrt()`, comparisons, logic, integer arithmetic, `round()` | R's bits |
#' | subscripts, shapes, `sort()`, `unique()`, `median()`, `quantile()` | R's bits |
#' | `%%`, `sum()`, `mean()`, `prod()`, `cumsum()`, `cumprod()` | at least as accurate as R's |
#' | `^` and the elementary functions | relative 1e-14; whole powers exact where representable |
#' | `gamma()`, `lgamma()`, `digamma()` | relative 1e-12, absolute near a root; no range warnings |
#' | complex maths | 1e-14 of the modulus; a value far out on a branch cut, where R has `NaN` |
#' | distributions | relative 1e-12 in both tails, for shapes and sizes up to about 1,000 |
#'
#' - For larger shapes, one rounding of the argument can move a distribution by more. Where R 4.2
#'   loses digits, as in `pbeta(log.p = TRUE)` below -700, in small values of `qf()` and in the far
#'   tails of `qgamma()`, gpuvec is nearer the truth.
#' - A branch that the last digits decide can differ too, and a fit or a search can magnify them.
#' - Where `NA` meets `NaN`, either may result, as in R. Where 0 ties with -0, `min()`, `max()` and
#'   quantiles may give either.
#' - A sum over a row, a column or a group, and a sum or a product in a compiled loop, is infinite
#'   as soon as a partial one overflows. So it is in R on machines that have no long double.
#' - Eigenvectors and singular vectors may have other signs. `svd()` and `prcomp()` give R's signs
#'   for up to 256 independent columns.
#' - A decomposition holds other rounding errors beyond its rank. In a balanced design those can
#'   decide the signs of a fit's `effects` and `qr`.
#'
#' @section Late warnings:
#' An operation on the device is done when its value is needed. So a warning about values, such as
#' "NaNs produced", can come later than in R. It comes once, with R's text, and names the call that
#' caused it. A handler *listens* if `tryCatch()`, `withCallingHandlers()`, `suppressWarnings()` or
#' `options(warn = 2)` would take a warning. knitr and testthat always listen.
#'
#' | The code runs | While a handler listens | Otherwise |
#' |---|---|---|
#' | under `gpu_run()` or `gpu_script()` | at once, as in R | by the end of the statement |
#' | under [with_gpu()] or [gpu_function()] | at once, as in R | when R next waits for the device |
#' | on its own | when the value is computed | when R next waits for the device |
#'
#' - To warn at once, an operation such as `log()` is computed at once, and so does not fuse with
#'   what follows.
#' - On its own, `suppressWarnings(sqrt(x))` silences nothing. Write
#'   `suppressWarnings(gpu_eval(sqrt(x)))`.
#' - An element of your own array that nothing reads, such as the second in `sqrt(x)[1]`, is not
#'   computed and gives no warning.
#' - If a function that knows nothing of gpuvec causes the computing, the warning comes at the next
#'   call of gpuvec.
#' - Where nothing listens, `ifelse()` on a resident test computes a branch of plain maths even if
#'   no element takes it, and so may give that branch's warning.
#'
#' @section What code can observe of the masks:
#' - `sys.calls()` and `traceback()` show more frames. A package's code can find a mask on the
#'   search path, or as the parent of the running frame.
#' - Under `gpu_run()`, R's just-in-time compiler is off while the masks are on. Within a statement,
#'   one of R's functions that is taken as a value may be a wrapper that behaves as it does. An
#'   error that has no call of its own may name another part of the expression than R would.
#' - `gpu_script()` runs in this R, with its variables, options and packages, and leaves its own
#'   there. It refuses `globalCallingHandlers()`, and runs no task callbacks. gpuvec's notes go to
#'   the standard error stream.
#' - Under `with_gpu()` and `gpu_function()`, a function that the code makes, or passes to a
#'   package, has a mask for its environment. If it is one of R's or an S3 generic, its body has a
#'   test of the class too.
#' - Under those two, `seq()` evaluates its arguments in the order in which they were written. A
#'   condition from an argument or a coercion names the masked function that was given it.
#'
#' @section Random numbers:
#' [gpu_runif()] and the other [samplers][gpuvec-random] follow [set.seed()], but give other numbers
#' than R's. `with_gpu()` and `gpu_function()` use them for long draws, and for the ties of
#' `max.col()`, unless `draws = "R"`. `gpu_run()` keeps R's own numbers unless you ask otherwise.
#'
#' @section The class:
#' - `class()` and `attributes()` show `"gpu_array"`. Outside `with_gpu()` and `gpu_function()`,
#'   `identical()`, `all.equal(plain, x)`, `inherits()` and `is.vector()` see it too.
#' - Use [as_host()] for an S4 slot or your own S4 generic, and for a package that insists on a
#'   plain vector, as dplyr's `if_else()` and data.table's `fifelse()` may.
#' - `as.double()`, `as.integer()` and the other coercions drop the class, as other code expects,
#'   and leave the values on the device. [as_gpu()] restores it at no cost.
#' - Outside the masks on R 4.2, an operator between an array and a factor, date, time difference,
#'   time series or data frame warns of incompatible methods. Use `as_host()` first.
#'
#' @section Single functions:
#' - If the branches of `ifelse()` on a resident test have one type, or one is `NA`, the result may
#'   have that type where R's would be logical because all of it is `NA`.
#' - `sort(x, partial = k)` sorts all of `x`.
#' - The warning for a count that is not whole does not give the number.
#'
#' @section How this is tested:
#' `tools/compare-examples.R`, in gpuvec's sources, runs the examples of base, stats and MASS, and
#' the scripts of MASS's book, under `gpu_run()` with `gpuvec.min_length = 1`. It compares each
#' statement's value, output, warnings and seed with plain R's, to a relative 1e-6, both with a
#' handler for warnings and with none. It names the cause for each page that differs.
#'
#' @name gpuvec-differences
#' @examples
#' cancelling <- c(1e100, 1, -1e100)
#' c(R = sum(cancelling), gpuvec = sum(as_gpu(cancelling)))
#'
#' x <- as_gpu(c(4, -1, 9))
#' roots <- sqrt(x)
#' roots[1]
#' suppressWarnings(gpu_eval(roots))
#' with_gpu(tryCatch(sqrt(x), warning = function(w) "refused"))
#'
#' c(is.vector(x), with_gpu(is.vector(x)))
NULL
