# The rule of each of R's functions for compiled loops. A function's record has the same one.
#
# A rule is a function of the arguments' values, and a construct's handler one of the code. Where
# all the arguments of a *pure* function are known, R itself calls it instead.

# These note their arguments, which are evaluated only when a loop first needs them. `rule` serves
# all the `names`, and sees each as `name`.
rule_for <- function(names, rule, .kind = "pure") {
  the$loop_declarations <- c(the$loop_declarations, list(match.call()))
}

named_rules <- function(..., .kind = "pure") {
  rules <- as.list(substitute(list(...)))[-1]
  for (name in names(rules)) do.call("rule_for", list(name, rules[[name]], .kind))
}

named_rules(
  .kind = "construct",
  "(" = translate_first, "{" = translate_block, "<-" = translate_assignment,
  "=" = translate_assignment, "if" = translate_if, "for" = translate_for, "while" = translate_while,
  "repeat" = translate_repeat, "break" = translate_leaving("exit"),
  "next" = translate_leaving("again"), return = translate_return, "&&" = translate_either(FALSE),
  "||" = translate_either(TRUE), switch = translate_switch, "function" = translate_function,
  "::" = translate_qualified, "$" = translate_dollar, stop = translate_stop,
  stopifnot = translate_stopifnot, warning = translate_warning,
  suppressWarnings = translate_quietly, missing = translate_missing,
  match.arg = translate_match_arg, force = translate_first, invisible = translate_first,
  with = translate_with, replicate = translate_replicate, ifelse = translate_ifelse,
  cbind = translate_bind(FALSE), rbind = translate_bind(TRUE), lm = translate_model("lm"),
  glm = translate_model("glm"), aov = translate_model("aov"), data.frame = translate_data_frame,
  try = translate_try, tryCatch = translate_try_catch, suppressMessages = translate_try,
  t.test = translate_test("t.test", defined_t_test),
  var.test = translate_test("var.test", defined_var_test),
  wilcox.test = translate_test("wilcox.test", defined_wilcox_test)
)

rule_for(
  c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|"),
  operator_rule(name)
)
rule_for(rule = maths_rule(name), c(
  "!", "abs", "acos", "acosh", "Arg", "asin", "asinh", "atan", "atanh", "ceiling", "Conj", "cos",
  "cosh", "cospi", "digamma", "exp", "expm1", "floor", "gamma", "Im", "is.finite", "is.infinite",
  "is.nan", "lgamma", "log10", "log1p", "log2", "Mod", "Re", "sign", "sin", "sinh", "sinpi", "sqrt",
  "tan", "tanh", "tanpi", "trigamma", "trunc"
))
rule_for(distribution_functions(), distribution_rule(name))
rule_for(c("beta", "lbeta"), beta_rule(name))
rule_for(c("choose", "lchoose"), choose_rule(name))
rule_for(c("pmax", "pmin"), pmax_rule(name))
rule_for(paste0("as.", c(number_types, "numeric")), coercion_rule(type_named(substring(name, 4))))
rule_for(paste0("is.", number_types), type_test_rule(type_named(substring(name, 4))))
named_rules(
  log = loop_log, round = loop_round, signif = loop_signif, atan2 = loop_atan2, is.na = loop_is_na,
  complex = loop_complex, xor = defined_by(function(x, y) (x | y) & !(x & y)),
  factorial = defined_by(function(x) gamma(x + 1)),
  lfactorial = defined_by(function(x) lgamma(x + 1)), identity = identity,
  is.null = type_test_rule(0L), is.numeric = type_test_rule(2:3), isTRUE = is_value_rule(TRUE),
  isFALSE = is_value_rule(FALSE), inherits = loop_inherits
)

