# Programs in plain R, which know nothing of gpuvec. The benchmark and the tests both run them.
#
# `make(n)` gives the arguments of `run`, and `size` is the benchmark's `n`. Those that draw have
# `noise(n)`: how far the result may lie from that of another run. `peer_error` allows for
# a rewrite whose optimiser stops elsewhere.

allowed_error <- function(program, n, expected) {
  if (is.null(program$noise)) {
    c(program$tolerance, 1e-9)[1] * pmax(abs(expected), 1)
  } else {
    program$noise(n)
  }
}

clusters <- function(n, columns, count) {
  centres <- matrix(rnorm(count * columns, sd = 4), count)
  centres[sample(count, n, replace = TRUE), ] + matrix(rnorm(n * columns), n)
}

irls <- function(x, y) {
  beta <- rep(0, ncol(x))
  for (step in 1:25) {
    eta <- drop(x %*% beta)
    mu <- plogis(eta)
    w <- pmax(mu * (1 - mu), 1e-10)
    z <- eta + (y - mu) / w
    information <- t(x) %*% (w * x)
    updated <- drop(solve(information, t(x) %*% (w * z)))
    change <- max(abs(updated - beta))
    beta <- updated
    if (change < 1e-8) break
  }
  c(beta, sqrt(diag(solve(information))), -2 * sum(dbinom(y, 1, mu, log = TRUE)))
}

censored_weibull <- function(time, event, dose) {
  deviance <- function(theta) {
    shape <- exp(theta[1])
    scale <- exp(theta[2] + theta[3] * dose)
    -mean(ifelse(
      event == 1, dweibull(time, shape, scale, log = TRUE),
      pweibull(time, shape, scale, lower.tail = FALSE, log.p = TRUE)
    ))
  }
  fit <- optim(c(0, 0, 0), deviance, method = "BFGS")
  c(fit$par, fit$value)
}

k_means <- function(x, k) {
  centres <- x[1:k, ]
  for (step in 1:10) {
    distances <- sapply(1:k, function(j) rowSums(sweep(x, 2, centres[j, ])^2))
    cluster <- apply(distances, 1, which.min)
    for (j in 1:k) centres[j, ] <- colMeans(x[cluster == j, , drop = FALSE])
  }
  c(centres, table(cluster), sum(apply(distances, 1, min)))
}

mixture_em <- function(x, k) {
  mu <- quantile(x, (1:k) / (k + 1), names = FALSE)
  sigma <- rep(sd(x), k)
  share <- rep(1 / k, k)
  for (step in 1:20) {
    density <- matrix(0, length(x), k)
    for (j in 1:k) density[, j] <- share[j] * dnorm(x, mu[j], sigma[j])
    weight <- density / rowSums(density)
    total <- colSums(weight)
    share <- total / length(x)
    mu <- colSums(weight * x) / total
    sigma <- sqrt(colSums(weight * outer(x, mu, "-")^2) / total)
  }
  c(share, mu, sigma, sum(log(rowSums(density))))
}

components <- function(x) {
  z <- scale(x)
  spectrum <- eigen(cor(x), symmetric = TRUE)
  scores <- z %*% spectrum$vectors[, 1:3]
  fit <- prcomp(x, scale. = TRUE, rank. = 3)
  c(cumsum(spectrum$values) / ncol(x), apply(scores, 2, var), fit$sdev, colMeans(abs(fit$x)))
}

permutation_test <- function(a, b, rounds) {
  pooled <- c(a, b)
  observed <- mean(a) - mean(b)
  differences <- replicate(rounds, {
    shuffled <- sample(pooled)
    mean(shuffled[seq_along(a)]) - mean(shuffled[-seq_along(a)])
  })
  c(mean(abs(differences) >= abs(observed)), sd(differences) * sqrt(length(a)))
}

bootstrap <- function(x, rounds) {
  n <- length(x)
  resamples <- matrix(sample(x, n * rounds, replace = TRUE), nrow = n)
  medians <- apply(resamples, 2, median)
  ratios <- apply(resamples, 2, function(v) sd(v) / mean(v))
  c(quantile(medians, c(0.025, 0.975)), sd(medians), mean(ratios))
}

