# R's own draws for a stretch of iterations, all of which must ask the same of its generator.
#
# A *pattern* has the `requests` of one iteration: a column for each draw, with its sampler and two
# parameters. A *tape* has the answers for many: the twister's words, or the numbers themselves.

# The `requests` that the next iteration makes of R's generator, or the `site` at which it fails.
draw_pattern <- function(task, plan) {
  first <- probe_loop(plan, task$done)
  if (first$is_full) refuse_at(task$call, "an iteration makes over 16 million draws", uneven_remedy)
  site <- first$sites[1][[1]]
  if (!is.null(site) && (site$kind != "warns" || task$heeds_warnings)) {
    return(list(site = site))
  }
  if (task$done == 0) require_even_start(task, plan, first)
  requests <- matrix(first$plans[[1]], 3)
  is_words <- plan$translation$source == "words"
  # A normal draw's second word has no request of its own.
  if (is_words && identical(requests[1, ncol(requests)], 1)) requests <- cbind(requests, -1)
  if (!is_words && any(requests[1, ] < 0)) refuse_uneven(task$call)
  list(requests = requests, is_words = is_words)
}

# This spares the compile of most loops that the kernel would find uneven.
require_even_start <- function(task, plan, first) {
  enough <- 1e7 + 100 * first$nanoseconds
  others <- probe_loop(plan, seq_len(min(task$count - 1, 4)), enough = enough)
  is_same <- vapply(others$plans, identical, NA, first$plans[[1]])
  if (any(!is_same & others$statuses == 0)) refuse_uneven(task$call)
}

most_taped <- function(pattern) {
  if (!is.null(pattern)) {
    max((if (pattern$is_words) 2^28 else 2^24) %/% max(ncol(pattern$requests), 1), 1)
  }
}

# R's draws for `times` iterations. It moves R's seed past them, and seed_at() gives the seed after
# so many.
new_tape <- function(pattern, times, call) {
  requests <- pattern$requests
  count <- ncol(requests)
  start <- present_seed()
  tape <- list(count = count, tape = NULL, skipped = 0L, plan = as.vector(requests))
  if (count == 0) {
    return(c(tape, seed_at = function(done) start))
  }
  if (pattern$is_words) {
    return(utils::modifyList(tape, twister_tape(count, times, call)))
  }
  draw <- taping(requests, call)
  tape$tape <- draw(times)
  last <- attr(tape$tape, "last")
  tape$seed_at <- function(done) {
    if (done == times - 1 && !is.null(last)) {
      return(last)
    }
    now <- present_seed()
    on.exit(restore_seed(now))
    restore_seed(start)
    if (done > 0) draw(done)
    present_seed()
  }
  tape
}

twister_tape <- function(count, times, call) {
  seed <- twister_seed()
  if (is.null(seed)) refuse_at(call, "R's generator is in an unusual state", uneven_remedy)
  stream <- new_stream(seed, count * times, call)
  leave_stream(stream, count * times, call)
  seed_at <- function(done) {
    if (done == 0) seed else cpp_twister_seed(seed, stream$words, count * done, call)
  }
  list(tape = stream$words, skipped = seed[2], seed_at = seed_at)
}

are_subscripts <- function(requests) {
  all(requests[1, ] == match("index", tape_samplers) - 1)
}

# A bootstrap asks only for subscripts below one bound, which the device can draw.
is_resampling <- function(requests) {
  are_subscripts(requests) && all(diff(requests[2, ]) == 0)
}

# A function that draws for so many iterations.
taping <- function(requests, call) {
  bounds <- requests[2, ]
  function(times) {
    seed <- if (are_subscripts(requests)) twister_seed()
    is_default <- !is.null(seed) && has_default_kind(seed, "sample")
    if (is_default && is_resampling(requests)) {
      accepted_draws(seed, bounds[1], times * length(bounds), call)
    } else if (is_default && all(bounds >= 1 & bounds <= 2^31 & bounds == trunc(bounds))) {
      leaving_seed(cpp_twister_subscripts(seed, bounds, times))
    } else {
      cpp_draw_tape(requests, times)
    }
  }
}
