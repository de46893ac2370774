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

one_of <- function(choices) choices[[sample.int(length(choices), 1)]]

# Drawn from the awkward values of a type, with repeats.
awkward_vector <- function(n, type = one_of(names(awkward))) {
  awkward[[type]][sample.int(length(awkward[[type]]), n, replace = TRUE)]
}

random_labels <- function(n) {
  if (n > 0 && runif(1) < 0.4) sample(c(letters[1:6], ""), n, replace = TRUE)
}

# A short vector or array, which may have names or dimnames.
random_array <- function(rank = one_of(c(0, 0, 0, 1, 2, 2, 3)), type = one_of(names(awkward))) {
  if (rank == 0) {
    n <- one_of(c(0, 1, 2, 3, 6, 65))
    return(setNames(awkward_vector(n, type), random_labels(n)))
  }
  extents <- sample(0:4, rank, replace = TRUE, prob = c(1, 3, 4, 4, 4))
  labels <- lapply(extents, random_labels)
  if (runif(1) < 0.3) names(labels) <- LETTERS[seq_len(rank)]
  array(awkward_vector(prod(extents), type), extents, if (any(lengths(labels) > 0)) labels)
}

# A subscript for an extent of `n`, which R may refuse.
random_subscript <- function(n) {
  some <- function(pool, size = one_of(c(0:4, 12))) pool[sample.int(length(pool), size, TRUE)]
  inside <- seq_len(max(n, 1))
  switch(sample.int(14, 1),
    some(inside),
    some(inside, 1),
    some(inside, 1):some(inside, 1),
    -some(inside, 1):-some(inside, 1),
    -some(c(0, inside, n + 2)),
    some(c(0, inside, NA)),
    some(c(inside, n + 1:2)),
    some(c(-0.5, 0.5, inside + 0.5)),
    some(c(-1, 0, 1, NA, NaN, Inf, -Inf), one_of(1:2)),
    some(c(TRUE, FALSE), n),
    some(c(TRUE, TRUE, FALSE, NA), one_of(c(0:2, n, n + 1))),
    some(c(letters[1:7], "", NA), one_of(1:4)),
    seq(1, max(n, 1), by = 2),
    one_of(list(NULL, factor(c("p", "q")), list(1), 1i, TRUE))
  )
}

# Subscripts for `x`: one for all of it, a matrix of them, or one for each axis, with gaps.
random_subscripts <- function(x) {
  form <- runif(1)
  if (is.null(dim(x)) || form < 0.2) {
    return(list(random_subscript(length(x))))
  }
  if (form < 0.35) {
    column <- function(n) sample(c(rep(seq_len(n), 8), 0, NA, one_of(c(-1, n + 1, 1.5))), 3, TRUE)
    rows <- vapply(dim(x), column, numeric(3))
    rows[rows < 0 & any(rows > rep(dim(x), each = 3), na.rm = TRUE)] <- 0 # One fault at a time.
    return(list(rows))
  }
  lapply(dim(x), function(n) if (runif(1) < 0.35) substitute() else random_subscript(n))
}

# function(x, i1, ..., value) for these subscripts, and its arguments other than the gaps.
subscript_case <- function(operator, x, subscripts, ...) {
  gaps <- cpp_gaps(subscripts)
  named <- setNames(subscripts, paste0("i", seq_along(subscripts)))
  given <- c(list(x = x), named[!gaps], list(...))
  references <- lapply(names(given), as.name)
  subscripts[!gaps] <- references[1 + seq_len(sum(!gaps))]
  body <- as.call(c(as.name(operator), quote(x), subscripts, sapply(...names(), as.name)))
  formals <- lapply(given, function(value) NULL)
  c(list(f = as.function(c(formals, body))), unname(given))
}

complex_math <- c(
  "sqrt", "exp", "log", "log2", "log10", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin",
  "acos", "atan", "asinh", "acosh", "atanh"
)

