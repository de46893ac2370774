set.seed(1)
power <- function(n) {
  p <- replicate(1e5, t.test(rnorm(n), rnorm(n, mean = 0.5))$p.value)
  mean(p < 0.05)
}
sapply(c(20, 50, 100), power)
