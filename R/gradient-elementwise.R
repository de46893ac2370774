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

# The *form* of an element-wise call is a list of its named operands, code for its derivatives by
# those, and either NULL or code for a factor that they all have. This is code that gives one.
form_code <- function(operands, slopes, common = NULL) {
  operands <- as.call(c(quote(list), sapply(operands, as.name, simplify = FALSE)))
  call("list", operands, slopes, enquote(common))
}

# A function with the arguments of R's `name`, and with this `body`.
with_arguments_of <- function(name, body) {
  as.function(c(formals(args(r_named(name))), body), the$namespace)
}

log_partials <- alist(x = 1 / (x * quiet_log(base)), base = -result / (base * quiet_log(base)))

elementwise_form <- function(name) {
  slopes <- partials[[name]]
  whole <- form_code(names(formals(args(r_named(name)))), slopes)
  with_arguments_of(name, if (name == "log") {
    call(
      "if", quote(missing(base)), form_code("x", slopes), form_code(c("x", "base"), log_partials)
    )
  } else if (name %in% c("+", "-")) {
    call("if", quote(missing(e2)), form_code("e1", list(e1 = slopes$e2)), whole)
  } else {
    whole
  })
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
      chosen(is_true(if (k == 1) test else !test), g, 0)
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
      lapply(are_best[are_traced(operands)], chosen, shares, 0)
    })
  }
}
