# Derivatives of base R's own `f`, by central differences with one step of extrapolation.
differences_of <- function(f, p, step = 1e-4) {
  slope <- function(k, h) (f(replace(p, k, p[k] + h)) - f(replace(p, k, p[k] - h))) / (2 * h)
  sapply(seq_along(p), function(k) as.vector(4 * slope(k, step) - slope(k, 2 * step)) / 3)
}

# A function of `p`, in which the elements of `code` get unlike weights, and a curve, so that each
# one counts in both orders.
weighted_total <- function(code, scope) {
  eval(bquote(function(p) {
    y <- .(code)
    sum(sin(y / 7 + seq_along(y)))
  }), scope)
}

# For each of the `calls`, the gradient is held to differences of R's values, and the Hessian, in
# one direction, to differences of that gradient. It runs with all vectors short, and with all long.
expect_derivatives <- function(calls, p, data = list(), fallback = "error") {
  scope <- list2env(data, parent = globalenv())
  direction <- cos(seq_along(p))
  for (code in calls) {
    f <- weighted_total(code, scope)
    gradient <- gpu_gradient(f)
    along <- gpu_gradient(eval(bquote(function(p) sum(.(gradient)(p) * .(direction))), scope))
    first <- differences_of(f, p)
    second <- as.vector(differences_of(function(h) gradient(p + h * direction), 0))
    testthat::expect_gt(max(abs(first)), 1e-6, label = deparse1(code))
    for (least in c(1e5, 2)) {
      found <- withr::with_options(
        list(gpuvec.min_length = least, gpuvec.fallback = fallback),
        tryCatch(c(gradient(p), along(p)), error = conditionMessage)
      )
      info <- paste(deparse1(code), "from the length", least)
      testthat::expect_equal(unname(found), c(first, second), tolerance = 1e-6, info = info)
    }
  }
}

