# nolint start: cyclocomp_linter, seq_linter, brace_linter. The cases are written as users write.
# Each rule of compiled loops against R's own function.

awkward <- c(0, -1.5, 2, NA, NaN, Inf, -Inf, 0.25, 7, -3, 1e300, 0.5)
wholes <- c(0L, -1L, 2L, NA, 7L, -9L, 100L, 3L, 1L, 46340L, -2L, 5L)
flags <- rep(c(TRUE, FALSE, NA), 4)
numbers <- c(1 + 2i, -1i, 0.5, -2 + 0.1i)[rep(1:4, 3)]
grid <- matrix(sin(1:60), 12)
named <- c(a = 1, b = 2.5, c = -1)
labelled <- matrix(1:6 / 2, 2, dimnames = list(c("r", "s"), c("a", "b", "c")))
frame <- data.frame(
  x = cos(1:12), k = 1:12, g = factor(rep(c("u", "v"), 6)), t = letters[c(1:6, 1:6)]
)
settings <- list(rate = 2, steps = list(first = 1:3), method = "fast")
size <- 5

test_that("operators and maths keep R's types, NA and promotion", {
  operands <- alist(awkward[i], wholes[13 - i], flags[i])
  pairs <- expand.grid(a = 1:3, b = 1:3)
  expect_bodies(lapply(c(
    "+", "-", "*", "/", "^", "%%", "%/%", "==", "<", ">=", "&", "|"
  ), function(name) {
    call(
      "suppressWarnings",
      as.call(c(
        quote(list), Map(function(a, b) call(name, operands[[a]], operands[[b]]), pairs$a, pairs$b)
      ))
    )
  }))
  maths <- c(
    "!", "-", "+", "abs", "sign", "sqrt", "floor", "ceiling", "trunc", "round", "signif", "exp",
    "expm1", "log", "log1p", "log2", "log10", "atan", "asin", "acos", "sinh", "cosh", "tanh",
    "asinh", "acosh", "atanh", "lgamma", "is.na", "is.nan", "is.finite", "is.infinite",
    "as.integer", "as.logical", "as.numeric", "Re", "Mod", "isTRUE"
  )
  expect_bodies(lapply(maths, function(name) {
    call("suppressWarnings", as.call(c(quote(list), lapply(operands, function(x) call(name, x)))))
  }))
  expect_bodies(alist(
    sin(i) + cos(i) * tan(i), c(sinpi(i / 4), cospi(i / 3), gamma(i / 2), digamma(i), trigamma(i)),
    log(i, 3), round(i / 7, 2), atan2(i, -2), beta(i, 2) + lbeta(2, i),
    choose(20, i) + lchoose(20, i), factorial(i), xor(i > 3, flags[i]),
    pmax(awkward[i], 0, wholes[i]), pmin(grid[i, ], 0), pmax(wholes[i], 1L, na.rm = TRUE),
    ifelse(flags[i], 1L, 2.5), ifelse(grid[i, ] > 0, i, NA), ifelse(named > i / 4, "up", "down"),
    numbers[i]^2 / (1 + numbers[i]) - i,
    c(Mod(numbers[i]), Arg(numbers[i]), Im(Conj(sqrt(numbers[i])))),
    exp(complex(real = i / 9, imaginary = 1)), sum(numbers * i), mean(numbers + i), as.complex(i),
    named * i, 1:6 + c(i, 2), labelled * i + 1:2
  ))
})

test_that("distributions take their tails and logarithms", {
  expect_bodies(alist(
    dnorm(i / 3, 1, 2, log = TRUE), pnorm(grid[i, ], lower.tail = FALSE), qnorm(i / 13, sd = i),
    dgamma(i, 2, rate = 3), pgamma(i, 2, scale = i), dpois(i, 3), ppois(1:3, i), dbinom(i, 12, 0.3),
    pbinom(3, i, 0.5), dbeta(i / 13, 2, 3), pbeta(0.3, i, 2), dt(1, i), pt(-2, i, log.p = TRUE),
    qt(0.975, i), qt(c(1e-9, 0.3, 0.5, 0.6), i + 0.5), pchisq(3, i), dexp(i, 0.2), qexp(0.4, i),
    plogis(i), qlogis(i / 13), dunif(i, 2, 5), dnbinom(i, 3, mu = 2),
    qchisq(0.9, size) * i
  ))
})

