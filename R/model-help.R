#' Data frames, models and everyday statistics on the device
#'
#' Under [gpu_run()] and [gpu_script()], these calls run on the device when their data are long.
#' Under [with_gpu()] and [gpu_function()], they do when their data are there: see [as_gpu_frame()].
#' Each returns the object that R returns, with R's warnings and errors. A case that the device
#' lacks runs in R, and [gpu_profile()] says why.
#'
#' @section Data frames:
#' | Call | Cases that R runs |
#' |---|---|
#' | `d[rows, columns]`, `subset()`, `na.omit()`, `complete.cases()` | rows by name; tibbles |
#' | `transform()`, `with()`, `within()` | as for the code within them |
#' | `order()`, `unique()`, `duplicated()`, `table()` | list or matrix columns |
#' | `split()` | groups of under a hundredth of `gpuvec.min_length` rows |
#' | `aggregate()` | a function that [tapply()][gpuvec-functions] would not batch; `drop = FALSE` |
#' | `merge()` | row names as a key; `incomparables`; list and matrix columns; no matching rows |
#'
#' The rows, their order and their names are R's. Long row names are made when they are first read.
#' A join that neither the device nor the host could hold is an error of class
#' `gpuvec_out_of_memory`, which gives its size.
#'
#' Factors and dates work by their codes, in subscripts, comparisons, `%in%`, `is.na()`, `sort()`,
#' `unique()`, `factor()` and as keys. So do the range of dates, and adding days to them. Text stays
#' on the host, where each distinct value gets a code. R still sorts those values, and pastes the
#' distinct rows of a join on several keys, so many of them take time.
#'
#' @section Models:
#' `model.frame()`, `model.matrix()`, `lm()`, `lm.fit()`, `lm.wfit()`, `glm()` and `glm.fit()` take
#' all their arguments, and any family. `poly()`, `bs()` and `ns()` make their columns on the
#' device.
#'
#' Dependent columns get R's pivots and `NA` coefficients. R decides the rank itself if a column
#' keeps between half and twice the tolerance of its length. Beyond the rank, `fit$qr$qr` holds
#' rounding errors, which are not R's. Where columns are nearly dependent, the coefficients are
#' corrected once from exact products, and so are often nearer the truth than R's.
#'
#' The long parts of a fit stay on the device, as vectors with no class that any R code can read.
#' Under masks, `summary()`, `predict()`, `residuals()`, `fitted()`, `anova()`, `vcov()`,
#' `confint()` of an `lm`, `hatvalues()` and `AIC()` compute on them there. Other code, such as
#' `plot()` or a printed summary, fetches the parts that it reads. A saved fit opens without gpuvec.
#' A fit keeps about twice its model matrix in device memory, until it is removed or given to
#' [as_host()].
#'
#' For many small fits in a loop, see [gpuvec-loops].
#'
#' @section Clusters:
#' `hclust()` gives R's merges, ties and heights by all its methods. The distances stay on the
#' device, where it needs room for a second copy. `kmeans()` runs there with `algorithm = "Lloyd"`.
#' The default algorithm moves one point at a time, so R runs it.
#'
#' @section Everyday statistics:
#' | Call | Cases that R runs |
#' |---|---|
#' | `density()`, `hist()` | the bandwidths `"SJ"`, `"ucv"` and `"bcv"` |
#' | `ecdf()`, `approx()`, `approxfun()` | the calls of the function that they return |
#' | `filter()` | a recursion with several coefficients, or with missing values |
#' | `acf()` | partial correlations |
#' | `p.adjust()` | Hommel's loop |
#'
#' @name gpuvec-models
#' @examples
#' set.seed(1)
#' d <- data.frame(dose = runif(1e5), site = factor(sample(letters[1:4], 1e5, TRUE)))
#' d$cured <- rbinom(1e5, 1, plogis(2 * d$dose - 1))
#' gpu_run({
#'   fit <- glm(cured ~ dose + site, binomial, d)
#'   print(coef(summary(fit)))
#'   aggregate(cured ~ site, d[d$dose > 0.5, ], mean)
#' })
NULL
