# dist(), whose result has the classes gpu_array and dist.

distance_methods <- c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")

device_dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, p = 2, .ctx) {
  if (is_attempt() && !identical(tidy_call(.ctx), .ctx$call)) {
    return(decline(.ctx, "its result would have to keep a call that holds the data"))
  }
  known <- distance_methods[pmatch(method, distance_methods)][1]
  rows <- matrix_operand(x, .ctx, is_real)
  power <- distance_power(known, p)
  matched <- match.call(stats::dist, tidy_call(.ctx), envir = .ctx$frame)
  if (is.null(rows) || is.null(power) || nrow(rows) < 2) {
    on_host <- call_on_host(quote(stats::dist), list(x, method, diag, upper, p), .ctx)
    return(structure(on_host, call = matched))
  }
  values <- in_memory(in_precision_of(pair_distances(rows, power, .ctx), rows, .ctx))
  attributes <- list(
    Size = nrow(rows), Labels = rownames(rows), Diag = diag, Upper = upper, method = known,
    p = if (known == "minkowski") p, call = matched, class = c("gpu_array", "dist")
  )
  with_attributes(values, attributes)
}

distance_power <- function(method, p) {
  if (identical(method, "minkowski")) {
    if (is.numeric(p) && is_plain_scalar(p) && is.finite(p) && p > 0) p
  } else if (!is.na(method)) {
    list(euclidean = 2, maximum = Inf, manhattan = 1)[[method]]
  }
}

# The rows of each pair, in the order of a lower triangle's columns.
row_pairs <- function(rows, .ctx) {
  count <- rows * (rows - 1) / 2
  from_end <- count - counting(count)
  columns_after <- floor((sqrt(8 * from_end + 1) - 1) / 2)
  list(rows - from_end + columns_after * (columns_after + 1) / 2, rows - 1 - columns_after)
}

# The absolute differences of each pair of rows, column after column, in `width` columns of `x`.
pair_gaps <- function(x, skipped, width, .ctx) {
  pairs <- row_pairs(as.double(nrow(x)), .ctx)
  layout <- even_layout(length(pairs[[1]]), width, across = TRUE)
  starts <- tile((cpp_positions(width, .ctx) + skipped) * nrow(x), layout)
  ends <- lapply(pairs, function(rows) {
    in_double(cpp_take(x, spread(rows, layout) + starts, .ctx), .ctx)
  })
  abs(ends[[1]] - ends[[2]])
}

# These round as R's sums do, because their last bits decide the ties in a clustering. So one thread
# adds all of a pair's terms. Where the pairs are few, the whole GPU first stores those, in blocks.
pair_sums <- function(x, terms_of, .ctx) {
  count <- choose(nrow(x), 2)
  sums_of <- function(terms) {
    cpp_reduce_axis(terms, c(count, length(terms) / count, 1), "rounded sum", .ctx)
  }
  if (count >= 2^15 || ncol(x) <= 256) {
    return(sums_of(terms_of(pair_gaps(x, 0, ncol(x), .ctx))))
  }
  sums <- gpu_fill(0, count)
  step <- 2^24 %/% count
  for (skipped in seq(0, ncol(x) - 1, step)) {
    block <- in_memory(c(sums, terms_of(pair_gaps(x, skipped, min(step, ncol(x) - skipped), .ctx))))
    sums <- sums_of(block)
    gpu_free(block)
  }
  sums
}

# R leaves out a column whose difference is missing, and scales a sum up to make good.
pair_distances <- function(x, power, .ctx) {
  x <- in_memory(x * 1)
  layout <- even_layout(choose(nrow(x), 2), ncol(x), across = TRUE)
  all_gaps <- function() pair_gaps(x, 0, ncol(x), .ctx)
  counts <- if (is_all_finite(x)) ncol(x) else slice_totals(!is.na(all_gaps()), layout)
  present <- function(gaps) if (is_gpu(counts)) replace_missing(gaps, 0L, .ctx) else gaps
  if (power == Inf) {
    distances <- slice_totals(present(all_gaps()), layout, "max")
  } else {
    terms_of <- function(gaps) if (power == 1) present(gaps) else present(gaps)^power
    totals <- pair_sums(x, terms_of, .ctx) / (counts / ncol(x))
    distances <- if (power == 2) sqrt(totals) else totals^(1 / power)
  }
  if (is_gpu(counts)) choose_by(counts == 0, NA, distances, .ctx) else distances
}

distance_matrix <- function(x, .ctx) {
  size <- attr(x, "Size")
  row <- coordinates(c(size, size), 1, .ctx) + 0
  column <- coordinates(c(size, size), 2, .ctx) + 0
  first <- compute("pmin", FALSE, row, column, .ctx = .ctx)
  positions <- (first - 1) * (size - first / 2) + abs(row - column)
  labels <- as.character(if (is.null(attr(x, "Labels"))) seq_len(size) else attr(x, "Labels"))
  values <- choose_by(row == column, 0L, cpp_take(x, positions, .ctx), .ctx)
  reshape_to(values, new_shape(c(size, size), list(labels, labels)), .ctx)
}

declare(
  "dist", "stats",
  topic = "Statistics", version = device_dist,
  needs = "two or more rows of real numbers, and a method other than \"canberra\" or \"binary\""
)
