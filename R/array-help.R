#' Arrays on the device
#'
#' A `gpu_array` is a double, integer, logical or complex vector whose values live on the device.
#' It has the usual `length()`, `dim()`, `names()` and `dimnames()`, and never changes: `y <- x`
#' followed by `y[1] <- 0` leaves `x` as it was. Make one with [as_gpu()].
#' [gpuvec-differences] says where it differs from a plain vector.
#'
#' @section What runs on the device:
#' Every operator does, with R's recycling, types, `NA` and warnings, and either operand may be a
#' plain vector. So do maths, summaries, subscripts, joins, sorts and
#' [linear algebra][gpuvec-linear-algebra]: see the column "Anywhere" in [gpuvec-functions].
#' Summaries and `[[` return plain values.
#'
#' R picks a method by the first argument, except for operators, `cbind()` and `rbind()`. So
#' `c(0, x)`, `max(0, x)` and `plain[x]` go through the host, except inside [with_gpu()]. That
#' also reaches `ifelse()`, `rowSums()` and many more.
#'
#' An operation checks its arguments and returns at once. The work is done when a value is needed,
#' as one kernel for the whole expression and the summary that ends it. Running totals, sorts and
#' most assignments are computed at once. An expression of more than about 190 operations is stored
#' part-way, and so must fit in memory.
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
#' @section Saving:
#' `saveRDS()`, `save()` and `serialize()` write the values and the precision, so arrays can be
#' saved and sent to workers, and open where gpuvec is not installed. An array that is read back
#' has its values on the host; `as_gpu()` puts them on the device to stay.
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