test_that("subscripts are R's", {
  expect_bodies(before = alist(x <- grid[i, ], m <- matrix(1:6 * i, 2)), alist(
    x[2], x[c(1, 3)], x[-1], x[-(i %% 5 + 1)], x[x > 0], x[c(TRUE, FALSE)], x[i], x[i - 3],
    x[c(i, NA, 0)], x[-c(1, i)], x[[i %% 5 + 1]], x[flags[i]], x[], x[2:(i %% 3 + 2)], x[2.9],
    x[integer()], x[length(x)], m[2, 3], m[, 2], m[i %% 2 + 1, ], m[, c(1, 3)], m[, -1],
    m[1, , drop = FALSE], m[m > 9], m[[4]], m[c(TRUE, FALSE), 2:3], named["b"] * i,
    named[["c"]] + i, (named * i)[2:3], (named * i)[-1], (labelled * i)["r", ],
    (labelled + i)[, c("a", "c")], (labelled + i)[1, 2], grid[i, i %% 5 + 1], frame$x[i],
    frame[i, "k"], frame[["k"]][[i]], frame[i, ]$x, frame$t[i], frame$x[frame$g == "u"] * i,
    frame$g[i] == "v", frame[frame$k > i - 2, ]$k, nrow(frame[1:i, ]),
    with(frame[c(i, 1), ], x * k), settings$steps$first[i %% 3 + 1] * settings[["rate"]],
    is.null(settings$other), unname(labelled[c("r", "s")[i %% 2 + 1], ])
  ))
})

test_that("assignment changes only its own variable, and widens and lengthens as in R", {
  expect_bodies(before = alist(x <- grid[i, ]), lapply(expression(
    y[2] <- i, y[y > 0] <- 0, y[c(1, 1, 3)] <- 1:3, y[-2] <- c(1, i), y[] <- rev(y), y[i] <- 1i,
    y[[3]] <- NA, y[y > 0] <- y[y > 0]^2,
    y[order(y)] <- 1:5, names(y) <- letters[1:5], {
      y <- rep(NA, 3)
      if (i > 6) y[2] <- i
    }, {
      y <- c()
      for (k in seq_len(i - 1)) y[k] <- k^2
    }, {
      y <- NULL
      for (k in x) if (k > 0.5) y <- c(y, k)
    }, {
      y <- c(1, 1)
      for (k in 3:(i + 3)) y[k] <- y[k - 1] + y[k - 2]
    }, {
      y <- matrix(0L, 3, 3)
      for (r in 1:3) for (s in 1:r) y[r, s] <- r * s + i
      y[, 3] <- y[3, ]
    }, {
      y <- list(a = 1, b = x)
      for (k in 1:i) y$b[2] <- y$a <- y$a + k
    }, {
      z <- y
      z[1] <- 0
      w <- z
      z[2] <- 0
      y <- c(y, w, z)
    }
  ), function(change) bquote({
    y <- x
    .(change)
    list(y, x)
  })))
})

test_that("vectors are made and joined as in R", {
  expect_bodies(before = alist(x <- grid[i, ]), alist(
    c(i, 2.5, TRUE), c(a = i, b = x[1:2]), c(named, i), c(NULL, i), i:3, seq_len(i - 1),
    seq_along(x), seq(i), seq(2, i), seq(0, i, by = 0.7), seq(1L, i + 1L, by = 2L),
    seq(0.1, i, length.out = 4), seq(0.5, by = i, length.out = 3), rep(i, 3), rep(x, 2),
    rep(x, each = i), rep(1:2, c(i, 2)), rep(x, length.out = i), rep_len(1:2, i), numeric(i),
    integer(size), logical(2), vector("numeric", i), rev(x), rev(named * i), diff(x), diff(x, 2),
    head(x, i), tail(x, 2), head(x, -1), append(x, i), unname(named * i),
    setNames(x[1:2], c("p", "q")), unlist(list(a = i, b = 1:2)), length(x[x > 0]),
    sapply(1:3, function(k) k * i), sapply(1:3, function(k) c(k, i)), vapply(x, abs, 0),
    replicate(2, i + 1),
    data.frame(a = x, b = i)$b
  ))
})

