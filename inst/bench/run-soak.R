# Runs mixed work with deliberate errors under a memory limit, and stops if a result changes or if
# memory ends higher than it was after the warm-up.
#
#   Rscript run-soak.R [seconds]

Sys.setenv(GPUVEC_MEMORY_LIMIT = "400MB")
suppressPackageStartupMessages(library(gpuvec))
options(gpuvec.fallback = "allow")
seconds <- as.double(c(commandArgs(trailingOnly = TRUE), 300)[1])

set.seed(1)
x <- as_gpu(runif(1e6))
m <- as_gpu(matrix(runif(4e4), 200))
sparse <- if (requireNamespace("Matrix")) as_gpu(Matrix::rsparsematrix(200, 200, 0.8)) else m
scale_code <- "__global__ void scale(double* x, double by) {
  x[blockIdx.x * 256 + threadIdx.x] *= by;
}"

failing <- function(expr) {
  tryCatch(stop("no error from ", length(gpu_eval(expr))), gpuvec_error = function(e) class(e)[1])
}

# Each gives a few plain values.
tasks <- lapply(FUN = gpu_function, list(
  function() mean(pnorm(x * 2 - 1) + gpu_rgamma(1e6, 2)),
  function() c(median(x), sum(sort(x)[1:10]), max(cumsum(x)), length(unique(round(x * 1e3)))),
  function() {
    for (step in 1:50) x <- gpu_eval(x + 1)
    for (column in 1:20) m[, column] <- x[1:200]
    sum(m)
  },
  function() sum(vapply(1:50, function(k) sum(as_gpu(as.double(seq_len(37 * k)))), 0)),
  function() c(sum(solve(m) %*% m), svd(m)$d[[1]], sum(chol(crossprod(m))), sum(sparse %*% m)),
  function() vapply(1000 + 1:18, function(n) Re(sum(fft(x[1:n]))), 0),
  function() c(sum(tapply(x, round(x * 9), mean)), sum(apply(m, 1, max)), sum(gpu_sample(x, 99))),
  function() sum(unserialize(serialize(m, NULL)) + ecdf(m)(0.5)),
  function() failing(gpu_runif(1e9)),
  function() failing(sort(gpu_runif(3e7))),
  function() c(failing(m + x[1:7] %o% 1:2), failing(solve(m * 0)), failing(chol(-m))),
  function() tryCatch(sum(sqrt(x - 1)), warning = conditionMessage),
  function() {
    limited <- function() {
      setTimeLimit(elapsed = 0.02, transient = TRUE)
      sum(gpu_rnorm(1e14))
    }
    on.exit(setTimeLimit())
    tryCatch(limited(), error = function(e) grepl("time limit", conditionMessage(e)))
  }
))

# The same under gpu_run(), on plain data.
d <- data.frame(x = runif(2e5), key = sample(5000, 2e5, TRUE), group = gl(4, 1, 2e5))
d$y <- rbinom(2e5, 1, plogis(d$x))
misfit <- gpu_objective(function(p) -sum(dbinom(d$y, 1, plogis(p[1] + p[2] * d$x), log = TRUE)))
scripts <- alist(
  sum(sort(rnorm(3e5)) * sample(3e5)),
  c(coef(glm(y ~ x + group, binomial, d)), summary(lm(x ~ group, d))$sigma),
  colMeans(merge(d[c("key", "y")], aggregate(x ~ key, d, median))),
  c(max(hclust(dist(d$x[1:600]))$height), density(d$x)$y[9]),
  mean(gpu_replicate(2e4, t.test(rexp(20), mu = 1)$p.value)),
  tryCatch(gpu_map(function(k) if (k == 4000) stop("no") else k, 1:5000), error = conditionMessage),
  c(misfit$fn(0:1), misfit$gr(0:1), misfit$he(0:1)),
  failing(gpu_gradient(function(p) sum(runmed(p * d$x, 3)))(1))
)
tasks <- c(tasks, lapply(scripts, function(code) function() eval(call("gpu_run", code))))

if (gpu_available()) {
  tasks <- c(tasks, function() {
    scale <- gpu_kernel(scale_code)
    draws <- gpu_rnorm(2^16, generator = gpu_generator("philox", 1))
    c(sum(scale(draws, 2)$x), failing(scale(draws, "2")), failing(scale(x, 1, .block = 2000)))
  })
}

run_round <- function() {
  set.seed(2)
  as_host(lapply(tasks, function(task) task()))
}

# This process's own, if the driver tells it, and otherwise that of all programs.
device_bytes <- function(free) {
  query <- c("--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits")
  own <- grep(paste0("^", Sys.getpid(), ", \\d"), system2("nvidia-smi", query, TRUE), value = TRUE)
  if (length(own) == 1) 2^20 * as.double(sub(".*,", "", own)) else gpu_info()$total_memory - free
}

megabytes <- function() {
  memory <- gpu_gc()
  resident <- grep("^VmRSS", readLines("/proc/self/status"), value = TRUE)
  c(
    arrays = memory$used, pool = memory$reserved,
    device = if (gpu_available()) device_bytes(memory$free),
    host = 1024 * as.double(gsub("\\D", "", resident))
  ) / 1e6
}

run_for <- function(seconds) {
  until <- Sys.time() + seconds
  rounds <- 0
  while (Sys.time() < until) {
    found <- run_round()
    if (!identical(found, expected)) stop(toString(all.equal(found, expected, tolerance = 0)))
    rounds <- rounds + 1
  }
  rounds
}

# Kernels are otherwise compiled when they have earned it, which may be late in the run.
expected <- local({
  before <- gpuvec:::cpp_set_compile_policy("always")
  on.exit(gpuvec:::cpp_set_compile_policy(before))
  run_round()
})
invisible(run_for(seconds / 20))
warm <- megabytes()
message("The warm-up has ended after ", round(proc.time()[["elapsed"]]), " s.")
rounds <- run_for(seconds)
end <- megabytes()

cat(rounds, "rounds of", length(tasks), "tasks in", seconds, "s, on", gpu_info()$device, "\n")
print(round(rbind(`MB after the warm-up` = warm, `MB at the end` = end), 1))
# The host's allocator keeps some slack.
allowed <- ifelse(names(warm) == "host", 0.05 * warm, ifelse(names(warm) == "arrays", 0, 4))
if (any(end - warm > allowed)) stop("memory has grown")
