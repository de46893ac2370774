#' Arrays on the device
#'
#' A `gpu_array` is a double, integer, logical or complex vector whose values live on the device.
#' It has the usual `length()`, `dim()`, `names()` and `dimnames()`, and never changes: `y <- x`
#' followed by `y[1] <- 0` leaves `x` as it was. Make one with [as_gpu()].
#'
#' @section What runs on the device:
#' - Every operator, with R's recycling, types, `NA` and warnings. Either operand may be a plain
#'   vector.
#' - The [Math][base::groupGeneric] and Complex groups, with `cumsum()` and its kin, and `diff()`.
#' - `is.na()`, `is.nan()`, `is.finite()`, `is.infinite()` and `anyNA()`.
#' - `as.double()`, `as.integer()`, `as.logical()`, `as.complex()`, `as.vector()` and `as.matrix()`.
#' - The Summary group, `mean()`, `median()`, `quantile()` and `summary()`. They return plain
#'   values.
#' - `[`, `[[`, `[<-`, `[[<-`, `length<-`, `head()` and `tail()`. `[[` returns a plain number.
#' - `c()`, `rep()`, `rev()`, `t()`, `aperm()`, `cbind()` and `rbind()`.
#' - `sort()`, `is.unsorted()`, `unique()`, `duplicated()`, `anyDuplicated()` and `subset()`; and
#'   [gpu_which_max()].
#' - `%*%`, `solve()`, and more [linear algebra][gpuvec-linear-algebra].
#'
#' R picks a method by the first argument, except for operators, `cbind()` and `rbind()`. So
#' `c(0, x)`, `max(0, x)` and `plain[x]` go through the host, except inside [with_gpu()]. That
#' also reaches `ifelse()`, `rowSums()` and [many more][gpuvec-functions].
#'
#' An operation checks its arguments and returns at once. The work is done when a value is needed,
#' as one kernel for the whole expression and the summary that ends it. Running totals, sorts and
#' most assignments are computed at once.
#'
#' @section Subscripts:
#' A subscript may be a `gpu_array`. Ranges, such as `2:n` and `-1`, take no memory, so
#' `x[-1] - x[-n]` is one kernel. A mask is counted at once, to give the result's length; but
#' `x[x < 0] <- 0` needs no count, and fuses. `x[m] <- f(x[m], y[m])` counts `m` once, and fuses
#' too.
#'
#' The first assignment to an array copies it, and later ones to a small part of it do not. So a
#' loop can fill a matrix column by column. Each step still costs tens of microseconds, so avoid
#' loops over single elements.
#'
#' Names stay on the host. To pick from an axis that has them, the subscript is fetched; `unname()`
#' avoids that.
#'
#' @section Everything else:
#' Any other function gives R's answer by way of the host. Such a *fallback* shows in
#' [gpu_profile()], and for a large array gives a note.
#'
#' A function that knows nothing of gpuvec, such as `var()` or `loess()`, reads the array as the
#' plain vector that it stands for. If its C code asks for write access, as most does, the host's
#' copy becomes the array's value, and is uploaded at each later use. `x <- as_gpu(x)` ends that,
#' and passing `as_host(x)` avoids it.
#'
#' @section Agreement with R:
#' | What | Agreement |
#' |---|---|
#' | `+ - * /`, `sqrt()`, comparisons, logic, integer arithmetic, `round()` | R's bits |
#' | `^` and the elementary functions | relative 1e-14; whole powers exact where representable |
#' | `gamma()` and its kin | relative 1e-12, or absolute near a root; none of R's range warnings |
#' | complex maths | 1e-14 of the modulus; a value far out on a branch cut, where R has `NaN` |
#' | `%%`, `sum()`, `mean()`, `prod()`, `cumsum()`, `cumprod()` | at least as accurate as R's |
#' | subscripts, shapes, `sort()`, `unique()`, `median()`, `quantile()` | R's bits |
#'
#' Where `NA` meets `NaN`, either may result, as in R. Where 0 ties with -0, `min()`, `max()` and
#' quantiles may give either. `sort(x, partial = k)` sorts all of `x`. An element that nothing
#' reads, such as the second in `sqrt(x)[1]`, is not computed and gives no warning. A repeat on one
#' device gives the same bits.
#'
#' @section Saving:
#' `saveRDS()`, `save()` and `serialize()` write the values and the precision, so arrays can be
#' saved and sent to workers, and open where gpuvec is not installed. An array that is read back
#' has its values on the host; `as_gpu()` puts them on the device to stay.
#'
#' @section Limits:
#' - `as.double()` and its kin drop the class, as other code expects, and leave the values on the
#'   device. `as_gpu()` restores the class at no cost.
#' - Outside [with_gpu()], `identical()`, `all.equal(plain, x)`, `inherits()` and `is.vector()` see
#'   the class. There, functions that insist on `is.vector()`, such as `embed()`, need `as_host(x)`.
#' - dplyr, vctrs and ggplot2 take a resident column for its values, which they fetch. Where one of
#'   their functions refuses any class, as `if_else()` may for its condition, use `as_host()`.
#' - An expression of more than about 190 operations is stored part-way, so it must fit in memory.
#' - On R 4.2, an operator between a `gpu_array` and a factor, date, time difference, time series or
#'   data frame warns of incompatible methods. Use `as_host()` first. Later R needs nothing.
#' - A process that was forked after CUDA started, as by `mclapply()`, cannot use the GPU. Use a
#'   socket cluster, or mirai.
#'
#' @param x,object A `gpu_array`.
#' @param max The most elements to show. Only those are computed and fetched.
#' @param ... Passed to the method for plain vectors.
#' @return `print()` returns `x` invisibly.
#' @name gpu_array
#' @examples
#' x <- as_gpu(matrix(1:6, 2))
#' x / 2 + c(10, 20)
#' mean(x > 2)
#' x[x > 4] <- NA
#' median(x, na.rm = TRUE)
#'
#' # Ten billion elements, of which only those shown are computed.
#' print(gpu_seq(1, 1e10)^2, max = 5)
NULL
