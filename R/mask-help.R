#' Functions that run on the device in plain R code
#'
#' These have device versions inside [with_gpu()] and [gpu_function()]. Operators, maths, summaries
#' and the rest of [gpu_array]'s methods need neither.
#'
#' @eval functions_section()
#'
#' @section Results:
#' A result is a `gpu_array`, with R's type and attributes. One number for a whole array, as of
#' `sd()` or `which.max()`, is plain. So are tables, factors, and all of `prcomp()` but the scores.
#'
#' The distributions are within a relative 1e-12 of R's, in both tails and as logarithms, for shapes
#' and sizes up to about 1,000. Beyond that, one rounding of the argument can move them by more.
#' Where R 4.2 loses digits, as in `pbeta(log.p = TRUE)` below -700, they are nearer the truth than
#' R is.
#'
#' @section Differences from R:
#' - `ifelse()` on a resident test evaluates both branches. If they have one type, or one is `NA`,
#'   the result has that type even where R's would be logical because all of it is `NA`.
#' - A sum over a row, a column or a group is infinite as soon as a partial sum overflows.
#' - `max.col()` draws among ties with gpuvec's generator.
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
#' Any other function gets one download, and R's own `apply()`. The exception is a function that
#' reads a second long array, with slices that are long or few. R calls that for each slice, and the
#' arrays stay on the device.
#'
#' @section Cases that go through the host:
#' - A distribution with `ncp`.
#' - `cor()` and `cov()` by Kendall's method, or by Spearman's on pairwise complete matrices.
#' - `dist()` by the Canberra or the binary method.
#' - Text, lists and, for ordering and matching, complex numbers.
#' - `table()` with options, and `match()` with `incomparables`.
#' - An assignment of resident values into a short plain vector, which stays plain.
#'
#' @name gpuvec-functions
#' @examples
#' x <- as_gpu(state.x77)
#' with_gpu(tapply(x[, "Income"], state.region, median))
#' gpu_profile(with_gpu(apply(x, 2, fivenum)))$fallbacks
NULL

functions_section <- function() {
  topics <- masked_versions()
  lists <- vapply(topics, function(entries) {
    names <- setdiff(names(entries), names(product_turns))
    paste0("`", names[order(tolower(names), method = "radix")], "`", collapse = ", ")
  }, "")
  c("@section Functions:", sprintf("- **%s**: %s.", names(topics), lists))
}
