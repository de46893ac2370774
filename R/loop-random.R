# Draws in compiled loops.
#
# Each draw of an iteration has a *place*, which a counter gives out in R's order. The number at a
# place comes from the body's *source*:
#
#   own      Philox, with the iteration and the place for its counter
#   words    R's twister, if each iteration takes the same number of its words
#   tape     R's own samplers, run on the host, if each iteration asks the same of them
#
# So a vector of draws need not be stored. With "own", each value is also *recorded*, so that R can
# run an iteration on the numbers that the device had.

# In the order of src/bridge/loop/tape.cpp.
tape_samplers <- c(
  "uniform", "normal", "exponential", "index", "chisq", "geom", "pois", "t", "beta", "binom", "f",
  "gamma", "nbinom", "nbinom_mu"
)

# The first of `size` places, each of `width`, from the counter `name`.
take_places <- function(name, size, width = 1L) {
  if (is.null(unit$counters[[name]])) {
    unit$counters[[name]] <- in_block(unit$setup, copy_of(constant(0L)))
  }
  first <- copy_of(unit$counters[[name]])
  increment(unit$counters[[name]], op("times", size_register(size), constant(width)))
  function(k) op("plus", first, if (width == 1) k else op("times", k, constant(width)))
}

# The same for src/ops/iteration.h.
own_samplers <- c("uniform", "normal", "coarse")

# A function that gives draw `k` of `size`, from one of those samplers with its parameters.
draws_from <- function(sampler, size) {
  if (sampler == "coarse" && unit$source != "own") sampler <- "uniform"
  kind <- match(sampler, if (unit$source == "own") own_samplers else tape_samplers) - 1L
  if (unit$source == "words" && !sampler %in% c("uniform", "normal")) learn("needs tape")
  width <- 1L + (unit$source == "words" && sampler == "normal")
  place <- take_places(if (unit$source == "own") sampler else "R", size, width)
  function(k, a = constant(0), b = constant(0)) {
    unit$work <- unit$work + 160
    add_code("draw", kind, c(place(k), a, b), new_register("f64"), new_site("uneven"))
  }
}

# The same for an operation of the table that takes a key and a position. Each `stage` of a
# compound distribution has a key of its own.
keyed_draws <- function(size) {
  place <- take_places("keyed", size)
  function(name, k, ..., stage = 0L) {
    key <- op("stream_key", unit$stream, constant(3L + stage))
    op(name, key, op("stream_position", unit$stream, place(k)), ..., type = "f64")
  }
}

is_proper <- function(centre, spread) {
  op(
    "logical_and", op("is_finite", op("add", centre, spread)),
    op("same", op("greater", spread, constant(0)), constant(1L))
  )
}

# R takes no uniform for a draw whose parameters are degenerate.
require_proper <- function(centre, spread) {
  is_plain <- isTRUE(
    is.finite(constant_in(centre) + constant_in(spread)) && constant_in(spread) > 0
  )
  if (!is_plain) {
    require_that(is_proper(centre, spread), if (unit$source == "own") "fails" else "uneven")
  }
}

relocated <- function(standard, centre, spread) {
  if (!identical(constant_in(spread), 1)) standard <- op("multiply", spread, standard)
  if (identical(constant_in(centre), 0)) standard else op("add", centre, standard)
}

# A sampler takes the `size`, and returns a function of the position and the parameters' registers.
located_sampler <- function(sampler, standardise) {
  force(sampler)
  force(standardise)
  function(size, ...) {
    draw <- draws_from(sampler, size)
    function(k, p) {
      if (unit$source == "own" && sampler == "normal" && is.null(constant_in(p[2]))) {
        return(op("checked_draw", op("locate", draw(k), p)))
      }
      require_proper(p[1], p[2])
      relocated(standardise(draw(k)), p[1], p[2])
    }
  }
}

uniform_sampler <- function(size, ...) {
  draw <- draws_from("coarse", size)
  function(k, p) {
    if (identical(c(constant_in(p[1]), constant_in(p[2])), c(0, 1))) {
      return(draw(k))
    }
    width <- op("subtract", p[2:1])
    if (unit$source == "own") {
      return(op("stretch", draw(k), p))
    }
    require_proper(p[1], width)
    relocated(draw(k), p[1], width)
  }
}

negative_log <- function(u) {
  op("negate", op("r_log", u, is_quiet = TRUE))
}

exponential_sampler <- function(size, ...) {
  is_own <- unit$source == "own"
  draw <- draws_from(if (is_own) "uniform" else "exponential", size)
  function(k, p) {
    scale <- op("divide", constant(1), p)
    require_proper(constant(0), scale)
    op("multiply", scale, if (is_own) negative_log(draw(k)) else draw(k))
  }
}