neural_network <- function(x, label, w1, w2) {
  n <- nrow(x)
  target <- matrix(0, n, ncol(w2))
  target[cbind(seq_len(n), label)] <- 1
  b1 <- numeric(ncol(w1))
  for (epoch in 1:15) {
    hidden <- pmax(sweep(x %*% w1, 2, b1, "+"), 0)
    scores <- hidden %*% w2
    p <- exp(scores - apply(scores, 1, max))
    p <- p / rowSums(p)
    error <- (p - target) / n
    back <- (error %*% t(w2)) * (hidden > 0)
    w2 <- w2 - 0.1 * t(hidden) %*% error
    w1 <- w1 - 0.1 * crossprod(x, back)
    b1 <- b1 - 0.1 * colSums(back)
  }
  c(-mean(log(rowSums(p * target))), mean(max.col(p, "first") == label))
}

grouped_summaries <- function(income, region, age) {
  band <- findInterval(age, c(18, 30, 45, 65))
  adult <- band %in% 1:3
  relative <- income / ave(income, region)
  c(
    tapply(income, region, median), tapply(relative, list(band, region %% 4), sd),
    rowsum(cbind(income, adult), band), tabulate(region[adult]),
    cor(rank(income), age), age[order(region, -income)][1:10]
  )
}

heat_stencil <- function(u, steps) {
  n <- nrow(u)
  i <- 2:(n - 1)
  for (step in seq_len(steps)) {
    u[i, i] <- u[i, i] + 0.2 * (u[i - 1, i] + u[i + 1, i] + u[i, i - 1] + u[i, i + 1] - 4 * u[i, i])
  }
  c(rowMeans(u), max(u[i, i]), sum(u[upper.tri(u)]))
}

asian_option <- function(paths, days) {
  dt <- 1 / days
  shocks <- matrix(rnorm(paths * days, (0.03 - 0.02) * dt, 0.2 * sqrt(dt)), paths, days)
  prices <- 100 * exp(t(apply(shocks, 1, cumsum)))
  payoff <- exp(-0.03) * pmax(rowMeans(prices) - 100, 0)
  c(mean(payoff), sd(payoff), 10 * mean(apply(prices, 1, min) < 80))
}

kernel_regression <- function(x, y, points) {
  grid <- seq(min(x), max(x), length.out = points)
  bandwidth <- 0.9 * min(sd(x), IQR(x) / 1.34) * length(x)^-0.2
  weights <- dnorm(outer(grid, x, "-") / bandwidth)
  fitted <- as.vector(weights %*% y) / rowSums(weights)
  c(fitted, grid[which.max(rowMeans(weights))])
}

mini_batches <- function(x, y, w1, w2, size) {
  loss <- 0
  for (step in 1:32) {
    rows <- ((step - 1) %% (nrow(x) %/% size)) * size + 1:size
    batch <- x[rows, ]
    hidden <- tanh(batch %*% w1)
    error <- hidden %*% w2 - y[rows]
    loss <- 0.9 * loss + 0.1 * mean(error^2)
    back <- tcrossprod(error, w2) * (1 - hidden^2)
    w2 <- w2 - 0.05 * crossprod(hidden, error) / size
    w1 <- w1 - 0.05 * crossprod(batch, back) / size
  }
  c(loss, w2)
}

fractal <- function(re, im, steps) {
  x <- y <- count <- 0 * re
  for (step in seq_len(steps)) {
    inside <- x * x + y * y <= 4
    old <- x[inside]
    x[inside] <- old * old - y[inside] * y[inside] + re[inside]
    y[inside] <- 2 * old * y[inside] + im[inside]
    count[inside] <- count[inside] + 1
  }
  c(mean(count), mean(count == steps))
}

page_rank <- function(links) {
  n <- nrow(links)
  out <- Matrix::rowSums(links)
  moves <- links / pmax(out, 1)
  rank <- rep(1 / n, n)
  for (step in 1:100) {
    stranded <- sum(rank * (out == 0))
    updated <- 0.85 * as.vector(rank %*% moves) + (0.85 * stranded + 0.15) / n
    change <- sum(abs(updated - rank))
    rank <- updated
    if (change < 1e-10) break
  }
  n * c(max(rank), rank[1:10])
}

