# What each function does under a gradient. Many of them need no record, so they are listed here.
#
# A rule has a function to `run`, and says `when`:
#
#   "traced"    on a call with a traced argument. Any other call goes to the function's wrapper.
#   "always"    in place of R's function, with its arguments unevaluated.
#
# With `uploads`, long plain arguments first move to the device. A rule that `gives_form` leaves the
# value and the step to the bridge: see R/gradient-elementwise.R.

derivative_rules <- function() {
  if (is.null(the$derivative_rules)) {
    the$derivative_rules <- listed_derivatives()
    register_traced_methods()
  }
  the$derivative_rules
}

listed_derivatives <- function() {
  c(
    elementwise_derivatives(), shape_derivatives(), summary_derivatives(), algebra_derivatives(),
    steady_rules(), control_rules()
  )
}

# `make` gives the function for a name, when that is first used.
rules_for <- function(names, make, when = "traced", uploads = TRUE, gives_form = FALSE) {
  sapply(names, simplify = FALSE, function(name) {
    delayedAssign("run", make(name))
    list2env(list(when = when, uploads = uploads, gives_form = gives_form), environment())
  })
}

rules_of <- function(functions, ...) {
  rules_for(names(functions), function(name) functions[[name]], ...)
}

elementwise_derivatives <- function() {
  c(
    rules_for(names(partials), elementwise_form, gives_form = TRUE),
    rules_for(differentiable_distributions(), distribution_form, gives_form = TRUE),
    rules_for(c("pmax", "pmin"), parallel_extreme_derivative),
    rules_of(list(ifelse = traced_ifelse), "always")
  )
}

shape_derivatives <- function() {
  reshapes <- c(
    "as.double", "as.matrix", "as.numeric", "as.vector", "as_gpu", "drop", "gpu_eval", "unname"
  )
  labellers <- c(
    "attr<-", "attributes<-", "class<-", "colnames<-", "dim<-", "dimnames<-", "names<-",
    "oldClass<-", "rownames<-", "setNames", "structure", "unclass"
  )
  c(
    rules_for(reshapes, reshaping_derivative),
    rules_for(labellers, reshaping_derivative, uploads = FALSE),
    rules_for(c("embed", "head", "rep_len", "rev", "tail"), moving_derivative),
    rules_for(c("[", "[["), subscript_derivative),
    rules_for(c("[<-", "[[<-", "diag<-"), assignment_derivative),
    rules_for(c("cbind", "rbind"), binding_derivative),
    rules_for(c("append", "replace"), r_code_traced),
    rules_of(list(
      aperm = traced_aperm, array = traced_array, c = traced_c, diag = traced_diag,
      matrix = traced_matrix, rep = traced_rep, sort = traced_sort, t = traced_t,
      toeplitz = traced_toeplitz, rep.int = function(x, times) traced_rep(flat(x), times)
    )),
    rules_of(list(as.list = traced_elements, split = traced_split), uploads = FALSE),
    rules_for("split<-", function(name) r_code_traced("split<-.default"), "always"),
    rules_of(list(unlist = traced_unlist), "always")
  )
}

summary_derivatives <- function() {
  c(
    rules_for(c("max", "min"), extreme_derivative),
    rules_for(c("cummax", "cummin"), running_extreme_derivative),
    rules_for(c("colMeans", "colSums", "rowMeans", "rowSums"), margin_derivative),
    rules_for(c("marginSums", "prop.table", "proportions", "sd"), r_code_traced),
    rules_for(c("scale", "weighted.mean"), function(name) r_code_traced(paste0(name, ".default"))),
    rules_of(list(
      cor = traced_correlation, cumprod = traced_cumprod, diff = traced_diff, mean = traced_mean,
      prod = traced_prod, range = traced_range, rowsum = traced_rowsum, sum = traced_sum,
      var = traced_covariance,
      cov = function(x, y = NULL, ...) traced_covariance(x, y, FALSE, ...),
      cumsum = function(x) linear_step(value_by_r("cumsum", list(x)), x, totals_from_end),
      median = function(x, na.rm = FALSE) traced_mean(x, 0.5, na.rm)
    )),
    rules_of(when = "always", list(
      apply = traced_apply, ave = traced_ave, tapply = traced_tapply, vapply = traced_vapply
    )),
    rules_for(
      c("%o%", "mapply", "outer", "Reduce", "replicate", "sapply", "simplify2array", "sweep"),
      r_code_traced, "always"
    )
  )
}

algebra_derivatives <- function() {
  c(
    rules_for(names(product_turns), product_derivative),
    rules_for(c("cov2cor", "det", "mahalanobis"), r_code_traced),
    rules_for(c("%x%", "kronecker"), function(name) r_code_traced(".kronecker")),
    rules_of(list(
      backsolve = traced_backsolve, chol = traced_chol, chol2inv = traced_chol2inv,
      determinant = traced_determinant, forwardsolve = traced_forwardsolve, solve = traced_solve
    ))
  )
}

# A small change of the arguments leaves these results as they are, so they are not traced.
steady_rules <- function() {
  on_values <- function(name) {
    force(name)
    function(...) value_by_r(name, list(...))
  }
  c(
    rules_for(make = on_values, c(
      "!", "!=", "%/%", "&", "<", "<=", "==", ">", ">=", "|", "all", "any", "anyNA", "as.integer",
      "as.logical", "ceiling", "findInterval", "floor", "is.finite", "is.infinite", "is.na",
      "is.nan", "is.unsorted", "max.col", "order", "rank", "round", "sign", "signif", "trunc",
      "which", "which.max", "which.min"
    )),
    rules_for(make = on_values, uploads = FALSE, c(
      "attr", "cat", "col", "dim", "dimnames", "inherits", "is.array", "is.atomic", "is.double",
      "is.environment", "is.matrix", "is.numeric", "is.recursive", "is.vector", "isSymmetric",
      "length", "lower.tri", "mode", "names", "row", "storage.mode", "typeof", "upper.tri"
    )),
    rules_of(uploads = FALSE, list(
      class = function(x) class(plain_model(value_of(x))),
      attributes = function(x) {
        found <- attributes(value_of(x))
        if (is_gpu(value_of(x))) found$class <- NULL
        if (length(found) > 0) found
      },
      oldClass = function(x) oldClass(plain_model(value_of(x))),
      is.object = function(x) is.object(plain_model(value_of(x))),
      print = function(x, ...) {
        print(value_of(x), ...)
        invisible(x)
      }
    ))
  )
}

control_rules <- function() {
  escapes <- c(
    "as.character", "as_host", "deparse", "format", "identical", "saveRDS", "serialize", "xtfrm"
  )
  c(
    rules_for(escapes, uploads = FALSE, function(name) {
      function(...) refuse_derivative("the parameter's numbers would leave the calculation")
    }),
    rules_of(when = "always", list(
      "for" = traced_for, "::" = qualifier_for(function(value, name) {
        if (is.function(value)) traced_meaning(value, name, emptyenv()) else value
      }),
      gpu_run = function(expr, ...) expr, with_gpu = function(expr, ...) expr,
      try = function(expr, ...) try(noting_errors(expr), ...),
      tryCatch = function(expr, ...) tryCatch(noting_errors(expr), ...)
    ))
  )
}

# These have rules, but are not functions of numbers.
not_derivatives <- function() {
  c(names(control_rules()), "cat", "inherits", "is.vector")
}

# A record's `derivative`.
derivative_of <- function(name) {
  if (!name %in% not_derivatives()) derivative_rules()[[name]]
}
