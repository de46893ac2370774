test_that("lm() gives R's whole fit", {
  d <- mixed_frame(gaps = 4)
  expect_objects(data = list(d = d, v = d$y, u = d$z), alist(
    lm(y ~ x + z, d), lm(y ~ x * g + o + s + l, d),
    lm(count ~ 0 + g:z + day, d, x = TRUE, y = TRUE),
    lm(y ~ poly(z, 3) + log(w), d, weights = w, offset = z), lm(cbind(y, w) ~ x + g, d),
    lm(y ~ x + offset(z), d, subset = g != "a", na.action = na.exclude), lm(v ~ u),
    lm(y ~ g * o, d, contrasts = list(g = "contr.sum")), lm(y ~ factor(k) + I(z^2), d),
    lm(y ~ splines::bs(z, 5) + splines::ns(w, 3), d), lm(y ~ z, d, weights = hit), lm(y ~ 1, d),
    lm.fit(cbind(1, u), v), lm.wfit(cbind(a = 1, b = u), v, u), lm(y ~ ., d[c("y", "x", "g")])
  ))
})

test_that("dependent columns get R's pivots and NA coefficients", {
  d <- mixed_frame()
  d <- d[d$g != "a" | d$o != "2", ]
  expect_objects(data = list(d = d), tidy = without_noise, alist(
    lm(y ~ x + I(2 * x) + z, d), lm(y ~ g:o + x, d), lm(y ~ I(0 * x) + g + I(g == "a") + z, d),
    glm(hit ~ x + z + I(x - z) + g, binomial, d), lm(cbind(y, w) ~ x + I(-x), d)
  ))
})

test_that("what users ask of a fit is R's, and fetches nothing", {
  calls <- alist(
    summary(fit), predict(fit), predict(fit, d, se.fit = TRUE), residuals(fit),
    resid(fit, "pearson"),
    anova(fit), vcov(fit), hatvalues(fit), fitted(fit), AIC(fit), confint.default(fit), nobs(fit),
    anova(update(fit, . ~ . - z), fit), model.matrix(fit), cooks.distance(fit)
  )
  fits <- alist(
    lm(y ~ x + g + poly(w, 2) + z, d), lm(y ~ x + z, d, weights = w, na.action = na.exclude),
    glm(hit ~ x + g + z, binomial, d)
  )
  for (fit in fits) {
    with_fit <- lapply(calls, function(asked) call("{", call("<-", quote(fit), fit), asked))
    data <- list(d = mixed_frame(gaps = 3))
    expect_objects(with_fit, data, 1e-8, doors = "gpu_run")
    expect_objects(with_fit[c(1, 3, 6, 8)], data, doors = "with_gpu")
  }
})

test_that("bad input gets R's warning or error", {
  d <- mixed_frame(gaps = 3)
  d$one <- factor("only")
  must_fail(expect_objects(data = list(d = d), on_device = FALSE, alist(
    lm(y ~ I(1 / (z > 0.5)), d), lm(y ~ one, d), lm(y ~ x, d, subset = z > 2),
    lm(y ~ x, d, na.action = na.fail),
    lm(y ~ x, d, na.action = na.pass), lm(y ~ z^x, d), lm(y ~ z, d, weights = -w), lm(s ~ z, d),
    lm(y ~ x + I(2 * x), d, singular.ok = FALSE), lm(y ~ z[1:150], d),
    predict(lm(y ~ g, d[d$g != "a", ]), d)
  )))
  expect_objects(data = list(d = d), on_device = FALSE, alist(
    coef(lm(y ~ y + z, d)), coef(lm(y ~ 0, d)), coef(lm(y ~ log(x), d)), coef(lm(g ~ z, d)),
    predict(lm(y ~ z + I(2 * z), d), d)
  ))
})

