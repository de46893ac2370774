# The derivatives of element-wise functions.

# For each function, its derivative by each argument that has one. `result` is its value.
partials <- list(
  "+" = alist(e1 = 1, e2 = 1), "-" = alist(e1 = 1, e2 = -1), "*" = alist(e1 = e2, e2 = e1),
  "/" = alist(e1 = 1 / e2, e2 = -result / e2), "%%" = alist(e1 = 1, e2 = -(e1 %/% e2)),
  "^" = alist(e1 = power_slope(e1, e2), e2 = strong_product(result, quiet_log(e1))),
  abs = alist(x = sign(x)), sqrt = alist(x = 0.5 / result),
  exp = alist(x = result), expm1 = alist(x = exp(x)), log = alist(x = 1 / x),
  log10 = alist(x = 1 / (x * log(10))), log1p = alist(x = 1 / (1 + x)),
  log2 = alist(x = 1 / (x * log(2))),
  cos = alist(x = -sin(x)), sin = alist(x = cos(x)), tan = alist(x = 1 + result^2),
  cospi = alist(x = -pi * sinpi(x)), sinpi = alist(x = pi * cospi(x)),
  tanpi = alist(x = pi * (1 + result^2)),
  acos = alist(x = -((1 - x) * (1 + x))^-0.5), asin = alist(x = ((1 - x) * (1 + x))^-0.5),
  atan = alist(x = 1 / (1 + x^2)), atan2 = alist(y = x / (x^2 + y^2), x = -y / (x^2 + y^2)),
  cosh = alist(x = sinh(x)), sinh = alist(x = cosh(x)), tanh = alist(x = 1 - result^2),
  acosh = alist(x = ((x - 1) * (x + 1))^-0.5), asinh = alist(x = (1 + x^2)^-0.5),
  atanh = alist(x = 1 / ((1 - x) * (1 + x))),
  gamma = alist(x = result * digamma(x)), lgamma = alist(x = digamma(x)),
  digamma = alist(x = trigamma(x)), trigamma = alist(x = traceable("psigamma")(x, 2)),
  psigamma = alist(x = traceable("psigamma")(x, deriv + 1)),
  factorial = alist(x = result * digamma(x + 1)), lfactorial = alist(x = digamma(x + 1)),
  beta = alist(a = result * digamma_gap(a, a + b), b = result * digamma_gap(b, a + b)),
  lbeta = alist(a = digamma_gap(a, a + b), b = digamma_gap(b, a + b)),
  choose = alist(n = result * choice_slope(n, k)), lchoose = alist(n = choice_slope(n, k))
)

power_slope <- function(x, power) {
  if (identical(power, 2)) 2 * x else strong_product(x^(power - 1), power)
}

# The value has given R's warning already.
quiet_log <- function(x) {
  log(chosen(is_true(x < 0), NaN, x))
}

digamma_gap <- function(a, b) {
  digamma(a) - digamma(b)
}

choice_slope <- function(n, k) {
  digamma_gap(n + 1, n - round(k) + 1)
}

# `value` is an element-wise function of the named `operands`. `slopes` has code for its
# derivatives. Each of those is multiplied by the code `common`, if there is any.
by_partials <- function(value, operands, slopes, common = NULL) {
  size <- length(value)
  wanted <- names(operands)[are_traced(operands)]
  for (name in wanted) {
    if (is.null(slopes[[name]])) refuse_derivative(sprintf("it has no derivative by `%s`", name))
  }
  counts <- lengths(untraced(operands))
  if (size > 0 && size != max(counts)) refuse_derivative("its operands are not simply recycled")
  result <- traced(value, operands, function(g, open) {
    scope <- aligned_operands(c(operands, list(result = result)), size, open)
    if (!is.null(common)) g <- strong_product(g, eval(common, scope, the$namespace))
    parts <- list()
    for (name in wanted) {
      slope <- eval(slopes[[name]], scope, the$namespace)
      # A factor that is one number can wait until after the total.
      parts[[name]] <- if (length(slope) == 1) {
        strong_product(folded(g, counts[[name]]), slope)
      } else {
        folded(strong_product(g, slope), counts[[name]])
      }
    }
    parts
  })
  result
}

aligned_operands <- function(operands, size, open) {
  for (name in names(operands)) {
    x <- open(operands[[name]])
    operands[[name]] <- if (length(x) == 1 || length(x) == size) flat(x) else copied(x, size)
  }
  operands
}

# A function that gives the frame which R's `name` would have for the same arguments.
argument_matcher <- function(name) {
  as.function(c(formals(args(r_named(name))), quote(environment())), baseenv())
}

elementwise_derivative <- function(name) {
  match_arguments <- argument_matcher(name)
  function(...) {
    value <- value_by_r(name, list(...))
    by_partials(value, as.list(match_arguments(...)), partials[[name]])
  }
}

operator_derivative <- function(name) {
  force(name)
  function(e1, e2) {
    if (missing(e2)) {
      return(linear_step(value_by_r(name, list(e1)), e1, r_named(name)))
    }
    by_partials(value_by_r(name, list(e1, e2)), list(e1 = e1, e2 = e2), partials[[name]])
  }
}

log_partials <- alist(x = 1 / (x * quiet_log(base)), base = -result / (base * quiet_log(base)))

traced_log <- function(x, base) {
  if (missing(base)) {
    return(by_partials(value_by_r("log", list(x)), list(x = x), partials$log))
  }
  by_partials(value_by_r("log", list(x, base)), list(x = x, base = base), log_partials)
}

# As in R, a branch that no element takes is not evaluated.
traced_ifelse <- function(test, yes, no) {
  test <- uploaded(value_of(test))
  if (!is_real(test)) {
    return(ifelse(test, yes, no))
  }
  if (!is.logical(test)) test <- test != 0
  found <- if (is_gpu(test)) cpp_truth_values(test, NULL) else test
  branches <- list(NA_real_, NA_real_)
  if (any(found, na.rm = TRUE)) branches[1] <- list(uploaded(yes))
  if (!all(found, na.rm = TRUE)) branches[2] <- list(uploaded(no))
  value <- value_by_r("ifelse", c(list(test), branches))
  if (!any(are_traced(branches))) {
    return(value)
  }
  note_unused_values()
  traced(value + 0, branches, function(g, open) {
    lapply(which(are_traced(branches)), function(k) {
      folded(chosen(is_true(if (k == 1) test else !test), g, 0), length(branches[[k]]))
    })
  })
}

# Arguments that tie share the derivative equally.
parallel_extreme_derivative <- function(name) {
  force(name)
  function(..., na.rm = FALSE) {
    operands <- list(...)
    value <- value_by_r(name, c(operands, na.rm = na.rm))
    traced(value, operands, function(g, open) {
      best <- flat(value)
      are_best <- lapply(untraced(operands), function(x) {
        is_true(copied(x, if (length(x) == 1) 1 else length(best)) == best)
      })
      shares <- g / Reduce(`+`, are_best)
      lapply(which(are_traced(operands)), function(k) {
        folded(chosen(are_best[[k]], shares, 0), length(operands[[k]]))
      })
    })
  }
}