# By the file that has their rules. Every function that claims a derivative must occur here.
derivative_cases <- list(
  elementwise = alist(
    p + x, x - p, -p, +p, p * rev(p), p / p[1:3], p[1:2] / x, p^2, p^p, x^p[1], (p - 2)^3, 2^p,
    (7 * p + 0.15) %% p[2], abs(p - 0.5), sqrt(p), exp(p), expm1(p), log(p), log(p, p[1] + 1),
    log10(p),
    log1p(p), log2(p), cos(p), sin(p), tan(p), cospi(p), sinpi(p), tanpi(p / 3), acos(p), asin(p),
    atan(p), atan2(p, rev(p)), cosh(p), sinh(p), tanh(p), acosh(p + 1), asinh(p), atanh(p),
    gamma(p), lgamma(p), lfactorial(p), factorial(p), beta(p, rev(p)), lbeta(p[1], p),
    choose(p + 4, 2), lchoose(p + 6, k), ifelse(p > 0.5, p^2, exp(p[1:2])), ifelse(k, p, 0),
    pmax(p, 0.5), pmin(x, p, p[2] + 0.01), pmax(c(NA, x[-1]), p, na.rm = TRUE),
    p * (floor(
      9 * p
    ) + ceiling(p) + trunc(4 * p) + round(p, 1) + signif(p, 1) + sign(p) + p %/% 0.3),
    p * ((p < x) + (p >= x) + (p == 2) + (p != 2) + (!p <= 0.4) + (p > 0.3 & p < 0.8 | p > 2)),
    p * (any(p > 0.5) + all(p > 0.5) + anyNA(p) + is.na(p) + is.nan(p) + is.finite(p)),
    p * (is.infinite(p) + as.integer(3 * p) + as.logical(p) + rank(p) + is.unsorted(p)),
    p * (findInterval(p, c(0.3, 0.6)) + max.col(matrix(p, 2), "first"))
  ),
  polygamma = alist(digamma(p + 1), trigamma(p + 1), psigamma(p + 1, 2)),
  shapes = alist(
    p[c(2, 2, 5, 1)], p[-2], p[p > 0.5], p[[3]], p[g], p[order(p)], p[which(p > 0.4)],
    p[c(which.max(p), which.min(p))], matrix(p, 2)[, c(3, 1, 1)], matrix(p, 3)[cbind(1:2, 2:1)],
    setNames(p, letters[1:6])[c("b", "e")], replace(p, c(1, 1, 4), p[3:5]^2), replace(x, 2:3, p[1]),
    `[<-`(matrix(x, 2), 1, , p[1:3]), `[[<-`(p, 2, p[5]^2), `[<-`(p, p > 0.5, 0),
    c(1, p, a = p[2]), unlist(list(p[1], list(2, p))), append(p, p[1], 2), cbind(1, p, x),
    rbind(p, 2, p[1:2]), rep(p, 2), rep(p, each = 2, length.out = 15), rep(p, k), rep_len(p, 8),
    rep.int(p, 2), rev(p), head(p, 2), tail(p, -2), sort(p, TRUE), t(matrix(p, 2)),
    matrix(p[1:3], 4, 3, byrow = TRUE), matrix(p, 3, 2, TRUE), array(p[1:2], c(2, 2, 2)),
    matrix(p, 2, 3, byrow = TRUE, dimnames = list(NULL, letters[1:3])), matrix(ncol = 2, data = p),
    aperm(array(p, c(3, 2, 2)), c(2, 3, 1)), diag(p), diag(p[1], 2), diag(matrix(p, 2)),
    `diag<-`(matrix(p, 2), p[5:6]^2), toeplitz(p[1:3]), embed(p, 2), drop(as.matrix(p)),
    as.vector(as.numeric(as.double(unname(p)))), `dim<-`(p, 2:3)[2, ], split(p, g)$b,
    `names<-`(p, letters[1:6])[["c"]], `dimnames<-`(matrix(p, 2), list(c("a", "b"), NULL))["b", ],
    matrix(p, 2) * (row(matrix(p, 2)) + col(matrix(p, 2)) + upper.tri(matrix(p, 2))),
    matrix(p, 2)[lower.tri(matrix(p, 2), TRUE)], outer(p, x), outer(p[1:2], p, "-"), p[1:2] %o% p,
    sweep(matrix(x, 2), 2, p[1:3], "/"), scale(matrix(p, 3)), scale(matrix(x, 3), p[1:2], p[3:4])
  ),
  summaries = alist(
    sum(p, 2, p[1]), sum(p * c(NA, x[-1]), na.rm = TRUE), mean(p), mean(p, trim = 0.2), median(p),
    mean(p * c(NA, x[-1]), na.rm = TRUE), max(p), min(p, 2), range(p), prod(p),
    prod(p - c(0, 0.83, 0, 0, 0, 0)), prod(p - c(0.31, 0.83, 0, 0, 0, 0)) + p[1], cumsum(p),
    cumprod(p),
    cumprod(p - c(0, 0.83, 0, 0.67, 0, 0)), cummax(p), cummin(p), diff(p), diff(matrix(p, 3), 1, 2),
    var(p), sd(p), var(p, x), cov(matrix(p, 3)), cor(p, x), cor(matrix(p, 3), matrix(x, 3)),
    weighted.mean(x, p), rowSums(matrix(p, 2)), colSums(matrix(p, 2)), rowMeans(matrix(p, 3)),
    colMeans(matrix(p * c(NA, x[-1]), 3), na.rm = TRUE), rowsum(p, g),
    rowsum(cbind(p, p^2), k, FALSE),
    proportions(p), prop.table(matrix(p, 2), 1), marginSums(matrix(p, 2), 2)
  ),
  batches = alist(
    apply(matrix(p, 2), 1, max), apply(matrix(p, 2), 2, function(v) v / sum(exp(v))),
    apply(matrix(x, 3), 1, function(v) log(sum(p[1:2] * dnorm(v, p[3], p[4])))),
    apply(matrix(p, 3), 2, function(v) c(var(v), mean(v), prod(v), v[2])),
    apply(matrix(p, 2), 1, cumsum), apply(matrix(p, 3), 2, function(v) if (v[1] > 0.5) v else -v),
    tapply(p, g, sum), tapply(p, g, sd), tapply(x, g, function(v) min(v * p[1])), ave(p, g),
    ave(x, g, FUN = function(v) v - p[2] * mean(v)), ave(p, g, FUN = cumsum),
    sapply(p, function(v) v^2), sapply(1:2, function(j) p * j), vapply(1:3, function(j) p[j]^j, 0),
    mapply(function(a, b) a * b, p, x), replicate(2, p^2), simplify2array(list(p, x)),
    Reduce(`*`, lapply(p, exp)), Reduce(`+`, p, accumulate = TRUE), do.call("rbind", list(p, x))
  ),
  linalg = alist(
    matrix(x, 2) %*% p[1:3], p[1:2] %*% matrix(p, 2), p %*% x, matrix(p, 2) %*% matrix(p, 3),
    crossprod(matrix(p, 3)), crossprod(matrix(x, 3), p[1:3]),
    tcrossprod(matrix(p, 3), matrix(p, 3)^2),
    tcrossprod(p), solve(square(p)), solve(square(p), p[1:3]), solve(square(x), matrix(p, 3)),
    chol(square(p)), chol2inv(square(p)), backsolve(square(p), p[1:3]),
    backsolve(square(p), matrix(p, 3), transpose = TRUE), backsolve(square(p), p[1:3], 2),
    forwardsolve(square(p), x[1:3]), determinant(square(p))$modulus,
    determinant(square(p), FALSE)$modulus, det(square(p)), cov2cor(square(p)),
    mahalanobis(matrix(x, 2), p[1:3], square(p)), kronecker(matrix(p, 2), diag(2)), p[1:2] %x% p
  ),
  distributions = alist(
    dbeta(p, p[1] + 1, p[2]), dbinom(k, 4, p), dcauchy(p, p[1], p[2]), dchisq(p, 3 * p[1]),
    dexp(p, p[2]), df(p, 3 * p[1], 4 * p[2]), dgamma(p, p[1], p[2]), dgamma(p, p[1], scale = p[2]),
    dgeom(k, p), dlnorm(p, p[1], p[2]), dlogis(p, p[1], p[2]), dnbinom(k, 3 * p[1], p),
    dnbinom(k, 3 * p[1], mu = p), dnorm(p, p[1], p[2]), dnorm(x, sd = p, log = TRUE), dpois(k, p),
    dt(p, 4 * p[1]), dunif(p, -p[1], 1 + p[2]), dweibull(p, 2 * p[1], p[2]),
    pbeta(p, 2, 3), pchisq(p, 3), pf(p, 3, 4), pt(p, 4), pcauchy(p, p[1], p[2]), pexp(p, p[2]),
    pgamma(p, 2, p[2]), plnorm(p, p[1], p[2]), plogis(p, p[1], p[2], FALSE), pnorm(p),
    pnorm(p, p[1], p[2], FALSE, TRUE), pnorm(c(-Inf, x, Inf), p[1], p[2]),
    punif(p, -p[1], 1 + p[2]),
    pweibull(p, 2 * p[1], p[2], log.p = TRUE),
    qbeta(p, 2, 3), qchisq(p, 3), qf(p, 3, 4), qt(p, 4), qcauchy(p, p[1], p[2]), qexp(p, p[2]),
    qgamma(p, 2, p[2]), qlnorm(p, p[1], p[2]), qlogis(p, p[1], p[2], FALSE),
    qnorm(-p, p[1], p[2], log.p = TRUE), qunif(p, -p[1], p[2]), qweibull(p, 2 * p[1], p[2])
  )
)

# The parameter has no ties, and lies at no kink. Two of the products have zeros at it.
case_parameter <- c(0.31, 0.83, 0.22, 0.67, 0.46, 0.58)

case_data <- function() {
  square <- function(v) matrix(v[c(1:6, 1:3)], 3) + diag(3, 3)
  environment(square) <- globalenv()
  x <- c(0.9, 0.15, 0.4, 1.3, 0.75, 0.05)
  list(
    x = x, xn = c(NA, x[-1]), k = c(2, 0, 1, 3, 1, 2), g = factor(c("b", "a", "b", "a", "c", "c")),
    square = square
  )
}

expect_cases <- function(topic, p = case_parameter, ...) {
  expect_derivatives(derivative_cases[[topic]], p, ..., data = case_data())
}
