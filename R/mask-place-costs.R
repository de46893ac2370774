# When a call under gpu_run() is worth the device. Each function has a *rule*:
#
# - `kind`, which src/bridge/mask/placed_call.cpp reads, says which calls are tried.
# - `cost` is about what R takes for each element, in nanoseconds. It decides when CUDA starts.
# - `frames` says that R takes a numeric data frame for a matrix.
#
#   operands     an argument is long. "operator" and "maths" are the same, and run no R code
#   groups       the same, and a factor counts
#   quick        R is as quick as an upload, so a long argument is on the device, or is met again
#   follows      a long argument is on the device already
#   picks        the subscripts select many elements, or R would have to download the array for a
#                few. "assigns" is the same
#   makes        the result is long, which the version works out
#   pairs        the result or the work can be long where the arguments are not
#   lists        a list has long elements on the device
#   lends        a list has long elements, so the function to call on them gets its wrapper
#   joins        none: R's own code runs, and gathers its results by wrappers
#   code         none: R/mask-code.R decides whether R's own code runs on the device
#   objects      none, but for data frames, factors and dates: see R/frame-objects.R
#   classed      none: the function is masked for the sake of the user's own arrays

kinds_by_topic <- c(
  "Totals and joins" = "quick", Distributions = "operands", "Element by element" = "operands",
  Groups = "groups", "Joining results" = "joins", "Linear algebra" = "operands",
  Models = "operands",
  "Making arrays" = "follows", "Operators and maths" = "maths", "Order and search" = "operands",
  "Rows and columns" = "operands", Statistics = "operands", "Types and shapes" = "follows"
)

kinds_by_name <- list(
  operands = c("cummax", "cummin", "cumprod", "cumsum"),
  groups = "order",
  quick = c(
    "anyNA", "aperm", "as.integer", "cbind", "mean", "rbind", "rev", "t", "which", "which.max",
    "which.min"
  ),
  follows = c("append", "c", "replace"),
  picks = "[", assigns = "[<-",
  pairs = c("%*%", "%o%", "%x%", "crossprod", "dist", "kronecker", "outer", "tcrossprod"),
  lists = "unlist", lends = c("do.call", "lapply", "Reduce", "sapply"),
  joins = c("Map", "map_dbl"), classed = c("identical", "inherits", "is", "is.vector", "vapply")
)

# R's own code does these without reading a handle, or calls the user's function itself.
never_placed <- c(
  "[[", "[[<-", "dim<-", "dimnames<-", "length<-", "names<-", "seq_along"
)

costs_by_topic <- c(
  Distributions = 40, "Element by element" = 10, Groups = 40, "Linear algebra" = 20,
  "Operators and maths" = 4, "Order and search" = 20, Statistics = 5
)

take_frames <- c(
  "apply", "as.matrix", "colMeans", "colSums", "complete.cases", "cor", "cov", "dist", "max.col",
  "prcomp", "rowMeans", "rowSums", "scale", "svd", "t", "var"
)

placed_names <- function() {
  if (is.null(the$placed_names)) {
    has_topic <- unlist(eapply(records, function(record) !is.null(record$topic)))
    # A method such as confint.default() may be called by its own name.
    methods <- intersect(unlist(the$lent_methods), getNamespaceExports("stats"))
    the$placed_names <- setdiff(
      union(names(which(has_topic)), c(kinds_by_name$lends, "Map", methods)), never_placed
    )
  }
  the$placed_names
}

placing_kind <- function(record) {
  named <- Filter(function(names) record$name %in% names, kinds_by_name)
  if (length(named) > 0) {
    names(named)
  } else if (!record$alone && is.null(record$version) && !isTRUE(record$joins)) {
    if (takes_objects(record$name)) "objects" else "code"
  } else if (record$name %in% c(binary_operators, "!")) {
    "operator"
  } else if (record$otherwise == "placing") {
    "makes"
  } else {
    kinds_by_topic[[record$topic]]
  }
}

# src/bridge/mask/placed_call.h reads the fields up to `methods` by their places.
placing_rule <- function(record) {
  if (is.null(record$rule)) {
    name <- record$name
    kind <- placing_kind(record)
    f <- r_function(name)
    cost <- c(costs_by_topic[c(record$topic, "")[1]], 20 * record$draws, 100 * (name == "apply"))
    version <- record$placed
    if (name %in% c("cbind", "rbind", "table")) version <- labelling_version(c(version, f)[[1]])
    is_generic <- !is.primitive(f) && "UseMethod" %in% all.names(body(f))
    record$rule <- list(
      kind = kind, cost = max(cost, 2, na.rm = TRUE),
      classed = !is.null(record$version) && record$when != "mixed" && kind != "lends",
      frames = name %in% take_frames, version = version, dispatches = if (is.null(version)) f,
      # R warns once for an element-wise call, as the device does. Of others, only R knows.
      warns_alike = startsWith(name, "as.") || isTRUE(record$topic %in% elementwise_topics),
      methods = if (is_generic) lapply(paste(name, implicit_classes, sep = "."), as.name),
      is_coercion = startsWith(name, "as."), data = inspected_arguments(record, kind)
    )
  }
  record$rule
}

implicit_classes <- c(number_types, "array", "data.frame", "default", "matrix", "numeric")

# A generic's other arguments are for its method to evaluate.
inspected_arguments <- function(record, kind) {
  f <- r_function(record$name)
  if (kind == "lends") {
    c("args", "X", "x")
  } else if (kind == "objects") {
    setdiff(names(formals(f)), "...")
  } else if (is.null(record$version) && !is.primitive(f) && !"..." %in% names(formals(f))[1]) {
    names(formals(f))[1]
  }
}
