# The work that run.R times. peers.py has a row of the same name for each.
#
# `gpuvec` and `base` take the host's data, do what is not to be timed, and return a function that
# does the rest. `on_host` marks work that leaves a large vector for R to collect. `tolerance` is
# how far the results may differ. Random work has `noise` instead: from its result, the standard
# deviations of one draw and of its square. `rivals` are the peers that the target is set against.
# `bytes` are those that work bound by memory must read and write, for each element.
# With no GPU the rival is base R, and the target `cpu_target`.
new_row <- function(label, target, runs, gpuvec, base = NULL, on_host = FALSE, tolerance = 0,
                    noise = NULL, rivals = c("cupy", "torch"), cpu_target = 1 / 1.2, bytes = NA) {
  as.list(environment())
}

# The same function of one vector, on the device and in base R.
resident_row <- function(label, target, runs, f, base = f, ...) {
  new_row(
    label, target, runs,
    gpuvec = function(data) {
      a <- as_gpu(data$a)
      function() f(a)
    },
    base = function(data) function() base(data$a), ...
  )
}

which_max_row <- function(size, target) {
  resident_row(
    sprintf("gpu_which_max, size %g", size), target, 101,
    function(a) gpu_which_max(a, min(size, length(a))),
    base = function(a) max.col(matrix(a, ncol = min(size, length(a)), byrow = TRUE), "first"),
    bytes = 8 + 4 / size
  )
}

draw_row <- function(label, target, runs, ours, theirs, ..., bytes = NA) {
  drawing <- function(f) {
    function(data) {
      n <- length(data$a)
      function() f(n, ...)
    }
  }
  noise <- function(values) c(sd(head(values, 1e6)), sd(head(values, 1e6)^2))
  new_row(label, target, runs, drawing(ours), drawing(theirs), noise = noise, bytes = bytes)
}

share_in_circle <- function(draw) {
  function(data) {
    n <- length(data$a)
    function() mean(draw(n)^2 + draw(n)^2 < 1)
  }
}

small_loop <- function(x, y) {
  for (step in 1:1000) y <- y + 1.5 * x
  y
}

axpy_source <- '
extern "C" __global__ void axpy(double* y, const double* x, double scale, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i] * scale;
}'

# `make` gives the operands on the host, and `f` is plain R code.
library_row <- function(label, target, runs, make, f, tolerance = 1e-8, ...) {
  run_on <- function(place, work) {
    function(data) {
      operands <- lapply(make(data), place)
      function() do.call(work, operands)
    }
  }
  new_row(
    label, target, runs, run_on(as_gpu, gpu_function(f)), run_on(identity, f),
    tolerance = tolerance, ...
  )
}

# It has that `order` at the default length.
square <- function(values, order) {
  order <- round(order * sqrt(length(values) / 1e8))
  matrix(values[seq_len(order^2)], order)
}

positive_definite <- function(data) {
  a <- square(data$a, 4096)
  list(a + t(a) + nrow(a) * diag(nrow(a)))
}

conjugate_gradients <- function(a, b) {
  x <- 0 * b
  r <- p <- b
  size <- sum(r * r)
  for (step in 1:100) {
    q <- as.vector(a %*% p)
    alpha <- size / sum(p * q)
    x <- x + alpha * p
    r <- r - alpha * q
    previous <- size
    size <- sum(r * r)
    if (size < 1e-20) break
    p <- r + size / previous * p
  }
  x
}

black_scholes <- function(spot, strike, years, rate = 0.02, volatility = 0.3) {
  spread <- volatility * sqrt(years)
  d1 <- (log(spot / strike) + (rate + volatility^2 / 2) * years) / spread
  spot * pnorm(d1) - strike * exp(-rate * years) * pnorm(d1 - spread)
}