test_that("summaries and order statistics are R's, with NA and ties", {
  for (data in alist(round(grid[i, ] * 2), wholes[i:12], awkward[c(i, 1:3, 9)], grid[1:i, 1] > 0)) {
    expect_bodies(before = list(bquote(x <- .(data))), alist(
      c(sum(x), sum(x, 1L, na.rm = TRUE), max(x), min(x, 0L), range(x)),
      c(mean(x), mean(x, na.rm = TRUE), prod(x)),
      c(any(x > 1), all(x > -2), all(x > -9, na.rm = TRUE), anyNA(x)),
      c(var(x), sd(x), sd(x, na.rm = TRUE)), list(median(x), median(x, na.rm = TRUE)),
      quantile(x, c(0, 0.1, 0.5, 0.975), na.rm = TRUE),
      list(sort(x), sort(x + 0, decreasing = TRUE), order(x), order(x, decreasing = TRUE)),
      list(rank(x), rank(x, ties.method = "min"), rank(x, ties.method = "first")),
      list(which(x > 0), which.max(x), which.min(x)),
      list(cumsum(x), cumprod(x), cummax(x), cummin(x)),
      list(match(2, x), 0:2 %in% x, unique(x), duplicated(x), anyDuplicated(x))
    ))
  }
  expect_bodies(before = alist(x <- grid[i, ], y <- grid[13 - i, ]^2), alist(
    cor(x, y), cov(x, y), cor(x, y, method = "spearman"), cor(cbind(x, y)), var(cbind(x, y)),
    weighted.mean(x, y), mad(x), IQR(x), tabulate(c(i, 2, 2), 5), setdiff(1:5, i),
    quantile(x, i / 12, names = FALSE), mean(x, trim = 0.2), mean(c(1:9, i), i / 25),
    mean(c(x, NA), trim = 0.25, na.rm = TRUE)
  ))
})

test_that("sets, intervals and runs are R's", {
  expect_bodies(before = alist(x <- round(2 * grid[i, ]), k <- wholes[i:12]), alist(
    intersect(x, c(2, 1, 0)), intersect(k, c(7L, NA, 5L)), union(x, named), union(k, 1:3),
    findInterval(x, c(-1, 0, 0, 1.5)), findInterval(grid[1:2, ], sort(x)), rle(x)$lengths,
    rle(x > 0)$values, max(rle(frame$t[c(i, i, 1, 7)])$lengths), with(rle(x), lengths[values > 0])
  ))
})

test_that("small matrices are R's", {
  expect_bodies(before = alist(
    x <- grid[i, 1:3], m <- matrix(sin(i * (1:9)^2), 3), s <- crossprod(m) + diag(3)
  ), alist(
    m %*% m, m %*% x, x %*% m, x %*% x, drop(t(x) %*% s %*% x), x %*% t(x), crossprod(m, x),
    tcrossprod(x), t(m), t(x), solve(s), solve(s, x), solve(s, m), chol(s), det(m), diag(m),
    diag(x), diag(i, 2), outer(x, 1:2), outer(x, x, "+"), outer(1:2, x, function(a, b) a^b),
    matrix(x, 3, 2), matrix(1:6 * i, ncol = 2, byrow = TRUE), cbind(1, x), rbind(x, b = 2),
    cbind(m, 0), rbind(m, m), rowSums(m), colMeans(m), rowMeans(labelled * i), apply(m, 1, max),
    apply(m, 2, range), dim(m), nrow(m) * NCOL(x),
    solve(crossprod(cbind(1, x)), crossprod(cbind(1, x), x^2)), labelled %*% x
  ))
})

test_that("scale(), sweep() and mvrnorm() are R's", {
  expect_bodies(before = alist(x <- grid[i, ], m <- labelled * i + grid[i, 1]), alist(
    as.vector(scale(x)), as.vector(scale(m, FALSE)), sum(scale(m, scale = FALSE)^2),
    sweep(m, 2, colMeans(m)), sweep(m, 1, x[1:2], "/"), sweep(grid, 2, x, `*`),
    cor(grid[1, ], x, method = "spearman")
  ))
  skip_if_not_installed("MASS")
  sigma <- crossprod(labelled) + diag(3)
  plain <- unname(sigma)
  expect_bodies(alist(
    MASS::mvrnorm(4, c(0, i, 1), sigma), MASS::mvrnorm(1, named, plain),
    MASS::mvrnorm(size, numeric(3), plain), MASS::mvrnorm(mu = 1:3, Sigma = plain),
    with(list(z = MASS::mvrnorm(5, 1:3, plain)), list(
      z[, 1], z[1:2, ], t(z), 2 * z, z %*% plain, crossprod(z), cov(z), cor(z), colMeans(z),
      apply(z, 1, max), data.frame(z)$X1
    ))
  ))
  out <- numeric(100)
  gpu_run(draws = "gpu", for (i in 1:100) out[i] <- sum(drawn <- MASS::mvrnorm(2, 1:3, plain)))
  expect_equal(out[100], sum(drawn))
})

