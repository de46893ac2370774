# Summaries, running totals and searches in compiled loops. Sums carry their rounding error, and so
# are as accurate as R's.

# Folds step(state, element) over the elements of `parts`, taken in `type`. Returns the registers of
# the last `state`, and of the `count` of elements.
fold_elements <- function(parts, type, start, step, skips_na = FALSE) {
  state <- copy_of(constant(start))
  count <- copy_of(constant(0L))
  for (x in parts) {
    each_position(size_of(x), function(k) {
      value <- convert(element_of(x, k), x$type, type)
      add <- function() move_to(state, step(state, value))
      if (skips_na) {
        when(op("logical_not", op("is_na", value)), c(add(), increment(count)))
      } else {
        add()
      }
    })
    if (!skips_na) increment(count, size_register(size_of(x)))
  }
  list(state = state, count = count)
}

summary_parts <- function(values, most = double_type) {
  lapply(unname(values), function(x) {
    x <- as_numbers(x, may_be_null = TRUE)
    if (x$type > most) refuse(sprintf("it summarises values of type %s", loop_types[x$type]))
    x
  })
}

accumulated <- function(parts, na.rm) {
  fold_elements(
    parts, double_type, 0i, function(total, x) op("accumulate", total, x), pinned_flag(na.rm)
  )
}

loop_sum <- function(..., na.rm = known(FALSE)) {
  parts <- summary_parts(list(...), complex_type)
  typing <- joined_typing(parts, integer_type)
  if (typing$type == complex_type) {
    return(call_definition(complex_sum, as_numbers(do.call(loop_c, parts, quote = TRUE)), na.rm))
  }
  if (typing$type == double_type) {
    return(new_scalar(typing, as_r_would(op("total_of", accumulated(parts, na.rm)$state), typing)))
  }
  total <- fold_elements(
    parts, double_type, 0, function(total, x) op("add", total, x), pinned_flag(na.rm)
  )$state
  whole <- convert(total, double_type, integer_type)
  require_that(op("same", op("is_na", whole), op("is_na", total)))
  typed_scalar(integer_type, whole)
}

complex_sum <- function(x, na.rm) {
  stopifnot(is.complex(x), !anyNA(x))
  complex(real = sum(Re(x)), imaginary = sum(Im(x)))
}

loop_mean <- function(x, trim = known(0), na.rm = known(FALSE)) {
  if (!(is_known(trim) && identical(pin(trim), 0))) {
    return(call_definition(defined_trimmed_mean, x, trim, na.rm))
  }
  x <- as_arithmetic(x)
  if (x$type == complex_type) {
    return(call_definition(function(x) sum(x) / length(x), x))
  }
  total <- accumulated(list(x), na.rm)
  typed_scalar(double_type, op("mean_of", total$state, op("as_real", total$count)))
}

loop_prod <- function(..., na.rm = known(FALSE)) {
  step <- function(total, x) op("accumulate_product", total, x)
  typed_scalar(
    double_type,
    op(
      "total_of",
      fold_elements(summary_parts(list(...)), double_type, 1 + 0i, step, pinned_flag(na.rm))$state
    )
  )
}

loop_extreme_rule <- function(name) {
  force(name)
  function(..., na.rm = known(FALSE)) {
    parts <- summary_parts(list(...))
    typing <- joined_typing(parts, integer_type)
    step <- function(best, x) op(if (name == "max") "highest" else "lowest", best, x)
    found <- fold_elements(
      parts, double_type, if (name == "max") -Inf else Inf, step, pinned_flag(na.rm)
    )
    if (typing$least == double_type) {
      warn_if(op("same", found$count, constant(0L)))
    } else {
      require_that(found$count)
    }
    new_scalar(typing, convert(found$state, double_type, typing$type))
  }
}

logic_rule <- function(name) {
  force(name)
  function(..., na.rm = known(FALSE)) {
    step <- function(state, x) op(if (name == "any") "logical_or" else "logical_and", state, x)
    typed_scalar(
      logical_type,
      fold_elements(
        summary_parts(list(...), integer_type), logical_type, name == "all", step,
        pinned_flag(na.rm)
      )$state
    )
  }
}

