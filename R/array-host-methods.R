# Methods that only forward to the host. A generic is here for one of three reasons:
# - it treats matrices or plain vectors apart, and the class would hide them;
# - its default would take a writable pointer, and so tie the array to the host;
# - its default would go through `[` many times.

# Their results stay on the host. Those that this version of R lacks are skipped.
generics_giving_plain_values <- list(
  base = c(
    "all.equal", "anyDuplicated", "as.character", "as.Date", "as.list", "as.POSIXct", "as.POSIXlt",
    "as.raw", "as.table", "cut", "is.unsorted", "isSymmetric", "split",
    "toString", "xtfrm"
  ),
  graphics = c("barplot", "boxplot"),
  grDevices = c("as.raster", "glyphJust"),
  stats = "proj",
  utils = c("edit", "relist")
)

plain_method <- function(generic, package) {
  qualified <- call("::", as.name(package), as.name(generic))
  function(...) call_on_host(qualified, arguments(...), sys.call())
}

register_method <- function(generic, method, package = "base", classes = "gpu_array") {
  home <- asNamespace(package)
  if (exists(generic, home, inherits = FALSE)) {
    for (class in classes) registerS3method(generic, class, method, home)
  }
}

register_host_methods <- function() {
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
