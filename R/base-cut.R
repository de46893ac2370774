# cut() and split(), which divide a vector into classes.

# R checks the arguments, and words the levels, on the two ends of `x`.
device_cut <- function(x, breaks = NULL, labels = NULL, include.lowest = FALSE, right = TRUE, ...,
                       .ctx) {
  if (!is_numeric_array(x) || !are_flags(include.lowest, right)) {
    return(NULL)
  }
  breaks <- as_host(breaks)
  ends <- if (length(breaks) == 1) cpp_extremes(x, TRUE, FALSE, .ctx) else 0
  model <- call_on_host("cut", list(ends, breaks, labels, include.lowest, right, ...), .ctx)
  breaks <- if (length(breaks) == 1) even_breaks(ends, breaks) else sort(as.double(breaks))
  # Labels that repeat would merge intervals.
  if (length(breaks) >= 2 && nlevels(model) %in% c(0, length(breaks) - 1)) {
    codes <- interval_codes(flatten(x, .ctx), breaks, include.lowest, right, .ctx)
    if (is.factor(model)) factor_like(model, codes) else codes
  }
}

interval_codes <- function(x, breaks, closes_end, left_open, .ctx) {
  codes <- intervals_of(x, as_gpu(breaks), closes_end, left_open, .ctx)
  is_inside <- !is.na(x) & codes >= 1 & codes < length(breaks)
  as_type(choose_by(is_inside, codes, NA, .ctx), "integer", .ctx)
}

# As ?cut has it, the outer ones move out by a thousandth of the range.
even_breaks <- function(ends, pieces) {
  if (ends[1] < ends[2]) {
    breaks <- seq.int(ends[1], ends[2], length.out = trunc(pieces) + 1)
    replace(breaks, c(1, length(breaks)), ends + c(-1, 1) * diff(ends) / 1000)
  }
}

# Short pieces are better off on the host.
device_split <- function(x, f, drop = FALSE, ..., .ctx) {
  if (!all(is_numbers(x), is.null(names(x)), is_flag(drop), ...length() == 0)) {
    return(NULL)
  }
  crossed <- cross_coded(list(f), length(x), .ctx)
  groups <- if (is_long(100 * length(x) / crossed$cells)) grouped(crossed, .ctx)
  if (is.null(groups)) {
    return(NULL)
  }
  values <- group_batch(x, groups, .ctx)$values
  sizes <- numeric(crossed$cells)
  sizes[as_host(groups$codes)] <- as_host(groups$layout$sizes)
  piece <- function(end, size) values[seq.int(end - size + 1, length.out = size)]
  pieces <- Map(piece, cumsum(sizes), sizes)
  stats::setNames(pieces, crossed$levels[[1]])[sizes > 0 | !drop]
}

declare(
  "cut",
  topic = "Groups", host_method = TRUE, version = device_cut,
  needs = "numbers that are not all equal, and labels that do not repeat"
)
declare(
  "split",
  topic = "Groups", host_method = TRUE, version = device_split,
  needs = "numbers with no names, in groups of at least a hundredth of `gpuvec.min_length`"
)
