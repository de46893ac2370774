# rnorm() and R's other samplers in compiled loops, on the draws of R/loop-random.R.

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

own_nbinom <- function(draw, k, p) {
  own_mixture(draw, k, p[1], op("divide", op("subtract", constant(1), p[2]), p[2]))
}

own_nbinom_mu <- function(draw, k, p) {
  own_mixture(draw, k, p[1], op("divide", p[2:1]))
}

own_f <- function(draw, k, p) {
  mean_square <- function(side) op("divide", own_chisq(draw, k, p[side], side - 1L), p[side])
  op("divide", mean_square(1L), mean_square(2L))
}

own_t <- function(draw, k, p) {
  op("multiply", draw("draw_normal", k), draw("draw_t_factor", k, p, stage = 1L))
}

standard_cauchy <- function(u) {
  op("r_tan", op("multiply", constant(pi), u), is_quiet = TRUE)
}

standard_logistic <- function(u) {
  op("r_log", op("divide", u, op("subtract", constant(1), u)), is_quiet = TRUE)
}

lognormal_sampler <- function(size, ...) {
  draw <- located_sampler("normal", identity)(size)
  function(k, p) op("r_exp", draw(k, p))
}

# Samples from the gamma distribution. If the scale varies, R draws with a scale of 1.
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

# For each of R's samplers: its `parameters`, its sampler, and whether it `counts`.
loop_samplers <- function() {
  entry <- function(parameters, sampler, counts = FALSE) mget(names(formals()))
  keyed <- function(sampler, name) rejecting_sampler(sampler, function(draw, k, p) draw(name, k, p))
  located <- c("location", "scale")
  list(
    rbeta = entry(c("shape1", "shape2"), keyed("beta", "draw_beta")),
    rbinom = entry(c("size", "prob"), binomial_sampler, TRUE),
    rcauchy = entry(located, located_sampler("uniform", standard_cauchy)),
    rchisq = entry("df", rejecting_sampler("chisq", own_chisq)),
    rexp = entry("rate", exponential_sampler),
    rf = entry(c("df1", "df2"), rejecting_sampler("f", own_f)),
    rgamma = entry(c("shape", "scale"), gamma_sampler),
    rgeom = entry("prob", keyed("geom", "draw_geometric"), TRUE),
    rlnorm = entry(c("meanlog", "sdlog"), lognormal_sampler),
    rlogis = entry(located, located_sampler("uniform", standard_logistic)),
    rnbinom = entry(c("size", "prob"), rejecting_sampler("nbinom", own_nbinom), TRUE),
    rnbinom_mu = entry(c("size", "mu"), rejecting_sampler("nbinom_mu", own_nbinom_mu)),
    rnorm = entry(c("mean", "sd"), located_sampler("normal", identity)),
    rpois = entry("lambda", keyed("pois", "draw_poisson"), TRUE),
    rt = entry("df", rejecting_sampler("t", own_t)),
    runif = entry(c("min", "max"), uniform_sampler),
    rweibull = entry(c("shape", "scale"), weibull_sampler)
  )
}

sampler_names <- paste0("r", c(
  "beta", "binom", "cauchy", "chisq", "exp", "f", "gamma", "geom", "lnorm", "logis", "nbinom",
  "norm", "pois", "t", "unif", "weibull"
))

is_sampler_name <- function(name) {
  name %in% c(sampler_names, "sample", "sample.int")
}

sampler_rule <- function(name) {
  force(name)
  function(...) {
    f <- getExportedValue("stats", name)
    family <- family_for(substring(name, 2), names(matched_places(f, list(...))))
    if (is.null(family)) refuse("it has `ncp`, or too many parameters")
    if (is.null(the$samplers)) the$samplers <- loop_samplers()
    arguments <- lapply(c("n", the$samplers[[paste0("r", family)]]$parameters), as.name)
    code <- as.call(c(quote(loop_draws), paste0("r", family), arguments))
    call_definition(as.function(c(formals(f), code), the$namespace), ...)
  }
}

loop_draws <- function(name, n, ...) {
  entry <- the$samplers[[name$value]]
  size <- size_of_draws(n)
  parameters <- lapply(list(...), function(x) filling(as_arithmetic(x, double_type), size))
  draw <- entry$sampler(size, list(...))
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
