# Living beside the Matrix package, which is only suggested.

require_matrix_package <- function(.ctx) {
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    abort("unsupported", "A sparse matrix on the host needs the Matrix package.", .ctx)
  }
}

# A sparse Matrix goes to the device, and a dense one becomes plain. Anything else is unchanged.
from_matrix_package <- function(x, .ctx, precision = NULL) {
  if (!inherits(x, "Matrix")) {
    return(x)
  }
  require_matrix_package(.ctx)
  if (!inherits(x, "sparseMatrix")) {
    return(as.matrix(x))
  }
  for (class in c("CsparseMatrix", "generalMatrix", "dMatrix")) {
    x <- as_if_called(.ctx, methods::as(x, class))
  }
  data <- cpp_new_sparse(
    x@Dim, cpp_as_gpu(x@p, NULL, .ctx), cpp_as_gpu(x@i, NULL, .ctx),
    cpp_as_gpu(x@x, precision, .ctx), .ctx
  )
  new_sparse(data, x@Dim, x@Dimnames)
}

to_matrix_package <- function(x, .ctx) {
  require_matrix_package(.ctx)
  record <- cpp_sparse_record(x$data, .ctx)
  result <- as_if_called(.ctx, methods::new(
    methods::getClass("dgCMatrix", where = asNamespace("Matrix")),
    Dim = record$dim, p = cpp_as_host(record$starts, .ctx), i = cpp_as_host(record$indices, .ctx),
    x = cpp_as_host(record$values, .ctx)
  ))
  if (x$transposed) result <- Matrix::t(result)
  if (!is.null(dimnames(x))) dimnames(result) <- dimnames(x)
  result
}

# Matrix's own functions, such as sparseMatrix(), check classes. Its generics for R's are left out.
declare_matrix_functions <- function(...) {
  of_r <- lapply(c("base", "graphics", "methods", "stats", "utils"), getNamespaceExports)
  names <- setdiff(getNamespaceExports("Matrix"), c(unlist(of_r), names(records)))
  names <- names[!startsWith(names, ".__") & !endsWith(names, "<-")]
  add_records(bquote(
    declare(names = .(names), "Matrix", version = on_plain_values, when = "within")
  ))
}

# S4 dispatch comes first, and Matrix's catch-all methods would refuse an array or recurse.

own_classes <- c("gpu_array", "gpu_sparse")

register_matrix_methods <- function(...) {
  where <- new.env(parent = asNamespace("Matrix"))
  methods::setPackageName("gpuvec", where)
  containers <- c("Matrix", "sparseVector")
  for (class in own_classes) methods::setOldClass(class, where = where)
  for (name in c("Arith", "Compare", "Logic")) {
    body <- quote(beside_matrix(.Generic, x, y, sys.call()))
    set_methods(name, body, pairs_with(containers), where)
  }
  # Once Matrix is attached, its generics stand in front of gpuvec's.
  for (name in names(product_turns)) {
    is_shadowed <- name %in% setdiff(undispatched_products(), "%*%")
    others <- c("Matrix", if (is_shadowed) c(own_classes, "ANY"))
    set_methods(name, quote(product_of(name, x, y, sys.call())), pairs_with(others), where)
  }
  for (name in c("rowSums", "colSums", "rowMeans", "colMeans")) {
    body <- quote(wrapper_for(name)(x, na.rm, dims, ...))
    set_methods(name, body, list("gpu_sparse"), where)
  }
  set_methods("diag", quote(wrapper_for(name)(x, names = names)), list("gpu_sparse"), where)
  register_matrix_solvers(where)
  for (class in containers) register_matrix_subscripts(class, where)
}

# In `body`, x and y stand for the generic's first two arguments, and `name` for its name.
set_methods <- function(name, body, signatures, where) {
  generic <- methods::getGeneric(name, where = where)
  operands <- lapply(generic@signature[seq_along(signatures[[1]])], as.name)
  code <- do.call(substitute, list(body, c(x = operands[[1]], y = operands[2], name = name)))
  method <- as.function(c(formals(generic), code), topenv())
  for (signature in signatures) methods::setMethod(generic, signature, method, where)
}

pairs_with <- function(others) {
  grid <- expand.grid(own_classes, others, stringsAsFactors = FALSE)
  unique(unname(c(Map(c, grid[[1]], grid[[2]]), Map(c, grid[[2]], grid[[1]]))))
}

register_matrix_solvers <- function(where) {
  signatures <- c(pairs_with("Matrix"), list(c("MatrixFactorization", "gpu_array")))
  set_methods("solve", quote(wrapper_for(name)(x, y, ...)), signatures, where)
  for (name in c("qr.coef", "qr.fitted", "qr.qty", "qr.qy", "qr.resid")) {
    body <- quote(wrapper_for(name)(x, y))
    set_methods(name, body, list(c("sparseQR", "gpu_array")), where)
  }
}

# The number of arguments tells x[i] from x[i, ], so the gaps are passed on.
register_matrix_subscripts <- function(class, where) {
  take <- function(x, i, j, ..., drop = TRUE) {
    values <- utils::head(arguments(x, i, j), nargs() - !missing(drop))
    call_on_host("[", c(values, list(...), if (!missing(drop)) list(drop = drop)), sys.call())
  }
  put <- function(x, i, j, ..., value) {
    values <- utils::head(arguments(x, i, j), nargs() - 1)
    call_on_host("[<-", c(values, list(..., value = value)), sys.call())
  }
  either <- c("ANY", "gpu_array")
  choices <- as.matrix(expand.grid(i = either, j = either, value = either))
  for (k in which(rowSums(choices == "gpu_array") > 0)) {
    signature <- unname(c(class, choices[k, ]))
    if (choices[k, "value"] == "ANY") methods::setMethod("[", signature, take, where)
    methods::setMethod("[<-", signature, put, where)
  }
}

beside_matrix <- function(generic, x, y, .ctx) {
  call_on_host(qualified("base", as.vector(generic)), list(x, y), .ctx)
}
