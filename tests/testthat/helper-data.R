awkward <- list(
  logical = c(TRUE, FALSE, NA),
  integer = c(0L, 1L, -1L, 2L, 7L, 46341L, .Machine$integer.max, -.Machine$integer.max, NA),
  double = c(
    0, -0, 1, -1, 2, -3, 0.5, -2.5, 0.1, 10, 1e16, 2^31, 5e-324, -2e-308, 1e308, -1e308,
    Inf, -Inf, NA, NaN
  )
)
awkward$complex <- local({
  parts <- c(0, 1, -2.5, 0.1, 1e308, 1e-310, Inf, -Inf, NaN, NA)
  complex(real = rep(parts, length(parts)), imaginary = rep(parts, each = length(parts)))
})

# Around R's wrapper, a block of the CPU, a tile of the GPU, a page, and a task of the CPU.
awkward_lengths <- c(0, 1, 2, 63, 64, 65, 511, 513, 2047, 2048, 2049, 4097, 32769, 100003)

random_vector <- function(type, n) {
  switch(type,
    logical = runif(n) < 0.5,
    integer = sample(-1000:1000, n, replace = TRUE),
    double = rnorm(n),
    complex = complex(real = rnorm(n), imaginary = rnorm(n))
  )
}

# Rounds to single precision by way of R's own writer of binary data.
to_single <- function(x) {
  readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
}

all_pairs <- function(a, b) list(rep(a, length(b)), rep(b, each = length(a)))

spread_of_values <- function(n) {
  c(awkward$double, runif(n, -1, 1), rnorm(n) * 10, exp(runif(n, -40, 40)), -10:10 / 4)
}