weibull_sampler <- function(size, ...) {
  draw <- draws_from("uniform", size)
  function(k, p) {
    lapply(p, require_proper, centre = constant(0))
    op("multiply", p[2], op("power", negative_log(draw(k)), op("divide", constant(1), p[1])))
  }
}

# One that R must draw itself, and that gpuvec draws by own(draw, k, p).
rejecting_sampler <- function(sampler, own) {
  force(sampler)
  force(own)
  function(size, ...) {
    if (unit$source == "own") {
      draw <- keyed_draws(size)
      return(function(k, p) op("checked_draw", own(draw, k, p)))
    }
    draw <- draws_from(sampler, size)
    function(k, p) op("checked_draw", draw(k, p[1], c(p[-1], constant(0))[1]))
  }
}

own_chisq <- function(draw, k, df, stage = 0L) {
  require_that(op("is_finite", df))
  draw("draw_gamma", k, op("multiply", df, constant(0.5)), constant(2), stage = stage)
}

own_mixture <- function(draw, k, size, scale) {
  require_proper(scale, size)
  draw("draw_poisson", k, draw("draw_gamma", k, size, scale), stage = 1L)
}

# With a scale that varies, R draws with a scale of 1.
gamma_sampler <- function(size, parameters) {
  sampler <- rejecting_sampler("gamma", function(draw, k, p) draw("draw_gamma", k, p))(size)
  if (unit$source == "own" || is_known(parameters[[2]])) {
    return(sampler)
  }
  function(k, p) {
    require_proper(p[1], p[2])
    op("multiply", p[2], sampler(k, c(p[1], constant(1))))
  }
}

binomial_sampler <- function(size, parameters) {
  if (unit$source == "own" && identical(as.double(parameters[[1]]$value), 1) &&
        is_literal(parameters[[1]])) {
    draw <- draws_from("uniform", size)
    return(function(k, p) {
      require_that(op(
        "same",
        op(
          "logical_and", op("greater_equal", p[2], constant(0)), op("less_equal", p[2], constant(1))
        ), constant(1L)
      ))
      op("as_real", op("less", draw(k), p[2]))
    })
  }
  takes <- function(size, prob) isTRUE(twister_samplers$rbinom$takes(size, prob))
  are_known <- all(vapply(parameters, is_known, NA))
  is_taped <- are_known && !pin(derive(takes, parameters[[1]], parameters[[2]]))
  if (unit$source == "own" || is_taped) {
    return(rejecting_sampler("binom", function(draw, k, p) draw("draw_binomial", k, p))(size))
  }
  draw <- draws_from("uniform", size)
  function(k, p) {
    values <- lapply(p, function(reg) typed_scalar(double_type, reg))
    require_that(
      op("same", call_definition(takes_one_uniform, values[[1]], values[[2]])$reg, constant(1L)),
      "uneven"
    )
    op("inverted_binomial", draw(k), p)
  }
}

takes_one_uniform <- function(size, prob) {
  size >= 1 & size <= 1000 & size == trunc(size) & prob > 0 & prob < 1 &
    size * min(prob, 1 - prob) < 30
}

# For each of R's samplers, the code of its `parameters`, its sampler, and whether it `counts`.
loop_samplers <- function() {
  keyed <- function(sampler, name) rejecting_sampler(sampler, function(draw, k, p) draw(name, k, p))
  normal <- located_sampler("normal", identity)
  list(
    rbeta = list(alist(shape1, shape2), keyed("beta", "draw_beta")),
    rbinom = list(alist(size, prob), binomial_sampler, counts = TRUE),
    rcauchy = list(
      alist(location, scale),
      located_sampler("uniform", function(u) {
        op("r_tan", op("multiply", constant(pi), u), is_quiet = TRUE)
      })
    ),
    rchisq = list(alist(df), rejecting_sampler("chisq", own_chisq)),
    rexp = list(alist(rate), exponential_sampler),
    rf = list(alist(df1, df2), rejecting_sampler("f", function(draw, k, p) {
      op(
        "divide", op("divide", own_chisq(draw, k, p[1]), p[1]),
        op("divide", own_chisq(draw, k, p[2], 1L), p[2])
      )
    })),
    rgamma = list(alist(shape, scale), gamma_sampler),
    rgeom = list(alist(prob), keyed("geom", "draw_geometric"), counts = TRUE),
    rlnorm = list(alist(meanlog, sdlog), function(size, ...) {
      draw <- normal(size)
      function(k, p) op("r_exp", draw(k, p))
    }),
    rlogis = list(
      alist(location, scale),
      located_sampler("uniform", function(u) {
        op("r_log", op("divide", u, op("subtract", constant(1), u)), is_quiet = TRUE)
      })
    ),
    rnbinom = list(alist(size, prob), rejecting_sampler("nbinom", function(draw, k, p) {
      own_mixture(draw, k, p[1], op("divide", op("subtract", constant(1), p[2]), p[2]))
    }), counts = TRUE),
    rnbinom_mu = list(
      alist(size, mu),
      rejecting_sampler("nbinom_mu", function(draw, k, p) {
        own_mixture(draw, k, p[1], op("divide", p[2:1]))
      })
    ),
    rnorm = list(alist(mean, sd), normal),
    rpois = list(alist(lambda), keyed("pois", "draw_poisson"), counts = TRUE),
    rt = list(
      alist(df),
      rejecting_sampler("t", function(draw, k, p) {
        op("multiply", draw("draw_normal", k), draw("draw_t_factor", k, p, stage = 1L))
      })
    ),
    runif = list(alist(min, max), uniform_sampler),
    rweibull = list(alist(shape, scale), weibull_sampler)
  )
}

