# An ordinary script, with no word of gpuvec: the price of a call option, by simulation.
set.seed(1)
paths <- 1e6
price <- rep(100, paths)
for (month in 1:12) {
  price <- price * exp((0.03 - 0.2^2 / 2) / 12 + 0.2 * sqrt(1 / 12) * rnorm(paths))
}
payoff <- exp(-0.03) * pmax(price - 100, 0)
c(value = mean(payoff), error = sd(payoff) / sqrt(paths))
quantile(price, c(0.05, 0.5, 0.95))
