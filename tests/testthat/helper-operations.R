# Between them, these use each operation that a lazy array can hold, at each type.
expressions_of_every_operation <- function(complex_math) {
  i <- as_gpu(1:6)
  math <- grep("^cum|acosh", methods::getGroupMembers("Math"), value = TRUE, invert = TRUE)
  floats <- list(
    as_gpu(1:6 / 2), as_gpu(1:6 / 2, "single"), as_gpu(1:6 * 1i), as_gpu(1:6 * 1i, "single")
  )
  tests <- function(x) is.na(x) + is.nan(x) + is.finite(x) + is.infinite(x) + (x == x) + (x != x)
  orders <- function(x) (x < x) + (x <= x) + (x > x) + (x >= x)
  c(
    list(-i * i - i + tests(i) + orders(i) + as.logical(i) + as_gpu(1:2)),
    lapply(floats, function(x) {
      (-x + x * i - x / x)^x + x^2 + tests(x) + as.logical(x) + as.integer(x) +
        if (!is.complex(x)) orders(x) else 0L
    }),
    list((i %% 2L + i %/% 2L + abs(i)) & (!i | i)),
    lapply(floats, function(x) Re(x) + Im(x) + Mod(x) + Arg(x) + abs(x) + Conj(x)),
    lapply(floats[1:2], function(x) {
      terms <- lapply(math, function(name) do.call(name, list(x / 8)))
      Reduce(`+`, terms) + x %% 2 + x %/% 2 + log(x, 3) + acosh(x + 1) + round(x, 1) + signif(x, 2)
    }),
    lapply(floats[3:4], function(z) {
      terms <- lapply(complex_math, function(name) do.call(name, list(z / 8 + 0.25)))
      Reduce(`+`, terms) + log(z, 3) + round(z, 1) + signif(z, 2)
    }),
    list(c(rev(i)[-3], rep(i, each = 2))[c(1:9, NA, 2)], t(rbind(i, i))[cbind(1:2, 2:1)]),
    lapply(floats, function(x) as_gpu(x, setdiff(c("single", "double"), gpu_precision(x)))),
    list(
      gpu_runif(6, 1, 2), gpu_runif(6, 1, 2, precision = "single"), gpu_seq(0, 1, length.out = 6)
    ),
    lapply(floats[1:2], gpu_function(function(x) {
      pmax(x, 1) + pmin(x, 2) + ifelse(x > 1, x, 0) + atan2(x, 2) + pnorm(x) + pmax(i, 2L) +
        pmin(i, 3L) + ifelse(x > 1, i, 0L) + ifelse(x > 1, x * 1i, 0i)
    })),
    list(with_gpu(beta(i, 2) + choose(i, i / 1) + dpois(i / 1, 2) + dnbinom(i, 2, mu = i) +
      pnbinom(i, 2, mu = i) + match(i, 2:9))),
    lapply(c("^d", "^p", "^q"), function(kind) {
      names <- grep(kind, distribution_functions(), value = TRUE)
      Reduce(`+`, lapply(names, function(name) {
        x <- if (grepl("binom|pois", name)) i else i / 8
        parameters <- if (grepl("^.(chisq|exp|pois|t)$", name)) list(i) else list(i, 0.5)
        if (grepl("unif", name)) parameters <- list(0, i)
        do.call(gpu_function(get(name)), c(list(x), parameters))
      }))
    }),
    list(
      gpu_rnorm(600, i) + gpu_rnorm(600, i, i, precision = "single") + gpu_rcauchy(600) +
        gpu_rlogis(600) + gpu_rexp(600) + gpu_rweibull(600, i),
      gpu_rgamma(600, i / 2) + gpu_rbeta(600, i / 2, 2) + gpu_rt(600, i),
      gpu_rpois(600, i^3) + gpu_rbinom(600, i^3, 0.6) + gpu_rgeom(600, 1 / i),
      gpu_sample(6, 600, TRUE) + gpu_sample(1e5, 600) + gpu_sample(6, 600, TRUE, i)
    )
  )
}
