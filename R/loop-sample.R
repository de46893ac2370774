# sample() in compiled loops. With R's draws it takes R's steps, and so gives R's members.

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
