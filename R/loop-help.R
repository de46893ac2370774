#' Loops that compile to one kernel
#'
#' A loop whose iterations are independent runs as one kernel, with a thread for each. Its code is
#' ordinary R, and keeps R's types, `NA`, errors and warnings. [gpu_replicate()] and [gpu_map()]
#' always compile. [gpu_run()], [gpu_script()], [with_gpu()] and [gpu_function()] compile these
#' where that pays:
#'
#' - `replicate()`, `sapply()`, `vapply()`, `lapply()`, `mapply()`, `Map()`, `apply()`, what
#'   `Vectorize()` makes, and purrr's `map_dbl()`, over vectors of numbers or text. They may also
#'   run over a list of plain vectors or data frames that are alike, as `split()` gives.
#' - A `for` loop in which each iteration writes its own elements (`out[i]`, `paths[, i]`,
#'   `results$p[i]`, `frame[i, ]`, `fits[[i]]`) or updates a total (`s <- s + x`, `n[k] <- n[k] +
#'   1`, `s <- c(s, x)`, `s <- max(s, x)`), and assigns any other variable before it reads it. Nests
#'   count, and an outer loop may be sequential. Every variable ends as R would leave it.
#'
#' Any other loop is R's own. [gpu_explain()] and [gpu_profile()] say why.
#'
#' @section What a body may hold:
#' - Logical, integer, double and complex values, in vectors and matrices, whose types and lengths
#'   may depend on the data. Text and factors can be compared, subscripted and sampled.
#' - Lists and data frames, with subscripts that are the same in every iteration; and rows of a data
#'   frame, as in `d[sample(n, replace = TRUE), ]`.
#' - Your own functions, with defaults, named arguments and dots, but no recursion.
#' - Outer variables, which it may read. It may not use `<<-`.
#' - `try()`, `tryCatch()` with no `finally`, and printing within a branch, as of progress. R runs
#'   each iteration that needs a handler or prints, so those should be few.
#'
#' An iteration's value is a vector, a matrix, a data frame that it makes, or a list of them. Its
#' names must be the same in all.
#'
#' @eval loop_functions_section()
#'
#' @section Models:
#' `lm()`, `aov()` and `glm()` take a formula, `data`, `weights`, `offset`, a logical `subset`, and
#' one of R's families and links other than `quasi()`. The formula may have factors, interactions,
#' `I()`, matrices and `.`. A factor must be picked from one that is made before the loop, or be
#' given its `levels`. Rows with missing values are left out, as `na.omit()` leaves them.
#'
#' A body may ask a fit for `coef()`, `vcov()`, `confint.default()`, `fitted()`, `predict()`,
#' `deviance()`, `AIC()` and `nobs()`, and an `lm` for `confint()`, `residuals()` and `sigma()` too.
#' Its `summary()` has `coefficients`, and `sigma`, `r.squared`, `adj.r.squared` and `fstatistic`,
#' or `dispersion`. `anova()` takes one `lm` or two. Its table, like the summary of an `aov`, has
#' columns by name and rows by number. R runs an iteration whose fit would warn, or has dependent
#' columns.
#'
#' @section Random numbers:
#' With `draws = "gpu"`, each iteration has a stream of its own, so any loop compiles. The numbers
#' depend on the seed, the code and the sizes alone. `runif()` has 32 bits there, as in R.
#'
#' With `"R"` they are R's, and so they are with `"mixed"`, unless one call draws
#' `gpuvec.min_length` or more. All iterations must then draw alike:
#'
#' | Each iteration draws | Its numbers come from |
#' |---|---|
#' | a fixed count of those that [gpu_run()] makes on the device, with any parameters | the device |
#' | only samples with replacement, from one number of members | the device |
#' | only samples with no weights, such as permutations | the host, beforehand, faster than R |
#' | from any samplers, with the same calls and shapes each time | R, beforehand, at R's speed |
#' | anything else, as a `while` loop that draws does | R, which runs the loop |
#'
#' @section Errors and warnings:
#' R itself runs an iteration that fails or warns, on the same draws. So the condition is R's own,
#' the iterations before it have had their effects, and none after it has. R also runs one that
#' meets a rare case, such as a matrix that is nearly singular. If more than 60 iterations, and one
#' in a hundred, need that, R runs the rest of the loop; `gpu_replicate()` and `gpu_map()` give an
#' error instead. Those two raise the warnings of the first 50 iterations that have any.
#' `suppressWarnings()` in the body spares all of this.
#'
#' An endless loop can be interrupted.
#'
#' @section When it pays:
#' A loop of 64 or more iterations is compiled once its runs would have taken R about 0.3 seconds,
#' or 0.6 if CUDA has not started. With `draws = "gpu"`, one that draws always is. Kernels are
#' cached on disk, and a new value of a variable needs no new kernel. A loop over vectors of
#' `gpuvec.min_length` elements is left to the device one call at a time.
#'
#' @section Limits:
#' | What | At most |
#' |---|---|
#' | iterations | 2^31 - 1 |
#' | elements of a vector that an iteration keeps | 2^20 |
#' | elements that it sorts | 32,768 |
#' | order of a matrix that it factorises | 64 |
#' | columns of a model | 32, and about 4 million over their square in rows |
#' | different texts in a vector | 1,000 |
#' | draws of one kind in an iteration, before they repeat | 2^32 |
#' | size, with all functions written out | 10,000 steps, and 223 vectors and outer numbers |
#'
#' One thread runs a whole iteration, so a loop needs thousands of them to fill a GPU. Last digits
#' can differ from R's: see [gpuvec-differences].
#'
#' @name gpuvec-loops
#' @examples
#' set.seed(1)
#' p <- numeric(2000)
#' gpu_run(draws = "gpu", for (i in seq_along(p)) {
#'   x <- rexp(20)
#'   p[i] <- t.test(x, mu = 1)$p.value
#' })
#' mean(p < 0.05)
NULL

loop_functions_section <- function() {
  c(
    "@section Functions:",
    "It may use R's operators, subscripts, `if`, `for`, `while` and `repeat`, and the functions",
    'under "Loops" in [gpuvec-functions], each with its usual arguments.', "",
    "- A test's result has `statistic`, `parameter`, `p.value`, `conf.int` and `estimate`, but",
    "  `wilcox.test()` has no interval. `prop.test()` takes one sample or two.",
    "- `t.test()`, `var.test()` and `wilcox.test()` may take the formula `response ~ group`.",
    "- The results of `table()`, `tapply()` and `scale()` have no names there.",
    "- `uniroot()` gives `root` and `f.root`.", "",
    "R works out a call whose arguments are the same in every iteration, once. It may have",
    "any arguments, and may also be one of:", "",
    paste0(toString(paste0("`", known_only_functions, "`")), ".")
  )
}

loop_syntax <- c("break", "for", "function", "if", "next", "repeat", "return", "while")
