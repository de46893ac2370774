# Fourier transforms, and convolutions by them.

device_fft <- function(z, inverse = FALSE, .ctx) {
  if (is_numbers(z)) cpp_fft(z, nargs() > 2 && check_flag(inverse, "inverse", .ctx), TRUE, .ctx)
}

device_mvfft <- function(z, inverse = FALSE, .ctx) {
  if (is_numbers(z) && is.matrix(z)) cpp_fft(z, check_flag(inverse, "inverse", .ctx), FALSE, .ctx)
}

# The bridge calls this on the CPU back end.
fft_on_host <- function(values, by_columns, inverse) {
  if (by_columns) stats::mvfft(values, inverse) else stats::fft(values, inverse)
}

device_convolve <- function(x, y, conj = TRUE, type = c("circular", "open", "filter"), .ctx) {
  kinds <- c("circular", "open", "filter")
  type <- as_if_called(.ctx, match.arg(type, kinds))
  sizes <- c(length(x), length(y))
  # R trims a filter's result in a way of its own where there is no overhang, or nothing else.
  is_odd_filter <- type == "filter" && (sizes[2] == 1 || sizes[2] > sizes[1])
  if (!all(is_numbers(x), is_numbers(y), sizes > 0) || is_odd_filter) {
    return(NULL)
  }
  is_real_valued <- all(is.numeric(x), is.numeric(y))
  if (type != "circular") {
    # With these zeros, no term wraps around.
    x <- c(gpu_fill(0L, sizes[2] - 1), x)
    y <- c(as_gpu(y), gpu_fill(0L, sizes[1] - 1))
  }
  result <- convolve_circularly(x, y, conj, is_real_valued, .ctx)
  if (type == "filter") result[sizes[2]:sizes[1]] else result
}

convolve_circularly <- function(x, y, conj, is_real_valued, .ctx) {
  if (length(x) != length(y)) abort_like("non_conformable", stats::convolve(1, 1:2), .ctx)
  weights <- device_fft(y, .ctx = .ctx)
  if (check_flag(conj, "conj", .ctx)) weights <- Conj(weights)
  sums <- device_fft(device_fft(x, .ctx = .ctx) * weights, TRUE, .ctx)
  (if (is_real_valued) Re(sums) else sums) / length(sums)
}

declare("fft", "stats", topic = "Linear algebra", version = device_fft)
declare("mvfft", "stats", topic = "Linear algebra", version = device_mvfft, needs = "a matrix")
declare(
  "convolve", "stats",
  topic = "Linear algebra", version = device_convolve,
  needs = "numbers, and a filter that is longer than one and no longer than the series"
)
