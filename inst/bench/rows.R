# The work that run.R times. peers.py has a row of the same name for each.
#
# `gpuvec` and `base` take the host's data, do what is not to be timed, and return a function that
# does the rest. `on_host` marks work that leaves a large vector for R to collect.
new_row <- function(label, target, runs, gpuvec, base = NULL, on_host = FALSE, random = FALSE) {
  as.list(environment())
}

list(
  vecadd = new_row(
    "gpu_vecadd, host to host",
    target = 5, runs = 11, on_host = TRUE,
    gpuvec = function(data) function() gpu_vecadd(data$a, data$b),
    base = function(data) function() data$a + data$b
  ),
  upload = new_row(
    "as_gpu",
    target = 4, runs = 21,
    gpuvec = function(data) function() as_gpu(data$a)
  ),
  download = new_row(
    "as_host",
    target = 5, runs = 11, on_host = TRUE,
    gpuvec = function(data) {
      a <- as_gpu(data$a)
      function() as_host(a)
    }
  ),
  add = new_row(
    "a + b, resident",
    target = 0.95, runs = 101,
    gpuvec = function(data) {
      a <- as_gpu(data$a)
      b <- as_gpu(data$b)
      function() a + b
    },
    base = function(data) function() data$a + data$b
  ),
  runif = new_row(
    "gpu_runif",
    target = 1.1, runs = 101, random = TRUE,
    gpuvec = function(data) {
      n <- length(data$a)
      function() gpu_runif(n)
    },
    base = function(data) function() runif(length(data$a))
  )
)
