# Times data frames and models under gpu_run(), from plain data, beside base R or data.table. It
# checks that the answers agree, and prints each ratio beside its target. The method is in
# README.md.
#
#   Rscript run-models.R [share of the full size] [pattern for the jobs' names]

suppressPackageStartupMessages(library(gpuvec))

arguments <- commandArgs(trailingOnly = TRUE)
scale <- as.double(c(arguments, 1)[1])
sized <- function(count, least = 50) max(round(count * scale), least)

regression_data <- function() {
  n <- sized(1e6, 2000)
  d <- as.data.frame(matrix(rnorm(n * 40), n))
  d$g <- factor(sample(letters[1:10], n, TRUE))
  eta <- 0.5 * d$V1 - 0.3 * d$V2 + as.integer(d$g) / 10
  list(d = cbind(d, y = eta + rnorm(n)), e = cbind(d, y = rbinom(n, 1, plogis(eta))))
}

group_data <- function() {
  groups <- sized(5e5)
  d <- data.frame(k = sample.int(groups, 20 * groups, TRUE), v = runif(20 * groups))
  e <- data.frame(k = sample.int(groups), w = runif(groups))
  list(d = d, e = e, d_table = data.table::as.data.table(d), e_table = data.table::as.data.table(e))
}

# `answer` takes from a result what must agree. A `peer` is code for data.table. With a `share`,
# base R runs that part of the `count` iterations.
job <- function(target, data, code, answer, peer = NULL, share = 1) {
  list(
    target = target, data = data, code = substitute(code), answer = answer, peer = substitute(peer),
    share = share
  )
}

simulation_data <- function() list(count = sized(1e4, 100))

jobs <- list(
  glm = job(30, regression_data, glm(y ~ ., binomial, e), coef),
  lm = job(10, regression_data, lm(y ~ ., d), coef),
  aggregate = job(
    3, group_data, aggregate(v ~ k, d, mean), function(x) c(x$k, x$v),
    d_table[, list(v = mean(v)), keyby = k]
  ),
  merge = job(
    3, group_data, merge(d, e, by = "k"), function(x) c(x$k, x$w, sum(x$k * x$v)),
    merge(d_table, e_table, by = "k")
  ),
  hclust = job(
    20, function() list(x = matrix(rnorm(100 * sized(1e4, 500)), ncol = 100)), hclust(dist(x)),
    function(tree) c(tree$merge, tree$height, tree$order)
  ),
  kmeans = job(
    20,
    function() {
      list(x = matrix(rnorm(20 * sized(1e6, 1e4)), ncol = 20) + sample(0:9, sized(1e6, 1e4), TRUE))
    },
    suppressWarnings(kmeans(x, 10, 20, algorithm = "Lloyd")),
    function(fit) c(fit$centers, fit$cluster)
  ),
  small_lm = job(
    500, simulation_data, share = 0.1, answer = NULL,
    replicate(count, {
      d <- data.frame(x = rnorm(200), z = runif(200))
      d$y <- 1 + 0.2 * d$x + rnorm(200)
      summary(lm(y ~ x + z, d))$coefficients["x", 4]
    })
  ),
  small_glm = job(
    500, simulation_data, share = 0.1, answer = NULL,
    replicate(count, {
      x <- rnorm(200)
      z <- runif(200)
      y <- rbinom(200, 1, plogis(0.5 * x))
      confint.default(glm(y ~ x + z, family = binomial))["x", 1]
    })
  )
)
if (length(arguments) > 1) jobs <- jobs[grep(arguments[2], names(jobs))]

# The seconds until the value is whole, on the device or the host, and the value.
timed <- function(code, data) {
  scope <- list2env(data, parent = globalenv())
  set.seed(2)
  invisible(gc())
  started <- Sys.time()
  value <- gpu_eval(eval(code, scope))
  list(seconds = as.double(Sys.time() - started, units = "secs"), value = value)
}

repeated <- function(code, data, runs) {
  first <- timed(code, data)
  if (runs > 1) timed(code, data)
  gpuvec:::cpp_await_kernels()
  later <- vapply(seq_len(runs - 1), function(run) timed(code, data)$seconds, 0)
  c(first, median = stats::median(if (runs > 1) later else first$seconds))
}

# Simulations have other draws, so their means must agree within five standard errors.
agrees <- function(job, ours, theirs) {
  if (is.null(job$answer)) {
    error <- sqrt(var(ours) / length(ours) + var(theirs) / length(theirs))
    abs(mean(ours) - mean(theirs)) < 5 * error
  } else {
    isTRUE(all.equal(job$answer(as_host(ours)), job$answer(theirs), tolerance = 1e-9))
  }
}

run_job <- function(name) {
  job <- jobs[[name]]
  set.seed(1)
  data <- job$data()
  ours <- repeated(
    call("gpu_run", job$code, draws = if (is.null(job$answer)) "gpu" else "R"), data, 6
  )
  if (job$share < 1) data$count <- data$count * job$share
  theirs <- if (is.null(job$peer)) repeated(job$code, data, 1) else repeated(job$peer, data, 4)
  if (!agrees(job, ours$value, theirs$value)) stop(name, ": the answers differ")
  row <- data.frame(
    job = name, first = ours$seconds, gpuvec = ours$median,
    peer = if (is.null(job$peer)) "base R" else "data.table",
    seconds = theirs$median / job$share, ratio = theirs$median / job$share / ours$median,
    target = job$target
  )
  message(paste(names(row), format(row, digits = 3), collapse = ", "))
  row
}

print(gpu_info())
data.table::setDTthreads(0)
print(do.call(rbind, lapply(names(jobs), run_job)), digits = 3, row.names = FALSE)