# The certified values are those of NIST's Statistical Reference Datasets.
test_that("lm() is at least as near as R to the certified values of Longley and Wampler", {
  longley <- with(datasets::longley, data.frame(
    y = round(Employed * 1000), GNP.deflator, GNP = round(GNP * 1000),
    Unemployed = round(Unemployed * 10),
    Armed.Forces = round(Armed.Forces * 10), Population = round(Population * 1000), Year
  ))
  powers <- outer(0:20, 1:5, `^`)
  # Wampler's third to fifth problems add multiples of this, which is orthogonal to the powers.
  noise <- c(759, -2048, 2048, -2048, 2523, -2048, 2048, -2048, 1838, -2048, 2048)
  noise <- c(noise, rev(noise)[-1])
  expect_same(c(sum(noise), noise %*% powers), numeric(6))
  wampler <- function(y) data.frame(y, powers)
  cases <- list(
    list(longley, c(
      -3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683,
      -1.03322686717359,
      -0.511041056535807e-01, 1829.15146461355
    )),
    list(wampler(round(1 + powers %*% 10^-(1:5), 5)), 10^-(0:5))
  )
  for (size in c(0, 1, 100, 1e4)) {
    cases <- c(cases, list(list(wampler(1 + rowSums(powers) + size * noise), rep(1, 6))))
  }
  for (case in cases) {
    error_of <- function(fit) max(abs(coef(fit) / case[[2]] - 1))
    profile <- gpu_profile(with_gpu(lm(y ~ ., as_gpu_frame(case[[1]]))))
    expect_gt(profile$launches, 0)
    expect_lte(error_of(profile$value), max(error_of(lm(y ~ ., case[[1]])), 1e-13))
  }
})

test_that("a fit holds bare handles and no mask, and opens without gpuvec", {
  d <- mixed_frame()
  formula <- stats::as.formula("hit ~ x + g", globalenv())
  fit <- with_gpu(glm(formula, binomial, as_gpu_frame(d)))
  for (part in list(fit$residuals, fit$qr$qr, fit$model$x, fit$model$g)) {
    expect_true(has_node(part) && !is_gpu(part))
  }
  expect_false(cpp_holds(fit, FALSE, TRUE))
  file <- withr::local_tempfile()
  saveRDS(fit, file)
  script <- sprintf(
    "x <- readRDS('%s'); cat(sum(hatvalues(x)), isNamespaceLoaded('gpuvec'))",
    normalizePath(file, "/")
  )
  output <- system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(script)), stdout = TRUE)
  expect_same(utils::tail(output, 1), "4 FALSE")
})

test_that("a fit leaves R's methods, the options and the user's frame as they were", {
  state <- function() {
    list(options(), cpp_is_placing(), the$code, utils::getS3method("model.frame", "default"))
  }
  d <- as_gpu_frame(mixed_frame())
  before <- state()
  with_gpu(list(summary(lm(y ~ x, d)), aggregate(y ~ g, d, mean), p.adjust(d$z)))
  expect_error(with_gpu(lm(y ~ I(x / 0), d)), "NA/NaN/Inf")
  expect_same(state(), before)
  summary.lm <- function(object, ...) "the user's"
  expect_same(with_gpu(summary(lm(y ~ x, d))), "the user's")
})

test_that("with_gpu() uploads no plain data, and gpu_run() uploads each column once", {
  withr::local_options(gpuvec.min_length = 1000)
  d <- mixed_frame(5000)
  x <- as_gpu(1:3)
  expect_same(gpu_profile(with_gpu(lm(y ~ x + g, d)))$launches, 0)
  profile <- gpu_profile(gpu_run(summary(glm(hit ~ x + z + g, binomial, d))))
  expect_lt(profile$bytes_up, 5000 * (4 + 8 + 8 + 4) + 5000)
  expect_lt(profile$bytes_down, 5000)
})

test_that("a fit reaches the device however its data are given, and evaluates them once", {
  d <- mixed_frame()
  form <- y ~ x + g
  made <- 0
  make <- function() {
    made <<- made + 1
    d
  }
  through <- function(...) lm(...)
  delayed <- function(a, b) lm(a ~ b)
  expect_objects(doors = "gpu_run", tidy = coef, alist(
    lm(form, make()), through(form, data = d), delayed(d$y, d$x), lm(d$y ~ d$x), with(d, lm(y ~ x)),
    do.call("lm", list(form, quote(d))), stats::lm(form, d[-1, ])
  ))
  expect_same(made, 2)
})
