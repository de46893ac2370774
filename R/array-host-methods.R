# Methods that only forward to the host. A generic is here for one of three reasons:
# - it treats matrices or plain vectors apart, and the class would hide them;
# - its default would take a writable pointer, and so tie the array to the host;
# - its default would go through `[` many times.

# Their results stay on the host. Those that this version of R lacks are skipped. `all.equal()`,
# `cut()` and `split()` have such a method too, declared with their versions.
declare(
  c(
    "as.character", "as.Date", "as.list", "as.POSIXct", "as.POSIXlt", "as.raw", "as.table",
    "isSymmetric", "toString", "xtfrm"
  ),
  host_method = TRUE
)
declare(c("barplot", "boxplot"), "graphics", host_method = TRUE)
declare(c("as.raster", "glyphJust"), "grDevices", host_method = TRUE)
declare(c("free1way", "proj"), "stats", host_method = TRUE)
declare(c("bitstring", "edit", "relist"), "utils", host_method = TRUE)

# This looks at its argument's expression, which forwarding would lose.
#' @export
as.data.frame.gpu_array <- function(x, row.names = NULL, optional = FALSE, ...,
                                    nm = deparse1(substitute(x))) {
  # Within transform(), a new column stays with the others.
  if (!is.null(the$code) && is.null(dim(x))) {
    return(as.data.frame.vector(x, row.names, optional, ..., nm = nm))
  }
  values <- pull(x, sys.call())
  if (is.null(dim(values))) {
    as.data.frame(values, row.names, optional, ..., nm = nm)
  } else {
    as.data.frame(values, row.names, optional, ...)
  }
}
