#' Functions that run on the device
#'
#' The table at the end lists each of R's functions that gpuvec knows. [gpu_functions()] gives those
#' that have a device version as a data frame. [gpuvec-models] has more on data frames and models,
#' and [gpuvec-differences] on the agreement with R.
#'
#' @section Results:
#' Under [with_gpu()], a result is a `gpu_array`, with R's type and attributes. One number for a
#' whole array, as of `sd()` or `which.max()`, is plain. So are tables, and all of `prcomp()` but
#' the scores. A long factor keeps its own class, with its codes on the device.
#'
#' @section apply(), tapply() and ave():
#' They run a function on all slices at once if it is made only of the functions under "Slices" in
#' the table, variables, other such functions, and `if` and `for` that do not depend on the slice's
#' values.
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
#' @eval functions_section()
#'
#' @name gpuvec-functions
#' @examples
#' x <- as_gpu(state.x77)
#' with_gpu(tapply(x[, "Income"], state.region, median))
#' gpu_profile(with_gpu(apply(x, 2, fivenum)))$fallbacks
NULL

# roxygen2 reads the code without loading the package, so this reads the declarations.
functions_section <- function() {
  listed <- Filter(function(fields) "topic" %in% names(fields), the$declarations)
  names_in <- function(declarations) lapply(lapply(declarations, `[[`, "names"), eval, topenv())
  having <- function(...) unlist(names_in(Filter(function(x) any(c(...) %in% names(x)), listed)))
  has_batch <- function(name, code) {
    !is.null(code) &&
      (!is_head(code, "if") || length(code) > 3 || eval(code[[2]], list(name = name)))
  }
  codes <- rep(lapply(listed, `[[`, "batch"), lengths(names_in(listed)))
  topics <- rep(vapply(listed, `[[`, "", "topic"), lengths(names_in(listed)))
  columns <- list(
    Anywhere = having("alone", "method"), Doors = having("topic"),
    Slices = having("topic")[mapply(has_batch, having("topic"), codes)],
    Loops = setdiff(names(all_loop_rules()), known_only_functions),
    Gradients = setdiff(names(listed_derivatives()), not_derivatives())
  )
  names <- grep("^[[:alpha:]][[:alnum:]._]*$", unique(unlist(columns)), value = TRUE)
  names <- setdiff(names[order(tolower(names), names, method = "radix")], loop_syntax)
  cells <- cbind(
    paste0("`", names, "`"), c(topics, "")[match(names, columns$Doors, length(topics) + 1)],
    vapply(columns, function(column) ifelse(names %in% column, "yes", ""), names)
  )
  rows <- rbind(c("Function", "Kind", names(columns)), "---", cells)
  c(
    "@section The table:", "Arithmetic, comparisons and subscripts belong in every column.", "",
    "- **Anywhere**: R dispatches it on a [gpu_array], in any code.",
    "- **Doors**: it runs on the device under [gpu_run()], [with_gpu()] and [gpu_function()].",
    "- **Slices**: `apply()`, `tapply()` and `ave()` run it on all slices at once.",
    "- **Loops**: a [compiled loop][gpuvec-loops] may call it.",
    "- **Gradients**: it may take a parameter of [gpu_gradient()].", "",
    paste("|", apply(rows, 1, paste, collapse = " | "), "|")
  )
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
#'   - `loops`: whether it has a rule for compiled loops. [gpuvec-functions] lists more that do.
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