named_rules(
  "[" = loop_subset, "[[" = loop_element, ":" = loop_colon, c = loop_c, length = loop_length,
  dim = loop_dim, nrow = loop_nrow, ncol = extent_rule(2, FALSE), NROW = extent_rule(1, TRUE),
  NCOL = extent_rule(2, TRUE), is.matrix = loop_is_matrix, names = loop_names,
  setNames = loop_set_names, unname = loop_unname, as.vector = loop_as_vector, drop = loop_drop,
  unlist = loop_unlist, seq = loop_seq, seq.int = loop_seq, rev = loop_rev,
  diff = defined_by(defined_diff), head = defined_by(defined_head), tail = defined_by(defined_tail),
  append = defined_by(defined_append), rep = loop_rep, rep_len = loop_rep_len,
  rep.int = function(x, times) without_shape(loop_rep(x, times))
)
named_rules(
  matrix = loop_matrix, t = loop_t, diag = loop_diag, outer = loop_outer, "%o%" = loop_outer,
  "%*%" = loop_product, crossprod = loop_crossprod, tcrossprod = loop_tcrossprod,
  solve = loop_solve, chol = loop_chol, det = loop_det, rowSums = margin_rule(1, loop_sum),
  colSums = margin_rule(2, loop_sum), rowMeans = margin_rule(1, loop_mean),
  colMeans = margin_rule(2, loop_mean), scale = defined_by(defined_scale), sweep = loop_sweep
)

rule_for(c("max", "min"), loop_extreme_rule(name))
rule_for(c("all", "any"), logic_rule(name))
rule_for(c("cummax", "cummin"), running_extreme_rule(name))
rule_for(c("which.max", "which.min"), which_extreme_rule(name))
named_rules(
  sum = loop_sum, mean = loop_mean, prod = loop_prod, cumsum = loop_cumsum, cumprod = loop_cumprod,
  which = loop_which, match = loop_match, sort = loop_sort, order = loop_order, rank = loop_rank,
  quantile = loop_quantile, range = defined_by(defined_range), anyNA = defined_by(defined_any_na),
  weighted.mean = defined_by(defined_weighted_mean), "%in%" = defined_by(defined_in),
  duplicated = defined_by(defined_duplicated), anyDuplicated = defined_by(defined_any_duplicated),
  unique = defined_by(defined_unique), setdiff = defined_by(defined_setdiff),
  intersect = defined_by(defined_intersect), union = defined_by(defined_union),
  findInterval = defined_by(defined_find_interval),
  tabulate = defined_by(defined_tabulate), median = defined_by(defined_median),
  IQR = defined_by(defined_iqr), mad = defined_by(defined_mad), var = defined_by(defined_var),
  sd = defined_by(defined_sd), cov = defined_by(defined_cov), cor = defined_by(defined_cor)
)

rule_for(c("confint", "confint.default"), intervals_rule(name))
rule_for(c("coef", "coefficients"), of_fit(function(x) x$coefficients, c("glm", "lm", "summary")))
rule_for(c("fitted", "fitted.values"), of_fit(function(x) x$fitted.values))
rule_for(c("resid", "residuals"), of_fit(function(x) x$residuals, "lm"))
rule_for(c("as.factor", "factor"), loop_factor)
named_rules(
  anova = loop_anova, summary = loop_summary, predict = loop_predict, AIC = loop_aic,
  vcov = of_fit(function(x) x$.dispersion * x$.unscaled),
  deviance = of_fit(function(x) x$.deviance),
  sigma = of_fit(function(x) sqrt(x$.dispersion), "lm"), nobs = of_fit(function(x) x$.count),
  df.residual = of_fit(function(x) x$df.residual)
)

# These draw, call functions, or make what costs nothing until it is read.
rule_for(sampler_names, sampler_rule(name), "impure")
rule_for(c("double", "integer", "logical", "numeric"), zeros_rule(type_named(name)), "impure")
named_rules(
  .kind = "impure",
  sample = loop_sample, sample.int = loop_sample_int, sapply = loop_sapply, vapply = loop_vapply,
  apply = loop_apply, tapply = defined_by(defined_tapply), table = loop_table,
  cor.test = defined_by(defined_cor_test), chisq.test = defined_by(defined_chisq_test),
  prop.test = defined_by(defined_prop_test), mvrnorm = defined_by(defined_mvrnorm),
  optimize = defined_by(defined_optimize), optimise = defined_by(defined_optimize),
  uniroot = defined_by(defined_uniroot),
  seq_len = loop_seq_len, seq_along = loop_seq_along, vector = loop_vector, list = loop_list,
  rle = defined_by(defined_rle),
  as.data.frame = loop_as_data_frame, "[<-" = loop_assign, "[[<-" = loop_assign_element,
  "$<-" = with_item, "names<-" = function(x, value) loop_set_names(x, value)
)

