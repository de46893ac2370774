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
