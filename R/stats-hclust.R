# hclust(). src/ops/linkage.h has the algorithm.

# R's routine takes its workspaces as arguments. Its methods are those of the device, from one, and
# then Ward's on squared distances.
device_hclust <- function(size, length, method, firsts, seconds, heights, members, nearest,
                          nearest_gaps, distances, .ctx) {
  gaps <- cpp_codes(distances)
  members <- as_host(members)
  is_usual <- method %in% 1:8 && length(gaps) == choose(size, 2) &&
    isTRUE(all(members > 0 & members < 1e15)) && isTRUE(all(abs(gaps) < 1e100))
  if (!is_usual) {
    return(decline(.ctx, "a distance is missing or huge, or a cluster has no members"))
  }
  is_squared <- method == 8
  merges <- cpp_cluster(if (is_squared) gaps^2 else gaps, members, (method - 1) %% 7, .ctx)
  merges <- cbind(matrix(as_host(merges), 3), 0)
  list(
    ia = as.integer(merges[1, ]), ib = as.integer(merges[2, ]),
    crit = if (is_squared) sqrt(merges[3, ]) else merges[3, ]
  )
}

# The merges as ?hclust numbers them, and the leaves from left to right. R's own routine takes
# quadratic time, which would be more than the clustering's.
dendrogram_of <- function(size, firsts, seconds, order, lefts, rights, .ctx) {
  labels <- -seq_len(size)
  leftmost <- rightmost <- seq_len(size)
  following <- lefts <- rights <- order <- integer(size)
  firsts <- as_host(firsts)
  seconds <- as_host(seconds)
  for (step in seq_len(size - 1)) {
    kept <- firsts[step]
    pair <- c(kept, seconds[step])
    # A single point comes before a cluster, and an older cluster before a newer.
    if (labels[kept] > 0 && labels[pair[2]] < labels[kept]) pair <- pair[2:1]
    lefts[step] <- labels[pair[1]]
    rights[step] <- labels[pair[2]]
    following[rightmost[pair[1]]] <- leftmost[pair[2]]
    leftmost[kept] <- leftmost[pair[1]]
    rightmost[kept] <- rightmost[pair[2]]
    labels[kept] <- step
  }
  order[1] <- leftmost[1]
  for (k in seq_len(size - 1)) order[k + 1] <- following[order[k]]
  list(order = order, iia = lefts, iib = rights)
}

declare_routine("C_hclust", "hclust", device_hclust)
declare_routine("C_hcass2", "hclust", dendrogram_of, is_attempt = FALSE)
declare("hclust", "stats", topic = "Statistics", placed_code = code_rule(cost = 40), data = "d")