# These compile only where their arguments are the same in every iteration.
known_only_functions <- c(
  "array", "as.character", "as.matrix", "character", "chol2inv", "colnames", "cov2cor", "dhyper",
  "dist", "eigen", "gl", "identical", "is.character", "is.data.frame", "is.list",
  "levels", "nchar", "nlevels", "paste", "paste0", "phyper", "poly", "ppoints", "rownames",
  "sprintf", "tolower", "toupper"
)
rule_for(known_only_functions, NULL)

# A rule that translates the R code of `f`.
defined_by <- function(f) {
  force(f)
  function(...) call_definition(f, ...)
}

# All the rules, by the names of R's functions. A script with no loop never needs them.
all_loop_rules <- function() {
  home <- environment(all_loop_rules)
  for (declaration in if (length(loop_rules) == 0) the$loop_declarations) {
    kind <- c(declaration$.kind, "pure")[1]
    fields <- call("list", apply = declaration$rule, is_pure = kind == "pure")
    if (kind == "construct") names(fields)[2] <- kind
    for (name in eval(declaration$names, home)) {
      do.call(
        delayedAssign, list(name, fields, list2env(list(name = name), parent = home), loop_rules)
      )
    }
  }
  loop_rules
}

is_pure_rule <- function(name) {
  isTRUE(loop_rules[[name]]$is_pure) ||
    name %in% c("ifelse", "list", "numeric", "seq_along", "seq_len")
}

function_of_r <- function(name) {
  found_in_packages(name, c("base", "stats", "utils", if (isNamespaceLoaded("MASS")) "MASS"))
}

# The name of the rule for the function `f`, which the code calls `name`. NULL if it has none.
rule_name <- function(f, name = NULL) {
  rules <- all_loop_rules()
  if (!is.null(name) && exists(name, rules, inherits = FALSE) &&
        identical(f, function_of_r(name))) {
    return(name)
  }
  found <- if (is.primitive(f)) sub('.*"(.*)".*', "\\1", deparse(f)[1]) else record_of(f, name)$name
  if (is.null(found) && isNamespace(environment(f))) {
    found <- Find(function(name) identical(f, function_of_r(name)), names(rules))
  }
  if (!is.null(found) && exists(found, rules, inherits = FALSE)) found
}

# About what a call takes R, in nanoseconds, beside its work on each element.
costs_in_r <- c(
  cor = 12000, cor.test = 90000, cov = 12000, data.frame = 1e5, mad = 50000, mean = 2500,
  median = 25000, order = 10000, quantile = 60000, rank = 10000, sample = 4000, sd = 8000,
  seq = 3000, solve = 10000, sort = 20000, t.test = 70000,
  var = 7000, lm = 6e5, glm = 2e6, summary = 2.5e5, vcov = 2.5e5, confint = 4e5,
  confint.default = 4e5, predict = 4e5, anova = 7e5, aov = 7e5, chisq.test = 1e5, prop.test = 1e5,
  var.test = 1e5, wilcox.test = 1.5e5, table = 1e5, tapply = 5e4, scale = 5e4, sweep = 3e4,
  mvrnorm = 5e4, optimize = 3e4, optimise = 3e4, uniroot = 3e4
)

cost_in_r <- function(callee) {
  c(
    costs_in_r[intersect(callee$name, names(costs_in_r))],
    if (is.primitive(callee$value$value)) 25 else 1000
  )[[1]]
}