nearest_neighbours <- function(known, y, new, k) {
  distances <- outer(rowSums(new^2), rowSums(known^2), "+") - 2 * tcrossprod(new, known)
  nearest <- apply(distances, 1, function(d) order(d)[1:k])
  fitted <- colMeans(matrix(y[nearest], k))
  c(mean(fitted), sd(fitted), fitted[1:5])
}

factorisation <- function(v, w, h) {
  for (step in 1:30) {
    h <- h * crossprod(w, v) / (crossprod(w) %*% h + 1e-9)
    w <- w * tcrossprod(v, h) / (w %*% tcrossprod(h) + 1e-9)
  }
  c(sqrt(mean((v - w %*% h)^2)), colMeans(w))
}

list(
  irls = list(run = irls, size = 5e5, make = function(n) {
    x <- cbind(1, matrix(rnorm(n * 19), n))
    list(x, rbinom(n, 1, plogis(x %*% seq(-1, 1, length.out = 20))))
  }),
  likelihood = list(
    run = censored_weibull, size = 3e5, tolerance = 1e-5, peer_error = 1e-3,
    make = function(n) {
      dose <- runif(n)
      life <- rweibull(n, 1.5, exp(1 - dose))
      list(pmin(life, 2), as.double(life < 2), dose)
    }
  ),
  k_means = list(run = k_means, size = 1e5, make = function(n) list(clusters(n, 10, 6), 6)),
  em = list(run = mixture_em, size = 1e6, make = function(n) list(clusters(n, 1, 3)[, 1], 3)),
  pca = list(run = components, size = 2.5e5, make = function(n) list(clusters(n, 40, 6))),
  permutation = list(
    run = permutation_test, size = 1e5, noise = function(n) 0.4,
    make = function(n) list(rnorm(n), rnorm(n), 200)
  ),
  bootstrap = list(
    run = bootstrap, size = 2.5e4, noise = function(n) 2 / sqrt(n),
    make = function(n) list(rexp(n), 1000)
  ),
  network = list(run = neural_network, size = 3e4, make = function(n) {
    x <- clusters(n, 20, 5) / 4
    label <- max.col(x[, 1:5], "first")
    list(x, label, matrix(rnorm(20 * 64), 20) / 5, matrix(rnorm(64 * 5), 64) / 8)
  }),
  groups = list(run = grouped_summaries, size = 1.5e6, make = function(n) {
    list(rlnorm(n, 10), sample(200L, n, replace = TRUE), runif(n, 0, 90))
  }),
  stencil = list(run = heat_stencil, size = 2e6, make = function(n) {
    list(matrix(runif(floor(sqrt(n))^2), floor(sqrt(n))), 100)
  }),
  option = list(
    run = asian_option, size = 7e4, noise = function(n) 70 / sqrt(n),
    make = function(n) list(n, 252)
  ),
  smoother = list(run = kernel_regression, size = 8e4, make = function(n) {
    x <- runif(n, 0, 10)
    list(x, sin(x) + rnorm(n), 500)
  }),
  batches = list(run = mini_batches, size = 2^18, make = function(n) {
    x <- matrix(rnorm(n * 32), n)
    first <- matrix(rnorm(32 * 64), 32) / 6
    list(x, sin(x[, 1]) + x[, 2] * x[, 3], first, matrix(rnorm(64)) / 8, n %/% 16)
  }),
  fractal = list(run = fractal, size = 2e6, make = function(n) {
    list(runif(n, -2, 0.5), runif(n, -1.2, 1.2), 50)
  }),
  page_rank = list(run = page_rank, size = 2e6, make = function(n) {
    ends <- ceiling(n * runif(8 * n)^2)
    list(Matrix::sparseMatrix(sample(n, 8 * n, replace = TRUE), ends, x = 1, dims = c(n, n)))
  }),
  neighbours = list(run = nearest_neighbours, size = 2e4, make = function(n) {
    known <- matrix(rnorm(n * 16), n)
    list(known, known[, 1] + rnorm(n), matrix(rnorm(n %/% 20 * 16), ncol = 16), 10)
  }),
  factors = list(run = factorisation, size = 1e4, make = function(n) {
    columns <- max(n %/% 10, 20)
    shapes <- list(c(n, columns), c(n, 16), c(16, columns))
    lapply(shapes, function(shape) array(runif(prod(shape)), shape))
  })
)
