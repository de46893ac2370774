# Times a value with its gradient, beside the value alone, and beside PyTorch and JAX. It checks
# that the gradients agree. The method is in README.md.
#
#   Rscript run-gradients.R [share of the full size]

suppressPackageStartupMessages(library(gpuvec))

n <- max(round(1e7 * as.double(c(commandArgs(trailingOnly = TRUE), 1)[1])), 1000)
set.seed(1)
x <- matrix(rnorm(n * 10), n)
y <- as.double(runif(n) < plogis(x[, 1] - x[, 2]))
z <- rnorm(n, 3 * y)

# gradients.py has the same three.
jobs <- list(
  likelihood = list(start = (1:10) / 20, f = function(beta) {
    eta <- x %*% beta
    sum(log1p(exp(eta)) - y * eta)
  }),
  mixture = list(start = c(0.2, -0.5, 2, 0.1, 0.3), f = function(p) {
    share <- plogis(p[1])
    -sum(log(share * dnorm(z, p[2], exp(p[4])) + (1 - share) * dnorm(z, p[3], exp(p[5]))))
  }),
  network = list(start = sin(1:192) / 4, f = function(p) {
    hidden <- tanh(x %*% matrix(p[1:160], 10) + rep(p[161:176], each = n))
    mean((hidden %*% p[177:192] - z)^2)
  })
)

milliseconds <- function(f, start) {
  once <- function() {
    started <- Sys.time()
    f(start)
    1000 * as.double(Sys.time() - started, units = "secs")
  }
  replicate(3, once())
  gpuvec:::cpp_await_kernels()
  replicate(3, once())
  stats::median(replicate(21, once()))
}

# A table of each peer's milliseconds and gradient, or NULL with no GPU.
peers_results <- function() {
  if (gpu_info()$backend != "cuda") {
    return(NULL)
  }
  data <- tempfile()
  on.exit(unlink(data))
  writeBin(c(x, y, z, unlist(lapply(jobs, `[[`, "start"), use.names = FALSE)), data)
  script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
  command <- c(file.path(dirname(script), "gradients.py"), data, format(n, scientific = FALSE))
  utils::read.csv(text = system2("python3", shQuote(command), stdout = TRUE))
}

print(gpu_info())
peers <- peers_results()
resident <- list2env(lapply(list(x = x, y = y, z = z), as_gpu))
rows <- Map(name = names(jobs), job = jobs, function(name, job) {
  objective <- gpu_objective(job$f)
  both <- function(p) c(objective$fn(p), objective$gr(p))
  first <- system.time(found <- both(job$start))[["elapsed"]]
  row <- data.frame(
    job = name, first = 1000 * first, both = milliseconds(both, job$start),
    value = milliseconds(gpu_function(`environment<-`(job$f, resident)), job$start)
  )
  row$cost <- row$both / row$value
  for (k in which(peers$job == name)) {
    theirs <- scan(text = peers$result[k], quiet = TRUE)
    if (!isTRUE(all.equal(found, theirs, tolerance = 1e-9))) stop(name, ": the gradients differ")
    row[paste0(peers$peer[k], c("", "_ratio"))] <- peers$milliseconds[k] / c(1, row$both)
  }
  row
})
print(do.call(rbind, rows), digits = 3, row.names = FALSE)
