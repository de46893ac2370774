# rnorm(), sample() and R's other samplers. Short draws are left to R, and a door's `draws` says
# whose numbers the long ones are.

draws_choices <- c("R", "mixed", "gpu")

check_draws <- function(draws, call) {
  if (!is.character(draws) || length(draws) != 1 || !draws %in% draws_choices) {
    abort_argument("draws", draws, one_of(draws_choices), call)
  }
  draws
}

draws_of <- function(.ctx) {
  if (!is.null(.ctx$draws)) {
    return(if (.ctx$draws == "run") the$run$draws else .ctx$draws)
  }
  draws <- getOption("gpuvec.draws", "mixed")
  if (!isTRUE(draws %in% draws_choices)) {
    abort_setting("options(gpuvec.draws)", draws, one_of(draws_choices))
  }
  draws
}

# gpu_rnorm() and the others, for a long draw. Their code runs here so that a warning names the
# user's call. R words the error for a bad argument, for which no key is drawn.
draw_version <- function(name) {
  draw <- get(paste0("gpu_", name))
  formals(draw) <- c(formals(draw), formals(function(.ctx) NULL))
  body(draw) <- do.call(substitute, list(body(draw), list(sys.call = context_of_caller)))
  function(n = NULL, ..., .ctx) {
    count <- if (length(n) == 1) length_in(n) else length(n)
    if (draws_of(.ctx) == "R") {
      draw_as_r(name, count, list(...), .ctx)
    } else if (is_long(count)) {
      unless_refused(draw(n, ..., .ctx = .ctx))
    }
  }
}

context_of_caller <- function() {
  parent.frame()$.ctx
}

unless_refused <- function(expr) {
  tryCatch(expr, gpuvec_bad_argument = function(condition) NULL)
}

declare(
  paste0("r", c(
    "beta", "binom", "cauchy", "chisq", "exp", "gamma", "geom", "lnorm", "logis", "nbinom", "norm",
    "pois", "t", "unif", "weibull"
  )),
  "stats",
  topic = "Making arrays", version = draw_version(name), when = "always", sized_by = "n",
  draws = TRUE, otherwise = "placing", needs = "at least `gpuvec.min_length` draws"
)

device_sample <- function(x = NULL, size, replace = FALSE, prob = NULL, .ctx) {
  counted <- is_population_size(x)
  members <- if (counted) length_in(x) else length(x)
  count <- length_in(if (missing(size)) members else size)
  if (any(!is.atomic(x), length(x) == 0, is.na(count))) {
    NULL
  } else if (draws_of(.ctx) == "R") {
    sample_as_r(x, counted, members, count, replace, prob, .ctx)
  } else if (is_long(count) || (is_resident(prob) && is_long(length(prob)))) {
    long_sample(x, counted, members, count, replace, prob, .ctx)
  } else if (is_resident(x) && !counted) {
    as_operand(x, .ctx)[as_if_called(.ctx, sample.int(length(x), count, replace, as_host(prob)))]
  }
}

# A permutation test draws in a loop, so the usual call is not checked a second time.
long_sample <- function(x, counted, members, count, replace, prob, .ctx) {
  if (is.null(prob) && is_flag(replace) && !is.na(members) && (replace || count <= members)) {
    draw_members(x, counted, members, count, replace, NULL, NULL, .ctx)
  } else {
    unless_refused(gpu_sample(x, count, replace, prob))
  }
}

# The choice of R's algorithm has no bearing on the device's.
# nolint start: object_name_linter.
device_sample_int <- function(n = NULL, size = n, replace = FALSE, prob = NULL, useHash, .ctx) {
  if (is_population_size(n)) device_sample(n, size, replace, prob, .ctx)
}
# nolint end

declare(
  c("sample", "sample.int"),
  topic = "Making arrays", version = if (name == "sample") device_sample else device_sample_int,
  when = "always", sized_by = c("n", "size", "x"), draws = TRUE, otherwise = "placing",
  needs = "at least `gpuvec.min_length` draws or weights, or an array to draw from"
)
