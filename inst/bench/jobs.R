# Twenty whole jobs, as R users write them, of the kinds that they call slow. run-jobs.R times them.
# None was written around what gpuvec supports.
#
# A job's `data` are made beforehand, in plain R. Its `code` is what is timed, and ends with its
# answer. size() scales a count from the full size, at which base R takes about two seconds.

job <- function(code, data = NULL) {
  list(code = substitute(code), data = substitute(data))
}

simulations <- list(
  power_curve = job({
    power_at <- function(n, effect, runs) {
      p <- replicate(runs, {
        control <- rnorm(n)
        treated <- rnorm(n, mean = effect)
        t.test(control, treated)$p.value
      })
      mean(p < 0.05)
    }
    sapply(c(10, 20, 40, 80), power_at, effect = 0.5, runs = size(5000))
  }),
  coverage = job({
    runs <- size(2500)
    results <- data.frame(estimate = numeric(runs), covered = logical(runs))
    for (i in 1:runs) {
      x <- runif(100, 0, 10)
      y <- 2 + 0.5 * x + rnorm(100, sd = 0.3 * x)
      fit <- lm(y ~ x)
      interval <- confint(fit)["x", ]
      results$estimate[i] <- coef(fit)["x"]
      results$covered[i] <- interval[1] < 0.5 & 0.5 < interval[2]
    }
    colMeans(results)
  }),
  birthdays = job({
    runs <- size(2e4)
    chance <- numeric(12)
    for (k in 1:12) {
      shared <- replicate(runs, any(duplicated(sample(1:365, 5 * k, replace = TRUE))))
      chance[k] <- mean(shared)
    }
    chance
  }),
  retirement = job({
    paths <- size(1e5)
    wealth <- rep(1e6, paths)
    for (month in 1:360) {
      growth <- rnorm(paths, 0.005, 0.04)
      wealth <- pmax(wealth * (1 + growth) - 4500, 0)
    }
    c(ruined = mean(wealth == 0), quantile(wealth, c(0.5, 0.9)))
  })
)

resampling <- list(
  bootstrap = job(data = {
    d <- data.frame(income = rlnorm(1000, 10, 0.6))
    d$spending <- 0.6 * d$income + rnorm(1000, sd = 4000)
  }, {
    runs <- size(6000)
    correlations <- numeric(runs)
    for (b in 1:runs) {
      resample <- d[sample(nrow(d), replace = TRUE), ]
      correlations[b] <- cor(resample$income, resample$spending)
    }
    quantile(correlations, c(0.025, 0.975))
  }),
  permutation = job(data = {
    group <- rep(c("control", "treated"), each = 100)
    score <- rnorm(200, ifelse(group == "treated", 0.3, 0))
  }, {
    observed <- mean(score[group == "treated"]) - mean(score[group == "control"])
    shuffled <- replicate(size(6e4), {
      labels <- sample(group)
      mean(score[labels == "treated"]) - mean(score[labels == "control"])
    })
    mean(abs(shuffled) >= abs(observed))
  }),
  cross_validation = job(data = {
    d <- as.data.frame(matrix(rnorm(size(4e5) * 20), ncol = 20))
    d$y <- d$V1 - 0.5 * d$V2^2 + rnorm(nrow(d))
  }, {
    fold <- sample(rep(1:5, length.out = nrow(d)))
    sapply(1:5, function(k) {
      fit <- lm(y ~ . + I(V2^2), data = d[fold != k, ])
      held_out <- d[fold == k, ]
      sqrt(mean((held_out$y - predict(fit, held_out))^2))
    })
  })
)

models <- list(
  logistic = job(data = {
    n <- size(7e5)
    d <- data.frame(
      age = runif(n, 18, 90), bmi = rnorm(n, 27, 4), smoker = runif(n) < 0.2,
      region = factor(sample(month.abb, n, replace = TRUE))
    )
    d$ill <- rbinom(n, 1, plogis(-6 + 0.04 * d$age + 0.08 * d$bmi + 0.7 * d$smoker))
  }, {
    fit <- glm(ill ~ age * smoker + bmi + region, family = binomial, data = d)
    risk <- predict(fit, type = "response")
    c(exp(coef(fit)[1:4]), AIC(fit), table(risk > 0.3, d$ill))
  }),
  survival = job(data = {
    age <- rnorm(size(2e5))
    time <- rweibull(length(age), 1.4, exp(1 + 0.3 * age))
    died <- time < 5
    time <- pmin(time, 5)
  }, {
    misfit <- function(p) {
      scale <- exp(p[2] + p[3] * age)
      events <- dweibull(time[died], exp(p[1]), scale[died], log = TRUE)
      censored <- pweibull(time[!died], exp(p[1]), scale[!died], lower.tail = FALSE, log.p = TRUE)
      -sum(events) - sum(censored)
    }
    optim(c(0, 0, 0), misfit)$par
  }),
  genes = job(data = {
    expression <- matrix(rnorm(size(2e4) * 40), ncol = 40)
    is_tumour <- rep(c(TRUE, FALSE), 20)
    expression[1:20, is_tumour] <- expression[1:20, is_tumour] + 2
  }, {
    p <- apply(expression, 1, function(gene) t.test(gene[is_tumour], gene[!is_tumour])$p.value)
    which(p.adjust(p, "BH") < 0.05)
  }),
  components = job(data = {
    n <- size(2e5)
    measures <- matrix(rnorm(n * 100), n) + outer(rnorm(n), 1:100 / 30)
  }, {
    pca <- prcomp(measures, scale. = TRUE)
    outlying <- mahalanobis(pca$x[, 1:5], rep(0, 5), diag(pca$sdev[1:5]^2))
    c(pca$sdev[1:3], sum(outlying > qchisq(0.999, 5)))
  })
)

