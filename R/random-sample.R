#' Random samples and permutations
#'
#' Like [sample()], with the result on the device. The numbers differ from those of `sample()`
#' under the same seed: see [gpuvec-random].
#'
#' With no weights, a sample takes no memory until it is stored, whatever the population. With
#' replacement it has no bias (Lemire, 2019). Without, it is the start of a random permutation:
#' random keys are sorted for up to 65,536 members, and beyond that a cipher of 12 rounds of Philox
#' computes each element from its position.
#'
#' With weights and replacement, each draw searches their running sum, so a probability is good to
#' about 2^-52. Without replacement, each draw is from the members that remain, in proportion to
#' their weights, as in `sample()`; the cost is one sort of the population.
#'
#' @param x A vector to sample from; or one number from 1 to 2^52, which stands for `1:x`.
#' @param size The number of draws; by default, the size of the population.
#' @param replace Whether a member may be drawn more than once.
#' @param prob `NULL`, or a weight for each member: finite, not negative, and not all zero.
#' @inheritParams gpuvec-random
#' @return A [gpu_array]. A sample of `1:x` holds integers, or doubles if `x` is above 2^31 - 1.
#'   What a `gpu_array` cannot hold, such as text or a factor, is sampled into a plain vector.
#' @export
#' @examples
#' set.seed(1)
#' gpu_sample(10)
#' gpu_sample(1e12, 3)
#' mean(gpu_sample(c(-1, 1), 1e6, replace = TRUE, prob = c(1, 3)))
gpu_sample <- function(x, size, replace = FALSE, prob = NULL, ..., generator = NULL) {
  call <- sys.call()
  if (missing(x)) abort_missing("x", call)
  check_dots_empty(environment(), call)
  counted <- is_population_size(x)
  members <- count_members(x, counted, call)
  replace <- check_flag(replace, "replace", call)
  size <- if (missing(size)) members else check_sample_size(size, members, replace, call)
  check_weights(prob, members, call)
  draw_members(x, counted, members, size, replace, prob, generator, call)
}

# The arguments have been checked. `counted` says that `x` stands for `1:x`.
draw_members <- function(x, counted, members, size, replace, prob, generator, call) {
  sample_from <- function(source) cpp_sample(source, members, size, replace, prob, generator, call)
  if (counted) {
    sample_from(NULL)
  } else if (!is_numbers(x) || (!has_node(x) && size < members / 8)) {
    # The subscripts are less to move than the population.
    push(x[as_host(sample_from(NULL))], FALSE, call)
  } else if (is.null(names(x)) && length(dim(x)) != 1) {
    sample_from(x)
  } else {
    as_gpu(x)[sample_from(NULL)]
  }
}

is_population_size <- function(x) {
  length(x) == 1 && is.numeric(x) && isTRUE(as_host(is.finite(x) & x >= 1))
}

count_members <- function(x, counted, call) {
  if (counted) {
    return(trunc(check_number(x, "x", call, "a vector, or a number from 1 to 2^52", 1, max_length)))
  }
  if (!is.null(x) && !is.atomic(x) && !is.list(x)) abort_argument("x", x, "a vector", call)
  length(x)
}

check_sample_size <- function(size, members, replace, call) {
  count <- trunc(check_length(size, "size", call))
  if (members == 0 && count > 0) abort_argument("size", size, "0 when `x` is empty", call)
  if (!replace && count > members) {
    limit <- sprintf("from 0 to %s when `replace` is FALSE", format_count(members))
    abort_argument("size", size, limit, call)
  }
  count
}

# Their values are checked on the device.
check_weights <- function(prob, members, call) {
  if (!is.null(prob) && (!(is.numeric(prob) || is.logical(prob)) || length(prob) != members)) {
    requirement <- sprintf("NULL or a numeric vector of length %s", format_count(members))
    abort_argument("prob", prob, requirement, call)
  }
}

# The bridge calls this.
abort_weights <- function(requirement, found, call) {
  message <- sprintf("`prob` must have %s, but has %s.", requirement, found)
  abort("bad_argument", message, call, list(argument = "prob"))
}