test_that("branches, loops and helpers run as in R", {
  scaled <- function(x, by = 2 * shift, shift = 1, ...) sum(x, ...) * by + shift
  sign_of <- function(x) {
    if (is.na(x)) return(NA)
    if (x < 0) return(-1L)
    0.5
  }
  chosen <- function(x, how = c("twice", "half"), weight) {
    how <- match.arg(how)
    if (missing(weight)) weight <- 1
    weight * switch(how, twice = 2 * x, half = x / 2)
  }
  expect_bodies(as.list(expression(
    if (i > 3) 1L else 2.5, if (i > 3) i, if (i %% 2 == 0) c(1, 2) else NA, flags[i] && i > 4,
    flags[i] || i > 4, switch(i %% 4 + 1, 1, 2L, NULL),
    switch(settings$method, slow = stop("no"), fast = , quick = i, 0),
    switch(frame$t[i], a = 1, b = , c = 2, 3), scaled(i), scaled(shift = i, c(1, NA), na.rm = TRUE),
    sign_of(awkward[i]),
    chosen(i), chosen(i, "h", 3), (function(k) k + i)(2), base::sqrt(i), {
      total <- 0L
      for (k in 1:i) {
        if (k == 3) next
        if (k > 8) break
        total <- total + if (k > 5) 0.5 else k
      }
      list(total, k)
    }, {
      a <- 1
      b <- i
      while (b < 100) {
        kept <- a
        a <- b
        b <- kept + b
      }
      c(a, b, kept)
    }, {
      z <- 0
      repeat {
        z <- z^2 + complex(real = i / 12, imaginary = 0.6)
        if (Mod(z) > 2 || i < 5) break
      }
      z
    }, {
      u <- 1:2
      v <- c(i, 0L)
      for (k in seq_len(i)) {
        w <- u
        u <- v
        v <- w + 1L
      }
      c(u, v)
    }, {
      state <- "low"
      for (k in 1:i) state <- if (state == "low") "high" else "low"
      state
    }, {
      stopifnot(i > 0, is.numeric(i))
      local_step <- function(k) k * i
      local_step(local_step(2))
    }
  )))
})

test_that("each sampler gives R's numbers, and leaves R's seed", {
  expect_bodies(alist(
    runif(1), runif(3, -i, i), rnorm(size), rnorm(2, c(0, i), i), rlnorm(2), rcauchy(1, i),
    rlogis(2, 1, 2), rweibull(2, i), rbinom(4, 1, plogis(rnorm(4))),
    sample(3, 1, prob = c(i, 4, 4)), sample(5, 4, prob = grid[i, ]^2),
    sample(0:3, 6, TRUE, c(1, 1, 2, 1)), t.test(rnorm(6), rnorm(6, 1))$p.value,
    cor(rnorm(5), runif(5)), rnorm(mean = runif(1), n = 2),
    rnorm(0)
  ))
  expect_bodies(alist(
    rexp(2, i), rgamma(2, 3, rate = 2), rgamma(1, 2, i), rbeta(1, 2, 3), rchisq(2, size), rt(2, 4),
    rf(1, 3, 4), rpois(3, c(1, 50, 0)), rbinom(1, 500, 0.4), rgeom(2, 0.2), rnbinom(1, 3, 0.5),
    rnbinom(1, 3, mu = 2), sample(6), sample(grid[i, ], 3), sample.int(1e5, 1),
    sample(c("H", "T"), 3, replace = TRUE), mean(frame$x[sample(frame$g) == "u"]),
    cor(frame[sample(12, replace = TRUE), ]$x, 1:12),
    rnorm(2) + runif(1)
  ))
  expect_bodies(alist(sample(awkward, replace = TRUE)))
})
# nolint end
