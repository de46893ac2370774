# R's own random numbers, made on the device: `draws = "R"`.
#
# A *stream* holds the next words of R's default generator, which src/core/algorithms/twister.h
# makes in parallel. A sampler that takes a fixed number of them for each draw is a lazy function of
# that array, and R's state afterwards is 624 of its words. Sampling with replacement takes a fixed
# number for each attempt, and keeps those that succeed. Permutations are made on the host, by
# src/core/algorithms/host_twister.h. Every other case is left to R.

# The three parts of RNGkind(), as the first element of .Random.seed codes them.
default_kinds <- c(uniform = 3, normal = 4, sample = 1)

# NULL unless R is using the Mersenne Twister in a state that it would not mend.
twister_seed <- function() {
  if (is.null(globalenv()$.Random.seed)) set.seed(NULL)
  seed <- globalenv()$.Random.seed
  is_usual <- is.integer(seed) && length(seed) == 626 && isTRUE(all(
    seed[1] %% 100 == 3, seed[1] > 0, seed[1] < 20000, seed[2] >= 1, seed[2] <= 624,
    any(seed[4:626] != 0, na.rm = TRUE)
  ))
  if (is_usual) seed
}

has_default_kind <- function(seed, part) {
  kinds <- c(normal = seed[1] %/% 100 %% 100, sample = seed[1] %/% 10000)
  kinds[[part]] == default_kinds[[part]]
}

new_stream <- function(seed, count, .ctx) {
  list(seed = seed, words = cpp_twister_words(seed, count, .ctx))
}

# Word `place` of each `step`, as uniform or normal draws.
stream_draws <- function(stream, count, .ctx, step = 1, place = 1, normal = FALSE) {
  cpp_twister_draws(stream$words, stream$seed[2] + place - 1, step, count, normal, .ctx)
}

# The last step of a draw, because nothing may fail once R's state has moved on.
leave_stream <- function(stream, used, .ctx) {
  home <- globalenv()
  home[[".Random.seed"]] <- cpp_twister_seed(stream$seed, stream$words, used, .ctx)
}

# The same for `draws` from the host's twister, which bring their seed.
leaving_seed <- function(draws) {
  restore_seed(attr(draws, "seed"))
  attr(draws, "seed") <- NULL
  draws
}

are_spread <- function(centre, spread) {
  all(is.finite(centre) & is.finite(spread) & spread > 0)
}

located <- function(values, centre, spread) {
  if (!identical(spread, 1)) values <- spread * values
  if (identical(centre, 0)) values else centre + values
}

# `draw` has R's parameters after the uniform draws `u` or the normal draws `z`. R takes no word for
# a draw whose parameters are degenerate or invalid, so `takes` must hold of them all.
twister_samplers <- list(
  rbinom = list(
    draw = function(u, size, prob) {
      as_type(compute("binom from u", u, size, prob, .ctx = NULL), "integer", NULL)
    },
    takes = function(size, prob) {
      all(size >= 1 & size <= 1000 & size == trunc(size) & prob > 0 & prob < 1) &&
        all(size * prob < 30 | size * (1 - prob) < 30)
    }
  ),
  rcauchy = list(
    draw = function(u, location = 0, scale = 1) located(tan(pi * u), location, scale),
    takes = are_spread
  ),
  rlnorm = list(
    draw = function(z, meanlog = 0, sdlog = 1) exp(located(z, meanlog, sdlog)), takes = are_spread
  ),
  rlogis = list(
    draw = function(u, location = 0, scale = 1) located(log(u / (1 - u)), location, scale),
    takes = are_spread
  ),
  rnorm = list(draw = function(z, mean = 0, sd = 1) located(z, mean, sd), takes = are_spread),
  runif = list(
    draw = function(u, min = 0, max = 1) located(u, min, max - min),
    takes = function(min, max) all(is.finite(min) & is.finite(max) & min < max)
  ),
  rweibull = list(
    draw = function(u, shape, scale = 1) scale * (-log(u))^(1 / shape),
    takes = function(shape, scale) are_spread(0, shape) && are_spread(0, scale)
  )
)

# The version of the sampler `name`. `given` are its parameters, by name.
draw_as_r <- function(name, count, given, .ctx) {
  sampler <- twister_samplers[[name]]
  if (is.null(sampler) && is_attempt()) {
    if (isTRUE(count >= min_length())) decline(.ctx, uneven_draws)
    return(NULL)
  }
  if (!is_long(count)) {
    return(NULL)
  }
  draws <- if (!is.null(sampler)) twister_draws(sampler, count, given, .ctx)
  if (is.null(draws) && !is_attempt()) {
    draws <- push(call_on_host(qualified("stats", name), c(list(count), given), .ctx), FALSE, .ctx)
  }
  draws
}

uneven_draws <- paste(
  "R takes a varying number of uniforms for each of these draws, so they are R's own unless",
  '`draws = "gpu"`'
)