groups <- list(
  sales = job(data = {
    n <- size(2e6)
    sales <- data.frame(
      store = sample(sprintf("store %03d", 1:300), n, replace = TRUE),
      day = as.Date("2024-01-01") + sample(0:365, n, replace = TRUE),
      units = rpois(n, 3), price = round(rlnorm(n, 2, 0.5), 2)
    )
    stores <- data.frame(store = sprintf("store %03d", 1:300), region = rep(1:10, 30))
  }, {
    sales$revenue <- sales$units * sales$price
    daily <- aggregate(revenue ~ store + day, data = sales, FUN = sum)
    daily <- merge(daily, stores)
    tapply(daily$revenue, daily$region, median)
  }),
  panel = job(data = {
    n <- size(2e6)
    panel <- data.frame(firm = sample(n / 40, n, replace = TRUE), year = runif(n), x = rnorm(n))
  }, {
    panel <- panel[order(panel$firm, panel$year), ]
    panel$z <- ave(panel$x, panel$firm, FUN = function(v) (v - mean(v)) / sd(v))
    panel$total <- ave(panel$x, panel$firm, FUN = cumsum)
    c(cor(panel$z, panel$total), range(panel$z))
  }),
  volatility = job(data = {
    prices <- 100 * exp(cumsum(rnorm(size(1.5e5), 0, 0.001)))
  }, {
    returns <- diff(log(prices))
    width <- 250
    volatility <- rep(NA, length(returns))
    for (i in width:length(returns)) volatility[i] <- sd(returns[(i - width + 1):i])
    summary(volatility)
  })
)

arrays <- list(
  nearest_site = job(data = {
    homes <- data.frame(lon = runif(size(2e4), -5, 1), lat = runif(size(2e4), 50, 55))
    clinics <- data.frame(lon = runif(1500, -5, 1), lat = runif(1500, 50, 55))
  }, {
    haversine <- function(lon1, lat1, lon2, lat2) {
      radians <- pi / 180
      a <- sin((lat2 - lat1) * radians / 2)^2 +
        cos(lat1 * radians) * cos(lat2 * radians) * sin((lon2 - lon1) * radians / 2)^2
      2 * 6371 * asin(sqrt(a))
    }
    homes$km <- sapply(seq_len(nrow(homes)), function(i) {
      min(haversine(homes$lon[i], homes$lat[i], clinics$lon, clinics$lat))
    })
    quantile(homes$km)
  }),
  kriging = job(data = {
    sites <- matrix(runif(2 * 2000), ncol = 2)
    level <- sin(6 * sites[, 1]) * sites[, 2] + rnorm(2000, sd = 0.1)
    side <- round(sqrt(size(2e4)))
  }, {
    grid <- expand.grid(x = seq(0, 1, length.out = side), y = seq(0, 1, length.out = side))
    covariance <- function(distance) exp(-distance / 0.2)
    among_sites <- covariance(as.matrix(dist(sites))) + diag(0.01, nrow(sites))
    to_grid <- sqrt(outer(grid$x, sites[, 1], "-")^2 + outer(grid$y, sites[, 2], "-")^2)
    surface <- covariance(to_grid) %*% solve(among_sites, level)
    c(mean(surface), range(surface))
  }),
  life = job(data = {
    side <- round(sqrt(size(1e6)))
    board <- matrix(rbinom(side^2, 1, 0.3), side)
  }, {
    before <- c(side, 1:(side - 1))
    after <- c(2:side, 1)
    for (generation in 1:60) {
      neighbours <- board[before, ] + board[after, ] + board[, before] + board[, after] +
        board[before, before] + board[before, after] + board[after, before] + board[after, after]
      board <- ifelse(neighbours == 3 | (board == 1 & neighbours == 2), 1, 0)
    }
    sum(board)
  })
)

# No GPU can help these.
sequential <- list(
  gibbs = job(data = y <- rnorm(30, 5, 2), {
    draws <- matrix(NA, size(4e5), 2, dimnames = list(NULL, c("mean", "precision")))
    precision <- 1
    for (i in seq_len(nrow(draws))) {
      mu <- rnorm(1, sum(y) / 30, 1 / sqrt(30 * precision))
      precision <- rgamma(1, 16, 1 + sum((y - mu)^2) / 2)
      draws[i, ] <- c(mu, precision)
    }
    colMeans(draws)
  }),
  words = job(data = {
    lines <- replicate(size(2e5), paste(sample(state.name, 8), collapse = ", "))
  }, {
    words <- unlist(strsplit(tolower(gsub("[[:punct:]]", "", lines)), " +"))
    head(sort(table(words), decreasing = TRUE))
  }),
  smoother = job(data = {
    d <- data.frame(x = runif(size(1e4)))
    d$y <- sin(8 * d$x) + rnorm(nrow(d), sd = 0.3)
  }, {
    sapply(c(0.2, 0.4, 0.6), function(span) loess(y ~ x, d, span = span)$s)
  })
)

c(simulations, resampling, models, groups, arrays, sequential)
