# Simulations as R users write them. run-simulations.R times them, and simulations.py has their
# rewrites. Each job's `run` takes its count of iterations, of which `size` is the full one, and
# any data that `make` gives. It returns one number. `draws` makes just the draws that R must.

walk <- function() {
  position <- 0
  steps <- 0
  while (abs(position) < 30) {
    position <- position + if (runif(1) < 0.5) -1 else 1
    steps <- steps + 1
  }
  steps
}

log_density <- function(x) -x^4 / 4 + x^2 / 2

chain <- function(steps) {
  x <- 0
  for (step in seq_len(steps)) {
    proposal <- x + rnorm(1)
    if (log(runif(1)) < log_density(proposal) - log_density(x)) x <- proposal
  }
  x
}

queue <- function(customers, arrival = 0.9, service = 1) {
  gaps <- rexp(customers, arrival)
  services <- rexp(customers, service)
  wait <- numeric(customers)
  for (k in 2:customers) wait[k] <- max(0, wait[k - 1] + services[k - 1] - gaps[k])
  mean(wait)
}

outbreak <- function(people = 200, beta = 1.5, gamma = 1) {
  state <- c(S = people - 1, I = 1)
  time <- 0
  while (state["I"] > 0) {
    rates <- c(beta * state["S"] * state["I"] / people, gamma * state["I"])
    time <- time + rexp(1, sum(rates))
    if (runif(1) < rates[1] / sum(rates)) {
      state <- state + c(-1, 1)
    } else {
      state["I"] <- state["I"] - 1
    }
  }
  list(size = people - state[["S"]], time = time)
}

collatz <- function(n) {
  steps <- 0
  while (n != 1) {
    n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
    steps <- steps + 1
  }
  steps
}

shuffles <- function(n) for (i in 1:n) sample.int(50)

scattered <- function(n) cbind(sin(1:n), cos(2 * (1:n)))

weather <- matrix(c(0.7, 0.2, 0.1, 0.3, 0.4, 0.3, 0.2, 0.3, 0.5), 3, byrow = TRUE)

list(
  walks = list(size = 1e6, run = function(n) mean(replicate(n, walk()))),
  metropolis = list(size = 1e5, run = function(n) mean(replicate(n, chain(2000))^2)),
  intervals = list(size = 2e7, run = function(n) {
    mean(replicate(n, {
      x <- rnorm(30)
      abs(mean(x)) < qt(0.975, 29) * sd(x) / sqrt(30)
    }))
  }),
  power = list(size = 1e7, run = function(n) {
    p <- replicate(n, t.test(rnorm(20), rnorm(20, 0.8), var.equal = TRUE)$p.value)
    mean(p < 0.05)
  }),
  permutation = list(size = 5e6, draws = shuffles, run = function(n) {
    group <- rep(c("a", "b"), each = 25)
    y <- sin(1:50) + (group == "a") / 3
    observed <- mean(y[group == "a"]) - mean(y[group == "b"])
    differences <- replicate(n, {
      shuffled <- sample(group)
      mean(y[shuffled == "a"]) - mean(y[shuffled == "b"])
    })
    mean(abs(differences) >= abs(observed))
  }),
  bootstrap = list(size = 5e5, run = function(n) {
    x <- exp(sin(1:101))
    sd(replicate(n, median(sample(x, replace = TRUE))))
  }),
  markov = list(size = 3e6, run = function(n) {
    mean(sapply(seq_len(n), function(i) {
      states <- numeric(200)
      states[1] <- 1
      for (day in 2:200) states[day] <- sample(1:3, 1, prob = weather[states[day - 1], ])
      mean(states == 3)
    }))
  }),
  queue = list(size = 5e5, draws = function(n) rexp(1000 * n), run = function(n) {
    mean(replicate(n, queue(500)))
  }),
  epidemic = list(size = 1e6, run = function(n) mean(replicate(n, outbreak()$size))),
  rolling = list(size = 2e7, make = function(n) sin(seq_len(n + 49)), run = function(n, x) {
    spread <- numeric(n)
    for (i in 1:n) spread[i] <- sd(x[i:(i + 49)])
    mean(spread)
  }),
  neighbours = list(size = 3e5, make = scattered, run = function(n, points) {
    sites <- cbind(sin(3 * (1:5000)^2), cos(5 * (1:5000)^2))
    mean(sapply(
      1:n, function(i) which.min((sites[, 1] - points[i, 1])^2 + (sites[, 2] - points[i, 2])^2)
    ))
  }),
  collatz = list(size = 1e7, run = function(n) mean(sapply(1:n, collatz)))
)
