# Methods that only forward to the host. A generic is here for one of three reasons:
# - it treats matrices or plain vectors apart, and the class would hide them;
# - its default would take a writable pointer, and so tie the array to the host;
# - its default would go through `[` many times.

# Their result goes back to the device.
generics_giving_arrays <- c(
  "[<-", "[[<-", "length<-", "aperm", "as.matrix", "c", "diff", "duplicated", "rep", "rep.int",
  "rep_len", "rev", "sort", "t", "unique"
)

# Their result stays on the host. Those that this version of R lacks are skipped.
generics_giving_plain_values <- list(
  base = c(
    "all.equal", "anyDuplicated", "as.character", "as.Date", "as.list", "as.POSIXct", "as.POSIXlt",
    "as.raw", "as.table", "cut", "determinant", "is.unsorted", "isSymmetric", "split", "summary",
    "toString", "xtfrm"
  ),
  graphics = c("barplot", "boxplot"),
  grDevices = c("as.raster", "glyphJust"),
  stats = c("median", "proj", "quantile"),
  utils = c("edit", "relist")
)

array_method <- function(generic) {
  force(generic)
  function(...) {
    values <- arguments(...)
    assigned <- if (endsWith(generic, "[<-")) length(values)
    data <- if (generic == "c") values else values[c(1, assigned)]
    through_host(generic, values, sys.call(), data)
  }
}

plain_method <- function(generic, package) {
  qualified <- call("::", as.name(package), as.name(generic))
  function(...) call_on_host(qualified, arguments(...), sys.call())
}

register_method <- function(generic, method, package = "base") {
  home <- asNamespace(package)
  if (exists(generic, home, inherits = FALSE)) registerS3method(generic, "gpu_array", method, home)
}

register_host_methods <- function() {
  for (generic in generics_giving_arrays) register_method(generic, array_method(generic))
  for (package in names(generics_giving_plain_values)) {
    for (generic in generics_giving_plain_values[[package]]) {
      register_method(generic, plain_method(generic, package), package)
    }
  }
  # From R 4.3: beside a factor or a date, ours is the method that can fetch the array.
  register_method("chooseOpsMethod", function(x, y, mx, my, cl, reverse) TRUE)
}

# The next methods look at their arguments' expressions, which forwarding would lose.

#' @export
as.data.frame.gpu_array <- function(x, row.names = NULL, optional = FALSE, ...,
                                    nm = deparse1(substitute(x))) {
  values <- pull(x, sys.call())
  if (is.null(dim(values))) {
    as.data.frame(values, row.names, optional, ..., nm = nm)
  } else {
    as.data.frame(values, row.names, optional, ...)
  }
}

#' @export
subset.gpu_array <- function(x, ...) {
  call <- sys.call()
  # `select` is evaluated in the caller of subset().
  forward <- function(x, ...) base::subset(x, ...)
  environment(forward) <- parent.frame()
  push(as_if_called(call, forward(pull(x, call), ...)), cpp_is_single(x), call)
}

# A vector that was passed as a bare name gives that name to its row or column.
binding_labels <- function(values, expressions, level) {
  labels <- if (is.null(names(values))) character(length(values)) else names(values)
  is_vector <- vapply(values, function(x) is.atomic(x) && length(dim(x)) != 2, NA)
  wanted <- level == 2 | (level == 1 & vapply(expressions, is.name, NA))
  for (k in which(!nzchar(labels) & is_vector & wanted)) labels[k] <- deparse1(expressions[[k]])
  labels
}

bind_on_host <- function(generic, values, expressions, level, call) {
  # R 4.2 passes neither `deparse.level` nor the call from the generic, two frames down.
  if (sys.nframe() > 2 && identical(sys.function(-2), get(generic, baseenv()))) {
    level <- sys.frame(-2)$deparse.level
    call <- sys.call(-2)
  }
  names(values) <- binding_labels(values, as.list(expressions)[-1], level)
  through_host(generic, c(values, deparse.level = 0), name_call(call, generic), values)
}

#' @export
cbind.gpu_array <- function(..., deparse.level = 1) {
  bind_on_host("cbind", list(...), substitute(list(...)), deparse.level, sys.call())
}

#' @export
rbind.gpu_array <- function(..., deparse.level = 1) {
  bind_on_host("rbind", list(...), substitute(list(...)), deparse.level, sys.call())
}