sampler_names <- paste0("r", c(
  "beta", "binom", "cauchy", "chisq", "exp", "f", "gamma", "geom", "lnorm", "logis", "nbinom",
  "norm",
  "pois", "t", "unif", "weibull"
))

is_sampler_name <- function(name) {
  name %in% c(sampler_names, "sample", "sample.int")
}

sampler_rule <- function(name) {
  force(name)
  function(...) {
    f <- getExportedValue("stats", name)
    given <- names(matched_places(f, list(...)))
    family <- family_for(substring(name, 2), given)
    if (is.null(family)) refuse("it has `ncp`, or too many parameters")
    if (is.null(the$samplers)) the$samplers <- loop_samplers()
    code <- as.call(c(
      quote(loop_draws), paste0("r", family), quote(n), the$samplers[[paste0("r", family)]][[1]]
    ))
    call_definition(as.function(c(formals(f), code), the$namespace), ...)
  }
}

loop_draws <- function(name, n, ...) {
  entry <- the$samplers[[name$value]]
  size <- size_of_draws(n)
  parameters <- lapply(list(...), function(x) filling(as_arithmetic(x, double_type), size))
  draw <- entry[[2]](size, list(...))
  type <- if (isTRUE(entry$counts)) integer_type else double_type
  recorded(size, plain_type(type), parameters, function(k) {
    value <- draw(
      k, vapply(parameters, function(x) convert(element_of(x, k), x$type, double_type), 0L)
    )
    whole <- convert(value, double_type, type)
    # R turns to doubles for a count that overflows.
    if (type == integer_type) require_that(op("same", op("is_na", whole), op("is_na", value)))
    whole
  })
}

size_of_draws <- function(n) {
  count <- as_numbers(n)
  if (!is_scalar(count)) require_that(op("differ", size_register(count$size), constant(1L)))
  if (is_scalar(count)) as_size(n) else count$size
}

# The vector of a call's draws. Under `draws = "mixed"` a long call has other numbers than R's.
recorded <- function(size, typing, from, at) {
  unit$draw_sites <- unit$draw_sites + 1L
  if (is.finite(unit$longest_draw)) {
    if (is_known(size) && pin(derive(`>=`, size, known(unit$longest_draw)))) {
      refuse("a call draws `gpuvec.min_length` numbers or more")
    }
    require_that(op(
      "same", op("less", op("as_real", size_register(size)), constant(unit$longest_draw)),
      constant(1L)
    ))
  }
  place <- if (unit$source == "own") take_places("record", size)
  simplified(new_vector(typing, size, from = from, must_run = TRUE, function(k) {
    value <- at(k)
    if (!is.null(place)) {
      add_code("record", 0L, c(place(k), convert(value, typing$type, double_type)))
    }
    value
  }))
}

loop_sample <- function(x, size, replace = known(FALSE), prob = known(NULL)) {
  members <- as_numbers(x)
  is_number <- members$type %in% c(integer_type, double_type)
  if (is_scalar(members) && is_number) {
    require_that(op(
      "same",
      op(
        "logical_and", op("greater_equal", real_in(members), constant(1)),
        op("equal", op("r_floor", real_in(members)), real_in(members))
      ), constant(1L)
    ))
    return(loop_sample_int(x, if (missing(size)) x else size, replace, prob))
  }
  # R takes one number for 1:x.
  if (is_number) require_that(op("differ", size_register(members$size), constant(1L)))
  members <- rereadable(members)
  drawn <- loop_sample_int(
    size_of(members), if (missing(size)) size_of(members) else size, replace, prob
  )
  positions <- map_elements(list(drawn), plain_type(integer_type), function(reg) {
    op("minus", reg, constant(1L))
  })
  gathered(members, with_shape_of(positions, list(labels = varying_labels(members))))
}