# These give R's bits, so no error of rounding can grow into another answer.
exact_steps <- alist(
  a + b, a - b, a * b, a / b, -a, a < b, a == b, a & b, a | b, !a, abs(a), sqrt(a), floor(a),
  is.na(a), is.finite(a), xor(a, b), rev(a), c(a, b), cummax(a), cummin(a), diff(a), sort(a),
  a[-1], a[b > 0], a[!is.na(a)], rep(a, each = 2), rep_len(a, 7), head(a, -2), t(a), cbind(a, 1),
  rbind(a, a), replace(a, is.na(a), 0L), replace(a, 2:3, b[1]), a[length(a) + 1 - seq_along(a)]
)

random_program <- function(depth) {
  if (depth == 0) {
    return(as.name(one_of(c("x", "y"))))
  }
  parts <- list(a = random_program(depth - 1), b = random_program(sample(depth, 1) - 1))
  bquote((function(a, b) .(one_of(exact_steps)))(.(parts$a), .(parts$b)))
}

with_gaps <- function(x, share = 0.15) {
  replace(x, runif(length(x)) < share, NA)
}

# With many ties.
small_counts <- function(...) {
  extents <- c(...)
  counts <- sample(-3:6, prod(extents), replace = TRUE)
  if (length(extents) == 1) counts else array(counts, extents)
}

groupings <- function(n) {
  list(
    small_counts(n), with_gaps(small_counts(n) / 2), small_counts(n) > 0,
    factor(sample(c("b", "a", "z"), n, TRUE), c("z", "unused", "a", "b")), sample(letters, n, TRUE)
  )
}

keys_to_rank <- function() {
  list(
    awkward_vector(70, "double"), awkward_vector(40, "integer"), with_gaps(small_counts(3000)),
    c(b = TRUE, a = FALSE, c = NA, d = TRUE), state.x77[1:3, 1:2], 5, c(NA, NaN)
  )
}

# Steps for a function of one slice. They are exact on small whole numbers, as for `exact_steps`.
slice_steps <- alist(
  a + b, a * b, a - 1L, a > b, -a, abs(a), sum(a), max(a), min(a, b), range(a), length(a), rev(a),
  sort(a), order(a), rank(a), cumsum(a), cummax(a), median(a), which.max(a), which.min(a), a[1],
  a[-1], a[2:1], a[b > 0], a[order(b)], c(a, b), c(first = a[1], 2), pmax(a, b), diff(a), is.na(a),
  ifelse(a > 0, a, b), any(a > 2), all(a > b), sum(a, na.rm = TRUE), seq_along(a), tail(a, 2),
  quantile(a, 0.5, na.rm = TRUE), as.double(a), a[length(a)], prod(sign(a)), sort(a, TRUE, TRUE)
)

random_slice_code <- function(depth) {
  if (depth == 0) {
    return(quote(v))
  }
  parts <- list(a = random_slice_code(depth - 1), b = random_slice_code(sample(depth, 1) - 1))
  do.call(substitute, list(one_of(slice_steps), parts))
}

random_pieces <- function(make) {
  count <- sample(c(1, 2, 2, 3, 6), 1)
  pieces <- lapply(seq_len(count), function(k) if (k == 1 || runif(1) < 0.9) make())
  if (runif(1) < 0.4) names(pieces) <- sample(c("", "p", "q"), length(pieces), replace = TRUE)
  pieces
}

# A short vector or matrix with no labels.
usual_operand <- function() {
  shape <- one_of(list(3, 3, c(3, 3), c(3, 3), c(3, 3), c(3, 1), c(1, 3), 1))
  type <- one_of(c("double", "double", "integer", "logical"))
  x <- if (runif(1) < 0.6) rnorm(prod(shape)) else awkward_vector(prod(shape), type)
  if (length(shape) == 2) dim(x) <- shape
  if (runif(1) < 0.2) attr(x, "unit") <- "m"
  x
}
