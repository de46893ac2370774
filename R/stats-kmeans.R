# kmeans() by Lloyd's algorithm.

# The squared distance of each row of `x` from each of the `centres`, with its terms added in R's
# order, as the last bits decide ties. Those from one centre lie together.
centre_distances <- function(x, centres, .ctx) {
  rows <- nrow(x)
  pairs <- as.double(rows) * nrow(centres)
  layout <- even_layout(pairs, ncol(x), across = TRUE)
  own_row <- cpp_repeat(counting(rows), 1, pairs * ncol(x), new_shape(), .ctx)
  places <- own_row + tile(cpp_positions(ncol(x), .ctx) * rows, layout)
  gaps <- cpp_take(x, places, .ctx) -
    cpp_repeat(c(centres), rows, pairs * ncol(x), new_shape(), .ctx)
  cpp_reduce_axis(gaps^2, c(pairs, ncol(x), 1), "rounded sum", .ctx)
}

# For each row, the first of the nearest centres. They come in blocks, to bound the memory.
nearest_centres <- function(x, centres, .ctx) {
  rows <- nrow(x)
  numbers <- seq_len(nrow(centres))
  best <- NULL
  for (block in split(numbers, (numbers - 1) %/% max(2^26 %/% rows, 1))) {
    layout <- even_layout(rows, length(block), across = TRUE)
    distances <- centre_distances(x, centres[block, , drop = FALSE], .ctx)
    place <- slice_which_extreme(distances, layout, TRUE)
    found <- list(gap = slice_elements(distances, layout, place), centre = place + (block[1] - 1L))
    if (!is.null(best)) {
      is_nearer <- found$gap < best$gap
      found <- Map(function(new, old) choose_by(is_nearer, new, old, .ctx), found, best)
    }
    best <- if (length(block) < length(numbers)) lapply(found, in_memory) else found
  }
  in_memory(best$centre)
}

# A matrix with the column sums of each cluster, and the clusters' `sizes`.
cluster_sums <- function(x, clusters, count, .ctx) {
  sums <- matrix(0, count, ncol(x))
  if (as.double(count) * nrow(x) <= 2^26) {
    layout <- even_layout(count, nrow(x))
    marks <- (tile(clusters, layout) == slice_owners(layout)) + 0
    sums[] <- as_host(
      multiply("crossprod", reshape_to(marks, new_shape(c(nrow(x), count)), .ctx), x, .ctx)
    )
  } else {
    groups <- grouped(list(codes = clusters, cells = count), .ctx)
    sums[as_host(groups$codes), ] <- as_host(
      group_sums(x, groups, seq_len(count), TRUE, FALSE, .ctx)
    )
  }
  sums
}

device_lloyd <- function(x, rows, columns, centres, count, clusters, most_steps, sizes, spreads,
                         .ctx) {
  x <- in_memory(reshape_to(cpp_codes(x), new_shape(dim(x)), .ctx))
  centres <- matrix(as_host(centres), count)
  if (!isTRUE(all(abs(x) < 1e150)) || !isTRUE(all(abs(centres) < 1e150))) {
    return(decline(.ctx, "its data are not all finite"))
  }
  clusters <- 0L
  step <- 1L
  while (step <= most_steps) {
    # A cluster that has lost all its points has no centre, and gains no more.
    nearest <- nearest_centres(x, replace(centres, is.nan(centres), Inf), .ctx)
    if (!any(nearest != clusters)) break
    clusters <- nearest
    sizes <- as.integer(as_host(cpp_tally(clusters, count, .ctx)))
    centres <- cluster_sums(x, clusters, count, .ctx) / sizes
    step <- step + 1L
  }
  layout <- even_layout(columns, rows)
  own_centres <- cpp_take(
    c(centres), tile(clusters, layout) + (slice_owners(layout) - 1) * count, .ctx
  )
  squares <- axis_sums((flatten(x, .ctx) - own_centres)^2, c(rows, columns, 1), .ctx)
  spreads <- cluster_sums(reshape_to(squares, new_shape(c(rows, 1)), .ctx), clusters, count, .ctx)
  list(centers = centres, c1 = clusters, iter = step, nc = sizes, wss = c(spreads))
}

unless_lloyd <- function(frame) {
  algorithm <- frame$algorithm
  if (length(algorithm) != 1 || is.na(pmatch(algorithm, c("Lloyd", "Forgy")))) {
    paste(
      "This algorithm of `kmeans()` moves one point at a time, so R runs it.",
      '`algorithm = "Lloyd"` runs on the device.'
    )
  } else if (!may_have_gpu() && !compiles_all() && !cpp_holdings(frame$x)$has_handles) {
    "With no GPU, R's own `kmeans()` is the quicker."
  }
}

declare_routine("C_kmeans_Lloyd", "kmeans", device_lloyd)
declare(
  "kmeans", "stats",
  topic = "Statistics", placed_code = code_rule(cost = 150, uploads = TRUE, unless = unless_lloyd),
  data = "x"
)