# The price of a worthless option is a difference of nearly equal terms.
options_row <- function(label, target, ...) {
  make <- function(data) list(5 + 25 * data$a, 1 + 99 * data$b, 0.25 + 9.75 * rev(data$a))
  library_row(label, target, 51, make, black_scholes, tolerance = 1e-6, cpu_target = 2, ...)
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
    target = 0.95, runs = 101, bytes = 24,
    gpuvec = function(data) {
      a <- as_gpu(data$a)
      b <- as_gpu(data$b)
      function() a + b
    },
    base = function(data) function() data$a + data$b
  ),
  runif = draw_row("gpu_runif", 1.1, 101, gpu_runif, runif, bytes = 8),
  loop = new_row(
    "1,000 x y <- y + 1.5 * x, n = 1e4",
    target = 1.3, runs = 31,
    gpuvec = function(data) {
      x <- as_gpu(data$a[1:1e4])
      y <- as_gpu(data$b[1:1e4])
      function() small_loop(x, y)
    },
    base = function(data) function() small_loop(data$a[1:1e4], data$b[1:1e4])
  ),
  kernel = new_row(
    "1,000 calls of a user's kernel, n = 1e3",
    target = 0.5, runs = 31, rivals = "cupy", tolerance = 1e-12,
    gpuvec = function(data) {
      axpy <- gpu_kernel(axpy_source)
      x <- as_gpu(data$a[1:1000])
      start <- as_gpu(data$b[1:1000])
      function() {
        y <- start
        for (step in 1:1000) y <- axpy(y, x, 1.5, 1000L)$y
        y
      }
    }
  ),
  options = options_row("Black-Scholes", 4.5),
  options_compiled = options_row("Black-Scholes, against compiled", 0.9, rivals = "compiled"),
  sum = resident_row("sum", 0.95, 101, sum, tolerance = 1e-12, bytes = 8),
  cumsum = resident_row("cumsum", 0.9, 101, cumsum, tolerance = 1e-12, bytes = 16),
  sort = resident_row("sort", 0.95, 21, sort),
  # PyTorch gives the lower of the two middle values.
  median = resident_row("median", 4, 21, median, tolerance = 1e-5),
  which_max_4 = which_max_row(4, 2.5),
  which_max_100 = which_max_row(100, 2.5),
  which_max_1e4 = which_max_row(1e4, 1),
  which_max_1e7 = which_max_row(1e7, 0.95),
  rnorm = draw_row("gpu_rnorm", 1, 101, gpu_rnorm, rnorm),
  pi = new_row(
    "mean(gpu_runif(n)^2 + gpu_runif(n)^2 < 1)",
    target = 2.5, runs = 101, rivals = "compiled",
    gpuvec = share_in_circle(gpu_runif), base = share_in_circle(runif),
    noise = function(share) sqrt(share * (1 - share)) * c(1, 2 * share)
  ),
  rgamma_0.5 = draw_row("gpu_rgamma, shape 0.5", 1, 21, gpu_rgamma, rgamma, 0.5),
  rgamma_2.5 = draw_row("gpu_rgamma, shape 2.5", 1, 21, gpu_rgamma, rgamma, 2.5),
  rpois_4 = draw_row("gpu_rpois, mean 4", 1, 21, gpu_rpois, rpois, 4),
  rpois_100 = draw_row("gpu_rpois, mean 100", 1, 21, gpu_rpois, rpois, 100),
  rbinom_20 = draw_row("gpu_rbinom, 20 at 0.3", 1, 21, gpu_rbinom, rbinom, 20, 0.3),
  rbinom_1000 = draw_row("gpu_rbinom, 1000 at 0.3", 1, 21, gpu_rbinom, rbinom, 1000, 0.3),
  lib_fft = library_row("fft, 2^24 complex", 0.95, 101, function(data) {
    kept <- seq_len(2^floor(log2(length(data$a) / 4)))
    list(complex(real = data$a[kept], imaginary = data$b[kept]))
  }, function(z) fft(z)),
  lib_product = library_row("%*%, 8192 square", 0.95, 21, function(data) {
    list(square(data$a, 8192), square(data$b, 8192))
  }, function(a, b) a %*% b),
  lib_solve = library_row("solve, 4096", 0.75, 21, function(data) {
    a <- square(data$a, 4096)
    list(a, data$b[seq_len(nrow(a))])
  }, function(a, b) solve(a, b), tolerance = 1e-5),
  lib_chol = library_row("chol, 4096", 0.9, 21, positive_definite, function(a) chol(a)),
  lib_eigen = library_row("symmetric eigen, 4096", 0.9, 5, positive_definite, function(a) {
    gpu_eval(eigen(a, symmetric = TRUE))$values
  }),
  lib_sparse = library_row("sparse product, 1e7 non-zeros", 0.9, 101, function(data) {
    order <- length(data$a) %/% 100
    kept <- seq_len(10 * order)
    a <- Matrix::sparseMatrix(
      rep(seq_len(order), each = 10), floor(order * data$a[kept]) + 1,
      x = data$b[kept], dims = c(order, order)
    )
    list(a, data$a[seq_len(order)])
  }, function(a, v) as.vector(a %*% v)),
  lib_gradients = library_row("100 conjugate gradients, 1e6", 1, 11, function(data) {
    order <- length(data$a) %/% 100
    offsets <- c(0, 1, -1, floor(sqrt(order)) * c(1, -1))
    bands <- matrix(c(4, -1, -1, -1, -1), order, 5, byrow = TRUE)
    list(Matrix::bandSparse(order, k = offsets, diagonals = bands), data$b[seq_len(order)])
  }, conjugate_gradients, tolerance = 1e-6, rivals = "cupy")
)