twister_draws <- function(sampler, count, given, .ctx) {
  seed <- twister_seed()
  is_normal <- names(formals(sampler$draw))[1] == "z"
  if (is.null(seed) || (is_normal && !has_default_kind(seed, "normal"))) {
    return(decline(.ctx, "only the default RNGkind() runs there"))
  }
  parameters <- as.list(formals(sampler$draw))[-1]
  parameters[names(given)] <- given
  if (!are_given_reals(parameters)) {
    return(decline(.ctx, "a parameter is not a real number"))
  }
  parameters <- lapply(unname(parameters), recycled_parameter, count, .ctx)
  if (!isTRUE(do.call(sampler$takes, parameters))) {
    return(decline(.ctx, uneven_draws))
  }
  step <- 1 + is_normal
  stream <- new_stream(seed, step * count, .ctx)
  source <- stream_draws(stream, count, .ctx, step, normal = is_normal)
  draws <- call_with(sampler$draw, c(list(source), parameters))
  leave_stream(stream, step * count, .ctx)
  draws
}

are_given_reals <- function(values) {
  !any(cpp_gaps(values)) && are_real(values) && all(lengths(values) > 0)
}

recycled_parameter <- function(value, count, .ctx) {
  if (length(value) == 1) {
    return(as.double(as_host(value)))
  }
  cpp_repeat(as_type(value, "double", .ctx), 1, count, new_shape(), .ctx)
}

# The version of sample(). `counted` says that `x` stands for `1:x`.
sample_as_r <- function(x, counted, members, count, replace, prob, .ctx) {
  is_picked_there <- is_resident(x) & !counted
  is_usual <- is_flag(replace) & isTRUE(members == if (counted) as_host(x) else members)
  positions <- if (is_usual && (is_long(count) || is_picked_there)) {
    r_positions(members, count, replace, prob, is_picked_there, .ctx)
  }
  if (is.null(positions)) {
    NULL
  } else if (counted) {
    as_operand(positions, .ctx)
  } else if (is_numbers(x)) {
    as_operand(x, .ctx)[positions]
  } else {
    x[as_host(positions)]
  }
}

# Under gpu_run(), positions that R must draw are worth an upload only to pick from the device.
r_positions <- function(members, count, replace, prob, is_picked_there, .ctx) {
  positions <- if (is_long(count)) twister_positions(members, count, replace, prob, .ctx)
  if (!is.null(positions)) {
    positions
  } else if (is_attempt() && !is_picked_there) {
    decline(.ctx, uneven_draws)
  } else {
    as_if_called(.ctx, sample.int(members, count, replace, as_host(prob)))
  }
}

twister_positions <- function(members, count, replace, prob, .ctx) {
  seed <- twister_seed()
  if (is.null(seed) || !has_default_kind(seed, "sample")) {
    decline(.ctx, "only the default RNGkind() runs there")
  } else if (!replace) {
    if (is.null(prob)) permuted_draws(seed, members, count, .ctx)
  } else if (is.null(prob)) {
    as_subscripts(accepted_draws(seed, members, count, .ctx) + 1, members, .ctx)
  } else if (members %in% 2:200 && is_real(prob) && length(prob) == members) {
    weighted_draws(seed, as.double(as_host(prob)), count, .ctx)
  }
}

# NULL where R keeps a hash table in place of the members, as they are many and it draws few.
permuted_draws <- function(seed, members, count, .ctx) {
  if (count <= members && members < 2^31 && (members <= 1e7 || count > members / 2)) {
    leaving_seed(cpp_twister_sample(seed, members, count, .ctx))
  }
}

# An attempt takes the top 16 bits of each of a few words, and fails if its low bits make a number
# that is too large.
accepted_draws <- function(seed, members, count, .ctx, margin = 6) {
  bits <- ceiling(log2(members))
  step <- bits %/% 16 + 1
  share <- members / 2^bits
  attempts <- ceiling((count + margin * sqrt(count * (1 - share))) / share)
  stream <- new_stream(seed, step * attempts, .ctx)
  digit <- function(place) floor(stream_draws(stream, attempts, .ctx, step, place) * 2^16)
  modulus <- 2^(bits %% 16)
  values <- digit(1)
  values <- values - floor(values * (1 / modulus)) * modulus
  for (place in seq_len(step)[-1]) values <- values * 2^16 + digit(place)
  if (share < 1) {
    values <- cpp_stored(values, .ctx)
    successes <- counting(attempts)[values < members]
    if (length(successes) < count) {
      return(accepted_draws(seed, members, count, .ctx, 2 * margin + 1))
    }
    values <- cpp_take(values, cpp_repeat(successes, 1, count, new_shape(), .ctx), .ctx)
    attempts <- successes[[count]]
  }
  leave_stream(stream, step * attempts, .ctx)
  values
}

# A draw is the first member, by falling weight, whose running share reaches one uniform.
weighted_draws <- function(seed, weights, count, .ctx) {
  if (!all(is.finite(weights) & weights >= 0) || !is.finite(sum(weights)) || sum(weights) == 0) {
    return(NULL)
  }
  shares <- cpp_falling_shares(weights)
  stream <- new_stream(seed, count, .ctx)
  not_passed <- cpp_count_reached(
    -stream_draws(stream, count, .ctx), as_gpu(-rev(shares$totals)[-1]), .ctx
  )
  positions <- cpp_take(shares$members, length(weights) - not_passed, .ctx)
  leave_stream(stream, count, .ctx)
  positions
}
