test_that("glm() gives R's whole fit in each family and link", {
  families <- c(
    lapply(c("logit", "probit", "cauchit", "cloglog"), function(link) {
      bquote(glm(hit ~ x + g, binomial(.(link)), d))
    }),
    lapply(c("log", "identity", "sqrt"), function(link) {
      bquote(glm(count ~ z, poisson(.(link)), d))
    }),
    lapply(c("inverse", "identity", "log"), function(link) {
      bquote(glm(size ~ z, Gamma(.(link)), d))
    }),
    alist(
      glm(size ~ z, inverse.gaussian, d), glm(size ~ z, gaussian("log"), d),
      glm(y ~ x + o, data = d),
      glm(count ~ x, quasipoisson, d, offset = log(w)), glm(z ~ x, quasibinomial, d, weights = w),
      glm(size ~ z, quasi(power(1 / 3), "mu"), d), glm(cbind(count, k) ~ z, "binomial", d),
      glm(g ~ z, binomial, d), glm(l ~ z, binomial, d, weights = count),
      glm(count ~ x, MASS::negative.binomial(3), d),
      glm(hit ~ z, binomial("log"), d, start = c(-1, 0)),
      glm.fit(cbind(1, d$z), d$hit, family = binomial())
    )
  )
  data <- list(d = mixed_frame(gaps = 3))
  expect_objects(families, data, 1e-9, doors = "gpu_run")
  expect_objects(families[c(1, 5, 14, 17)], data, 1e-9, doors = "with_gpu")
})

test_that("glm() warns and fails as R's does", {
  d <- mixed_frame()
  brief <- function(fit) fit[c("converged", "iter", "boundary")]
  expect_objects(data = list(d = d), tidy = brief, alist(
    glm(x > 0 ~ x, binomial, d), glm(hit ~ x, binomial, d, control = list(maxit = 2)),
    glm(z ~ x, binomial, d)
  ))
  must_fail(expect_objects(data = list(d = d), on_device = FALSE, alist(
    glm(y ~ x, binomial, d), glm(x ~ z, poisson, d), glm(hit ~ x, binomial("log"), d),
    glm(y ~ x, 3, d),
    glm(hit ~ I(1 / hit), binomial, d), glm(hit ~ x, binomial, d, weights = -w)
  )))
})
