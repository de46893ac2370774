# What a compiled loop may ask of a fit that it has made. R/loop-models.R makes those.

fit_kind <- function(x) {
  if (is.null(x$model)) refuse("its argument is not a fit of lm() or glm()")
  x$model$name
}

# The rule that applies the definition `f` to one of these `kinds` of fit, with no other argument.
of_fit <- function(f, kinds = c("glm", "lm")) {
  force(f)
  force(kinds)
  function(object) {
    if (!fit_kind(object) %in% kinds) refuse("it is asked of that kind of fit")
    call_definition(f, object)
  }
}

coefficient_table <- function(fit, is_scaled) {
  estimates <- fit$coefficients
  errors <- sqrt(as.vector(diag(fit$.unscaled)) * fit$.dispersion)
  scores <- as.vector(estimates) / errors
  tails <- if (is_scaled) pt(-abs(scores), fit$df.residual) else pnorm(-abs(scores))
  tests <- if (is_scaled) c("t value", "Pr(>|t|)") else c("z value", "Pr(>|z|)")
  loop_labelled(
    c(as.vector(estimates), errors, scores, 2 * tails), names(estimates),
    c("Estimate", "Std. Error", tests)
  )
}

# The weighted sum of squares that the terms explain.
explained_squares <- function(fit) {
  fitted <- as.vector(fit$fitted.values)
  weights <- fit$.weights + 0 * fitted
  centre <- if (fit$.intercept) sum(weights * fitted) / sum(weights) else 0
  if (fit$rank == fit$.intercept) 0 else sum(weights * (fitted - centre)^2)
}

r_squared <- function(fit, has_offset) {
  # Versions of R differ on whether an offset counts as explained.
  if (has_offset) loop_lacks("r.squared")
  explained <- explained_squares(fit)
  explained / (explained + fit$.deviance)
}

f_statistic <- function(fit, has_offset) {
  if (has_offset || fit$rank == fit$.intercept) loop_lacks("fstatistic")
  terms <- fit$rank - fit$.intercept
  c(
    value = explained_squares(fit) / terms / fit$.dispersion, numdf = terms, dendf = fit$df.residual
  )
}

defined_summary_lm <- function(fit, has_offset) {
  classed_result(
    coefficients = coefficient_table(fit, TRUE), sigma = sqrt(fit$.dispersion),
    df = c(fit$rank, fit$df.residual, fit$rank), r.squared = r_squared(fit, has_offset),
    adj.r.squared = 1 -
      (1 - r_squared(fit, has_offset)) * ((fit$.count - fit$.intercept) / fit$df.residual),
    fstatistic = f_statistic(fit, has_offset), cov.unscaled = fit$.unscaled,
    residuals = sqrt(fit$.weights) * fit$residuals, aliased = loop_lacks("aliased"),
    call = loop_lacks("call")
  )
}

defined_summary_glm <- function(fit, has_offset) {
  classed_result(
    coefficients = coefficient_table(fit, fit$.is_scaled), deviance = fit$deviance, aic = fit$aic,
    df.residual = fit$df.residual, null.deviance = fit$null.deviance, df.null = fit$df.null,
    iter = fit$iter,
    dispersion = fit$.dispersion, df = c(fit$rank, fit$df.residual, fit$rank),
    cov.unscaled = fit$.unscaled,
    cov.scaled = fit$.dispersion * fit$.unscaled, deviance.resid = loop_lacks("deviance.resid"),
    aliased = loop_lacks("aliased"), call = loop_lacks("call"), contrasts = loop_lacks("contrasts")
  )
}

loop_summary <- function(object) {
  kind <- fit_kind(object)
  if (!kind %in% c("glm", "lm")) refuse("it is asked of a summary")
  if (object$model$is_aov) {
    return(new_items(list(variance_table(object, known(0)))))
  }
  f <- if (kind == "lm") defined_summary_lm else defined_summary_glm
  c(
    call_definition(f, object, known(object$model$has_offset)), list(model = list(name = "summary"))
  )
}

# R's degrees of freedom have the type of `zero`.
variance_table <- function(fit, zero) {
  terms <- fit$model$layout$terms
  if (max(terms) == 0) refuse("its model has no term")
  columns <- call_definition(sequential_tests, fit, known(terms), known(tabulate(terms)), zero)
  new_items(columns$items, "data.frame")
}

# R warns of a fit that is nearly perfect.
sequential_tests <- function(fit, terms, df, zero) {
  explained <- fit$.explained
  stopifnot(fit$.deviance > 1e-9 * sum(explained), df > 0L)
  squares <- sapply(seq_along(df), function(term) sum(explained[terms == term]))
  ratios <- squares / df / fit$.dispersion
  list(
    Df = c(df, fit$df.residual) + zero, "Sum Sq" = c(squares, fit$.deviance),
    "Mean Sq" = c(squares / df, fit$.dispersion), "F value" = c(ratios, NA),
    "Pr(>F)" = c(pf(ratios, df, fit$df.residual, lower.tail = FALSE), NA)
  )
}

