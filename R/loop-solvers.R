# Definitions of optimize() and uniroot() for compiled loops: the two methods of Brent (1973),
# "Algorithms for Minimization without Derivatives", chapters 5 and 4. Where one stops, R's own
# function runs that iteration.

finite_number <- function(x) {
  stopifnot(is.numeric(x), length(x) == 1L, is.finite(x))
  as.double(x[[1L]])
}

defined_optimize <- function(f, interval, ..., lower = min(interval), upper = max(interval),
                             maximum = FALSE, tol = 2^-13) {
  direction <- if (loop_flag(maximum)) -1 else 1
  height <- function(x) direction * finite_number(f(x, ...))
  best <- brent_minimum(height, finite_number(lower), finite_number(upper), finite_number(tol))
  if (loop_flag(maximum)) {
    list(maximum = best, objective = f(best, ...))
  } else {
    list(minimum = best, objective = f(best, ...))
  }
}

# `x` has the best point so far, the second best, and the one that was second before it. `y` has
# their heights.
brent_minimum <- function(height, lower, upper, tol) {
  stopifnot(lower < upper, tol > 0)
  golden <- (3 - sqrt(5)) / 2
  ends <- c(lower, upper)
  x <- rep(lower + golden * (upper - lower), 3L)
  y <- rep(height(x[1L]), 3L)
  step <- earlier <- 0
  repeat {
    middle <- (ends[1L] + ends[2L]) / 2
    least <- 2^-26 * abs(x[1L]) + tol / 3
    if (abs(x[1L] - middle) <= 2 * least - (ends[2L] - ends[1L]) / 2) break
    inward <- if (x[1L] < middle) 1 else -1
    fitted <- if (abs(earlier) > least) parabolic_step(x, y, ends, earlier) else NA_real_
    if (is.na(fitted)) {
      earlier <- ends[1.5 + inward / 2] - x[1L]
      step <- golden * earlier
    } else {
      earlier <- step
      is_at_end <- min(x[1L] + fitted - lower, upper - (x[1L] + fitted)) < 2 * least
      step <- if (is_at_end) inward * least else fitted
    }
    point <- x[1L] + max(abs(step), least) * (if (step > 0) 1 else -1)
    found <- height(point)
    ends <- narrowed_ends(ends, x[1L], point, found <= y[1L])
    kept <- best_three(x, y, found)
    x <- c(x, point)[kept]
    y <- c(y, found)[kept]
  }
  x[1L]
}

# To the vertex of the parabola through the three points. NA unless that lies within the `ends`,
# and is under half of the step before last.
parabolic_step <- function(x, y, ends, earlier) {
  r <- (x[1L] - x[2L]) * (y[1L] - y[3L])
  q <- (x[1L] - x[3L]) * (y[1L] - y[2L])
  p <- ((x[1L] - x[3L]) * q - (x[1L] - x[2L]) * r) * (if (q > r) -1 else 1)
  q <- abs(2 * (q - r))
  is_fit <- abs(p) < abs(q * earlier / 2) & p > q * (ends[1L] - x[1L]) & p < q * (ends[2L] - x[1L])
  if (is_fit) p / q else NA_real_
}

narrowed_ends <- function(ends, best, point, is_better) {
  edge <- if (is_better) best else point
  if ((point < best) == is_better) c(ends[1L], edge) else c(edge, ends[2L])
}

# Which of the three points to keep, and a fourth that has the height `found`.
best_three <- function(x, y, found) {
  if (found <= y[1L]) {
    c(4L, 1L, 2L)
  } else if (found <= y[2L] || x[2L] == x[1L]) {
    c(1L, 4L, 2L)
  } else if (found <= y[3L] || x[3L] == x[1L] || x[3L] == x[2L]) {
    c(1L, 2L, 4L)
  } else {
    c(1L, 2L, 3L)
  }
}

# The last six formals keep R's other options from reaching `f`.
# nolint start: object_name_linter. The arguments' names are R's.
defined_uniroot <- function(f, interval, ..., lower = min(interval), upper = max(interval),
                            tol = 2^-13, maxiter = 1000, f.lower = f(lower, ...),
                            f.upper = f(upper, ...), extendInt = "no", check.conv = FALSE,
                            trace = 0) {
  # nolint end
  if (!missing(interval)) stopifnot(length(interval) == 2L)
  ends <- c(finite_number(lower), finite_number(upper))
  heights <- c(finite_number(f.lower), finite_number(f.upper))
  stopifnot(
    ends[1L] < ends[2L], sign(heights[1L]) * sign(heights[2L]) < 0, extendInt == "no", trace == 0,
    tol > 0
  )
  root <- brent_root(function(x) finite_number(f(x, ...)), ends, heights, tol, maxiter)
  height <- f(root, ...)
  classed_result(root = root, f.root = height)
}

# `x` has the point before, the best one, and one on the other side of the root. `y` has their
# heights.
brent_root <- function(height, ends, heights, tol, most) {
  x <- ends[c(1L, 2L, 1L)]
  y <- heights[c(1L, 2L, 1L)]
  rounds <- 0
  repeat {
    rounds <- rounds + 1
    stopifnot(rounds < most)
    earlier <- x[2L] - x[1L]
    if (abs(y[3L]) < abs(y[2L])) {
      x <- x[c(2L, 3L, 2L)]
      y <- y[c(2L, 3L, 2L)]
    }
    least <- 2^-51 * abs(x[2L]) + tol / 2
    step <- (x[3L] - x[2L]) / 2
    if (abs(step) <= least || y[2L] == 0) break
    if (abs(earlier) >= least && abs(y[1L]) > abs(y[2L])) {
      step <- interpolated_step(x, y, earlier, least)
    }
    point <- x[2L] + max(abs(step), least) * (if (step > 0) 1 else -1)
    found <- height(point)
    other <- if (sign(found) == sign(y[3L])) 2L else 3L
    x <- c(x[2L], point, x[other])
    y <- c(y[2L], found, y[other])
  }
  x[2L]
}

# By a secant, or by an inverse parabola if the three points differ. It bisects instead if that
# would leave the bracket, or gain too little.
interpolated_step <- function(x, y, earlier, least) {
  span <- x[3L] - x[2L]
  s <- y[2L] / y[1L]
  p <- span * s
  q <- 1 - s
  if (x[1L] != x[3L]) {
    q <- y[1L] / y[3L]
    r <- y[2L] / y[3L]
    p <- s * (span * q * (q - r) - (x[2L] - x[1L]) * (r - 1))
    q <- (q - 1) * (r - 1) * (s - 1)
  }
  if (p > 0) q <- -q
  p <- abs(p)
  if (p < 0.75 * span * q - abs(least * q) / 2 && p < abs(earlier * q / 2)) p / q else span / 2
}
