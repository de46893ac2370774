# Small helpers that several layers share.

are_all_same <- function(values) {
  length(unique(values)) == 1
}

# The object with this name in the first of the `packages` that has one, or NULL.
found_in_packages <- function(name, packages, mode = "any") {
  for (package in packages) {
    found <- get0(name, asNamespace(package), mode = mode, inherits = FALSE)
    if (!is.null(found)) break
  }
  found
}