nested_test <- function(small, large) {
  df <- as.double(small$df.residual - large$df.residual)
  squares <- small$.deviance - large$.deviance
  stopifnot(df > 0, squares > 0, length(small$residuals) == length(large$residuals))
  ratio <- squares / df / large$.dispersion
  list(
    Res.Df = as.double(c(small$df.residual, large$df.residual)),
    RSS = c(small$.deviance, large$.deviance), Df = c(NA, df), "Sum of Sq" = c(NA, squares),
    F = c(NA, ratio), "Pr(>F)" = c(NA, pf(ratio, df, large$df.residual, lower.tail = FALSE))
  )
}

loop_anova <- function(object, larger = object) {
  response_of <- function(fit) if (fit_kind(fit) == "lm") fit$model$terms[[2]]
  if (is.null(response_of(object)) || !identical(response_of(object), response_of(larger))) {
    refuse("it is asked of a glm(), or of fits with different responses")
  }
  if (missing(larger)) {
    return(variance_table(object, known(0L)))
  }
  new_items(call_definition(nested_test, object, larger)$items, "data.frame")
}

defined_intervals <- function(fit, level, labels, is_student) {
  tails <- c((1 - level) / 2, 1 - (1 - level) / 2)
  scores <- if (is_student) qt(tails, fit$df.residual) else qnorm(tails)
  errors <- sqrt(as.vector(diag(fit$.unscaled)) * fit$.dispersion)
  estimates <- as.vector(fit$coefficients)
  loop_labelled(
    c(estimates + errors * scores[1L], estimates + errors * scores[2L]), names(fit$coefficients),
    labels
  )
}

# confint() of a glm profiles the likelihood, which only R does.
intervals_rule <- function(name) {
  is_student <- name == "confint"
  function(object, parm = gap, level = known(0.95)) {
    if (!fit_kind(object) %in% c("lm", if (!is_student) "glm")) {
      refuse("it is asked of that kind of fit", "Use confint.default() for Wald's intervals.")
    }
    level <- pin(level, "the level")
    labels <- colnames(function_of_r(name)(stats::lm(c(1, 2, 4) ~ 1), level = level))
    all <- call_definition(
      defined_intervals, object, known(level), known(labels), known(is_student)
    )
    loop_subset(all, parm, gap, drop = known(FALSE))
  }
}

loop_aic <- function(object) {
  item_named(object, if (fit_kind(object) == "lm") ".aic" else "aic", match)
}

loop_predict <- function(object, newdata, type = known(NULL)) {
  kinds <- list(lm = "response", glm = c("link", "response"))[[fit_kind(object)]]
  type <- kinds[pmatch(c(pin(type), kinds)[1], kinds)]
  if (!isTRUE(!is.na(type)) || (!missing(newdata) && object$model$has_offset)) {
    refuse("it has that `type`, or an offset and new data")
  }
  if (missing(newdata)) {
    return(item_named(object, if (type == "link") "linear.predictors" else "fitted.values", match))
  }
  design <- new_design(object$model, as_items(newdata)$items, loop_nrow(newdata))
  eta <- loop_linear_predictor(design, item_named(object, "coefficients", match))
  if (fit_kind(object) == "glm" && type == "response") {
    eta <- call_definition(predicted_means, eta, item_named(object, ".link", match))
  }
  loop_by_row(eta)
}

# R's inverse links level off near the ends.
predicted_means <- function(eta, link) {
  mu <- unlinked(eta, link)
  switch(
    link, cauchit = , cloglog = , logit = , probit = stopifnot(mu > 1e-12, mu < 1 - 1e-12),
    log = stopifnot(mu > 1e-12), NULL
  )
  mu
}

# The design of a fit's `model` for other `data`, which must have no gaps and no new levels.
new_design <- function(model, data, rows) {
  codes <- as.list(attr(model$terms, "variables"))[-(1:2)]
  is_rowwise <- all(all.vars(as.expression(codes)) %in% names(data)) &&
    !"poly" %in% all.names(as.expression(codes))
  if (length(codes) == 0 || !is_rowwise) {
    refuse("its new data lack a variable, or its model has poly()")
  }
  scope <- among_columns(data, model$scope)
  variables <- c(list(NULL), lapply(codes, model_variable, scope, TRUE))
  for (part in unlist(model$layout$columns, recursive = FALSE)) {
    x <- variables[[part$place]]
    is_alike <- (x$type >= text_type) == model$layout$is_coded[part$place] && is.null(x$extents) &&
      is.null(part$levels) == (x$type %in% c(integer_type, double_type))
    if (!is_alike) refuse("a variable of its new data is a matrix, or has another type")
    if (x$type >= text_type) {
      call_definition(function(x, levels) stopifnot(x %in% levels), x, known(part$levels))
    }
  }
  design <- write_design(model$layout, variables)$design
  require_same_size(design$size, rows)
  design
}