defined_range <- function(..., na.rm = FALSE) {
  c(min(..., na.rm = na.rm), max(..., na.rm = na.rm))
}

defined_any_na <- function(x) {
  any(is.na(x))
}

defined_weighted_mean <- function(x, w) {
  stopifnot(length(x) == length(w), !anyNA(w), all(is.finite(x)))
  sum(x * w) / sum(w)
}

# step(state, element) gives the next state, and value(state) the element of the result.
running_values <- function(x, typing, type, start, step, value = identity) {
  array <- new_array(typing$type, size_of(x))
  state <- copy_of(constant(start))
  each_position(size_of(x), function(k) {
    move_to(state, step(state, convert(element_of(x, k), x$type, type)))
    store_at(array, k, value(state))
  })
  in_array(typing, size_of(x), array, labels = x$labels)
}

loop_cumsum <- function(x) {
  x <- as_arithmetic(x, double_type)
  typing <- joined_typing(list(x), integer_type)
  if (typing$type == integer_type) {
    return(running_values(
      x, typing, integer_type, 0L, function(total, x) op("add_integer", total, x)
    ))
  }
  running_values(
    x, typing, double_type, 0i, function(total, x) op("accumulate", total, x),
    function(total) as_r_would(op("total_of", total), typing)
  )
}

loop_cumprod <- function(x) {
  step <- function(total, x) op("accumulate_product", total, x)
  running_values(
    as_arithmetic(x, double_type), plain_type(double_type), double_type, 1 + 0i, step,
    function(total) op("total_of", total)
  )
}

running_extreme_rule <- function(name) {
  force(name)
  function(x) {
    x <- as_arithmetic(x, double_type)
    typing <- joined_typing(list(x), integer_type)
    step <- function(best, x) op(if (name == "cummax") "highest" else "lowest", best, x)
    running_values(
      x, typing, double_type, if (name == "cummax") -Inf else Inf, step,
      function(best) convert(best, double_type, typing$type)
    )
  }
}

varying_labels <- function(x) {
  if (!is.null(x$labels)) unknown_labels
}

loop_which <- function(x) {
  x <- as_arithmetic(x, logical_type)
  kept <- kept_where(size_of(x), integer_type, function(k, keep) {
    when(op("same", element_of(x, k), constant(1L)), keep(op("plus", k, constant(1L))))
  })
  with_shape_of(kept, list(labels = varying_labels(x)))
}

which_extreme_rule <- function(name) {
  force(name)
  function(x) {
    x <- as_arithmetic(x, double_type)
    best <- copy_of(constant(0))
    place <- copy_of(constant(0L))
    each_position(size_of(x), function(k) {
      value <- convert(element_of(x, k), x$type, double_type)
      is_better <- op(
        "select", place, op(if (name == "which.max") "greater" else "less", value, best),
        op("logical_not", op("is_na", value))
      )
      when(
        op("same", is_better, constant(1L)),
        c(move_to(best, value), move_to(place, op("plus", k, constant(1L))))
      )
    })
    require_that(place)
    typed_scalar(integer_type, place, labels = varying_labels(x))
  }
}

loop_match <- function(x, table, nomatch = known(NA_integer_)) {
  values <- lapply(list(x, table), as_numbers)
  are_text <- vapply(values, function(x) x$type >= text_type, NA)
  if (are_text[1] != are_text[2]) refuse("it matches text with numbers")
  values <- lapply(
    if (all(are_text)) lapply(values, codes_of) else values, as_arithmetic, double_type
  )
  x <- without_shape(values[[1]])
  table <- rereadable(values[[2]])
  key_of <- function(reg, type) op("sort_key", convert(reg, type, double_type))
  map_elements(list(x), plain_type(integer_type), function(reg) {
    found <- copy_of(constant(as.integer(pin(nomatch))))
    key <- key_of(reg, x$type)
    end <- new_label()
    each_position(size_of(table), end = end, function(k) {
      when(
        op("equal", key, key_of(element_of(table, k), table$type)),
        c(move_to(found, op("plus", k, constant(1L))), add_code("jump", end))
      )
    })
    found
  })
}