loop_sample_int <- function(n, size = n, replace = known(FALSE), prob = known(NULL)) {
  members <- as_size(n)
  count <- as_size(size)
  replaces <- pinned_flag(replace)
  require_that(size_register(members))
  if (!replaces) require_that(op("at_most", size_register(count), size_register(members)))
  at <- if (!is_known(prob) || !is.null(prob$value)) {
    weighted_members(members, count, replaces, as_arithmetic(prob, double_type))
  } else if (replaces || is_one(count)) {
    index <- index_draws(count, members)
    function(k) index(k, size_register(members))
  } else {
    shuffled_members(members, count)
  }
  recorded(count, plain_type(integer_type), list(prob), function(k) op("plus", at(k), constant(1L)))
}

# A function that gives draw `k` of `count`, uniform below a `bound` of at most `members`.
index_draws <- function(count, members) {
  is_own <- unit$source == "own"
  # Of so few, 32 bits favour none by more than one part in a million.
  is_few <- is_own && is_known(members) && pin(derive(`<=`, members, known(4096L)))
  draw <- draws_from(if (is_few) "coarse" else if (is_own) "uniform" else "index", count)
  function(k, bound) {
    real <- op("as_real", bound)
    index <- op("as_count", if (is_own) op("multiply", draw(k), real) else draw(k, real))
    op("least", index, op("minus", bound, constant(1L)))
  }
}

# Each draw takes one of those that are left, whose place the last of them takes.
shuffled_members <- function(members, count) {
  pool <- new_array(integer_type, members)
  each_position(members, function(k) store_at(pool, k, k))
  index <- index_draws(count, members)
  last <- op("minus", size_register(members), constant(1L))
  each_position(count, function(k) {
    end <- op("minus", last, k)
    place <- index(k, op("plus", end, constant(1L)))
    taken <- load_at(pool, place)
    store_at(pool, place, load_at(pool, end))
    store_at(pool, end, taken)
  })
  function(k) load_at(pool, op("minus", last, k))
}

# A draw is the first member whose running share reaches one uniform. R tries them by falling
# weight, and has another method for over 200.
weighted_members <- function(members, count, replaces, prob) {
  require_same_size(size_of(prob), members)
  prob <- rereadable(prob)
  total <- checked_total(prob, if (replaces) known(1L) else count)
  if (unit$source == "own" && (replaces || is_one(count))) {
    draw <- draws_from("coarse", count)
    weight_at <- function(k) convert(element_of(prob, k), prob$type, double_type)
    return(function(k) first_reaching(weight_at, members, op("multiply", total, draw(k))))
  }
  shares <- scratch_copy(apply_named("/", list(prob, typed_scalar(double_type, total))))
  order <- new_array(integer_type, members)
  each_position(members, function(k) store_at(order, k, k))
  if (unit$source != "own") {
    require_that(op("at_most", size_register(members), constant(200L)), "uneven")
    long_op("sort_weights", shares, order, size_register(members))
  }
  draw <- draws_from("uniform", count)
  left <- list(count = copy_of(size_register(members)), mass = copy_of(constant(1)))
  picked <- new_array(integer_type, count)
  each_position(count, function(k) {
    place <- first_reaching(
      function(k) load_at(shares, k), varying_size(left$count), op("multiply", left$mass, draw(k))
    )
    store_at(picked, k, load_at(order, place))
    if (!replaces && !is_one(count)) remove_member(c(shares, order), place, left)
  })
  function(k) load_at(picked, k)
}

# The sum of weights, of which `count` must be positive.
checked_total <- function(prob, count) {
  positives <- copy_of(constant(0L))
  step <- function(total, weight) {
    require_that(op("same", op("greater_equal", weight, constant(0)), constant(1L)))
    increment(positives, op("greater", weight, constant(0)))
    op("add", total, weight)
  }
  total <- fold_elements(list(prob), double_type, 0, step)$state
  require_that(op("is_finite", total))
  require_that(op("at_most", op("most", size_register(count), constant(1L)), positives))
  total
}

first_reaching <- function(share_at, count, goal) {
  force(goal)
  place <- copy_of(constant(0L))
  mass <- copy_of(constant(0))
  end <- new_label()
  each_position(size_arithmetic("minus", count, known(1L)), end = end, function(k) {
    move_to(mass, op("add", mass, share_at(k)))
    add_code("jump_unless", end, op("greater", goal, mass))
    increment(place)
  })
  place
}

remove_member <- function(arrays, place, left) {
  move_to(left$mass, op("subtract", left$mass, load_at(arrays[1], place)))
  increment(left$count, constant(-1L))
  each_position(varying_size(op("minus", left$count, place)), function(k) {
    to <- op("plus", place, k)
    for (array in arrays) store_at(array, to, load_at(array, op("plus", to, constant(1L))))
  })
}
