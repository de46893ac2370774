#' Functions that run on the device in plain R code
#'
#' These have device versions inside [with_gpu()], [gpu_function()] and [gpu_run()]. Operators,
#' maths, summaries and the rest of [gpu_array]'s methods need none of those. [gpu_functions()]
#' lists both kinds. [gpuvec-models] has more on data frames, models and everyday statistics.
#'
#' @eval functions_section()
#'
#' @section Results:
#' A result is a `gpu_array`, with R's type and attributes. One number for a whole array, as of
#' `sd()` or `which.max()`, is plain. So are tables, and all of `prcomp()` but the scores. A long
#' factor keeps its own class, with its codes on the device.
#'
#' The distributions are within a relative 1e-12 of R's, in both tails and as logarithms, for shapes
#' and sizes up to about 1,000. Beyond that, one rounding of the argument can move them by more.
#' Where R 4.2 loses digits, as in `pbeta(log.p = TRUE)` below -700, in small values of `qf()` and
#' in the far tails of `qgamma()`, they are nearer the truth than R is.
#'
#' @section Differences from R:
#' [gpu_run()] has a shorter list of its own.
#'
#' - If the branches of `ifelse()` on a resident test have one type, or one is `NA`, the result may
#'   have that type where R's would be logical because all of it is `NA`.
#' - Where nothing listens for warnings, `ifelse()` on a resident test computes a branch of plain
#'   maths even if no element takes it, and so may give that branch's warning.
#' - A sum of doubles over a row, a column or a group is infinite as soon as a partial sum
#'   overflows, as in R on machines that have no long double.
#' - `max.col()` draws among ties with gpuvec's generator, unless `draws = "R"`.
#' - The signs of `prcomp()`'s components may differ.
#' - The warnings for a count that is not whole do not give the number.
#'
#' @section apply(), tapply() and ave():
#' They run a function on all slices at once if it is made only of:
#'
#' - arithmetic, comparisons, the usual maths, `ifelse`, `pmax`, `pmin` and the distributions;
#' - `sum`, `prod`, `mean`, `weighted.mean`, `min`, `max`, `range`, `any`, `all`, `anyNA`, `length`,
#'   `var`, `sd`, `cov`, `cor`, `median`, `quantile`, `which.min` and `which.max`;
#' - `sort`, `order`, `rank`, `rev`, `diff`, `head`, `tail`, `c`, the running totals, subscripts,
#'   and `v[mask] <- value`;
#' - variables, other such functions, and `if` and `for` that do not depend on the slice's values.
#'
#' `apply()` may compile any other function: see [gpuvec-loops]. Otherwise it gets one download, and
#' R's own `apply()`. The exception is a function that reads a second long array, with slices that
#' are long or few. R calls that for each slice, and the arrays stay on the device.
#'
#' @section Cases that go through the host:
#' [gpu_profile()] gives the reason for each. The common ones are:
#'
#' - A distribution with `ncp`.
#' - `cor()` and `cov()` by Kendall's method, or by Spearman's on pairwise complete matrices.
#' - `dist()` by the Canberra or the binary method.
#' - Text, lists and, for ordering and matching, complex numbers.
#' - `table()` with `exclude` or `dnn`, and `match()` with `incomparables`.
#' - An assignment of resident values into a short plain vector, which stays plain.
#'
#' @name gpuvec-functions
#' @examples
#' x <- as_gpu(state.x77)
#' with_gpu(tapply(x[, "Income"], state.region, median))
#' gpu_profile(with_gpu(apply(x, 2, fivenum)))$fallbacks
NULL

# roxygen2 reads the code without loading the package, so this reads the declarations.
functions_section <- function() {
  is_listed <- function(fields) {
    has <- function(...) any(c(...) %in% names(fields))
    has("topic") && (has("version", "joins") || !has("alone", "method"))
  }
  listed <- Filter(is_listed, the$declarations)
  by_topic <- split(lapply(listed, `[[`, "names"), vapply(listed, `[[`, "", "topic"))
  lists <- vapply(by_topic[sort(names(by_topic), method = "radix")], function(code) {
    names <- unlist(lapply(code, eval, topenv()))
    names <- setdiff(names, c(names(product_turns), binary_operators))
    toString(paste0("`", names[order(tolower(names), method = "radix")], "`"))
  }, "")
  lists <- lists[lists != "``"]
  c("@section Functions:", sprintf("- **%s**: %s.", names(lists), lists))
}

#' List the functions that run on the device
#'
#' @return A data frame with a row for each of R's functions that has a device version:
#'
#'   - `name` and `package`.
#'   - `alone`: whether it runs on the device in any code, because R dispatches it on a
#'     [gpu_array].
#'   - `masks`: whether it does inside [with_gpu()], [gpu_function()] and [gpu_run()].
#'   - `batches`: whether `apply()`, `tapply()` and `ave()` have a rule that runs it on all slices
#'     at once.
#'   - `loops`: whether it has a rule for compiled loops. [gpuvec-loops] lists more that do.
#'   - `gradients`: whether it has a derivative, for [gpu_gradient()].
#' @seealso [gpuvec-functions], for the cases that each takes.
#' @export
#' @examples
#' functions <- gpu_functions()
#' functions[functions$name %in% c("sum", "pnorm", "svd"), ]
gpu_functions <- function() {
  listed <- Filter(function(record) !is.null(record$topic), as.list(records))
  listed <- unname(listed[order(tolower(names(listed)), names(listed), method = "radix")])
  column <- function(field, type) vapply(listed, `[[`, type, field)
  has <- function(field) vapply(listed, function(record) !is.null(record[[field]]), NA)
  data.frame(
    name = column("name", ""), package = column("package", ""), alone = column("alone", NA),
    masks = column("alone", NA) | column("name", "") %in% the$masked, batches = has("batch"),
    loops = has("loop"), gradients = has("derivative")
  )
}
