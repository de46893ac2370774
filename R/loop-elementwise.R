# Operators, maths and distributions in compiled loops. Each is a row of src/ops/table.h.

# compute() gets a register for each operand, in that operand's own type. `naming` is "all" where
# any operand can name the result, or "first".
map_elements <- function(operands, typing, compute, may_warn = FALSE, naming = "all",
                         is_strict = TRUE) {
  force(compute)
  if (all(vapply(operands, is_scalar, NA))) {
    return(new_scalar(
      typing, compute(vapply(operands, `[[`, 0L, "reg")),
      labels = shared_shape(operands, known(1L), naming)$labels
    ))
  }
  vectors <- Filter(Negate(is_scalar), operands)
  key <- guess_equal_sizes(vectors)
  size <- common_size(vectors, key, is_strict)
  if (is.null(key)) operands <- lapply(operands, recycled_to, size)
  at <- function(k) compute(vapply(operands, element_of, 0L, k))
  result <- new_vector(typing, size, at, from = operands)
  result$must_run <- result$must_run || may_warn
  with_shape_of(result, shared_shape(operands, size, naming))
}

# Sizes that only the data decide are taken to be equal, until an iteration shows otherwise.
guess_equal_sizes <- function(vectors) {
  is_plain <- all(vapply(vectors, function(x) is.null(x$extents), NA))
  if (is_plain && !all(vapply(vectors, function(x) is_known(x$size), NA))) guess("equal lengths")
}

common_size <- function(vectors, key, is_strict) {
  shaped <- Filter(function(x) !is.null(x$extents), vectors)
  size <- Reduce(
    function(a, x) recycled_size(a, x$size, key, is_strict), vectors[-1], vectors[[1]]$size
  )
  for (x in shaped) {
    if (length(x$extents) != length(shaped[[1]]$extents)) fail_here()
    Map(require_same_size, c(x$extents, list(x$size)), c(shaped[[1]]$extents, list(size)))
  }
  if (length(shaped) > 0) shaped[[1]]$size else size
}

recycled_size <- function(a, b, key, is_strict) {
  if (sizes_agree(a, b)) {
    return(a)
  }
  registers <- c(size_register(a), size_register(b))
  if (!is.null(key)) {
    require_that(op("same", registers), guess = key)
    return(if (is_known(a)) a else b)
  }
  if (is_strict) warn_if(op("is_ragged", registers))
  if (is_known(a) && is_known(b)) {
    derive(function(a, b) if (min(a, b) == 0) 0L else max(a, b), a, b)
  } else {
    varying_size(op("recycled", registers), bound_of(a))
  }
}

recycled_to <- function(x, size) {
  if (is_scalar(x) || sizes_agree(x$size, size)) x else repeated(x, size)
}

# `x` again and again, up to `size`. It must not be empty, unless `size` is 0.
repeated <- function(x, size) {
  if (is_scalar(x)) {
    return(new_vector(x, size, function(k) x$reg, is_cheap = TRUE))
  }
  whole <- rereadable(x)
  at <- function(k) whole$at(op("cycled", k, size_register(whole$size)))
  with_shape_of(new_vector(x, size, at, from = list(whole)), x)
}

shared_shape <- function(operands, size, naming) {
  if (naming == "first") operands <- operands[1]
  first_of <- function(field) Find(Negate(is.null), lapply(operands, `[[`, field))
  extents <- first_of("extents")
  list(
    extents = extents, margins = first_of("margins"),
    labels = if (is.null(extents)) shared_labels(operands, size)
  )
}

shared_labels <- function(operands, size) {
  for (x in Filter(function(x) !is.null(x$labels), operands)) {
    if (!is.character(x$labels) || !is_known(size)) {
      return(unknown_labels)
    }
    if (sizes_agree(known(length(x$labels)), size)) return(x$labels)
  }
}

# The type that the running R gives this call.
type_in_r <- function(name, types) {
  key <- paste(c(name, types), collapse = " ")
  if (is.null(the$loop_types[[key]])) {
    models <- lapply(loop_types[types], function(type) as.vector(1, type))
    result <- tryCatch(suppressWarnings(do.call(name, models)), error = function(error) NULL)
    the$loop_types[[key]] <- match(typeof(result), loop_types)
  }
  the$loop_types[[key]]
}

operation_for <- function(name, arity, type) {
  key <- paste(name, arity, type)
  if (is.null(the$steps[[key]])) {
    the$steps[[key]] <- cpp_loop_operation(name, arity, machine_type_for(type))
  }
  if (is.null(the$steps[[key]])) refuse("the device lacks that operation on these types")
  the$steps[[key]]
}

held_type <- function(machine_type) {
  switch(machine_type, i32 = integer_type, f64 = double_type, complex_type)
}

# R's operator or function `name`.
apply_named <- function(name, operands, is_strict = TRUE) {
  operands <- lapply(operands, as_arithmetic)
  types <- vapply(operands, `[[`, 0L, "type")
  type <- type_in_r(name, types)
  least <- type_in_r(name, vapply(operands, `[[`, 0L, "least"))
  if (is.na(type)) fail_here()
  operation <- operation_for(name, length(operands), max(types))
  typing <- if (least < type) joined_typing(operands, least) else plain_type(type)
  compute <- function(registers) {
    value <- operate(operation, registers, types)
    as_r_would(convert(value, held_type(operation$result), type), typing)
  }
  map_elements(operands, typing, compute, operation$warns || least < type, is_strict = is_strict)
}

operate <- function(operation, registers, types) {
  for (k in seq_along(registers)) {
    is_logic <- operation$takes_logicals && types[k] > integer_type
    registers[k] <- if (is_logic) {
      op("to_logical", registers[k])
    } else {
      convert(registers[k], types[k], held_type(operation$operands[k]))
    }
  }
  exponent <- if (operation$name == "power") constant_in(registers[2])
  if (is.double(exponent) && exponent %in% 2:4) {
    return(op(c("square", "cube", "fourth_power")[exponent - 1], registers[1]))
  }
  apply_operation(operation, registers)
}

# A value is computed in the widest type that it may have. Where R has a narrower one, it must fit.
as_r_would <- function(value, typing) {
  if (typing$least == typing$type) {
    return(value)
  }
  if (typing$type == complex_type) {
    is_real <- op(
      "logical_and", op("is_finite", value), op("equal", op("imaginary_part", value), constant(0))
    )
    require_that(op("logical_or", op("same", typing$tag, constant(complex_type)), is_real))
  }
  if (typing$least > integer_type || typing$type < double_type) {
    return(value)
  }
  real <- convert(value, typing$type, double_type)
  is_wide <- op("below", constant(integer_type), typing$tag)
  is_outside <- op("same", op("greater", op("absolute", real), constant(2^31 - 1)), constant(1L))
  require_that(op(
    "logical_or", is_wide, op("logical_not", op("logical_or", is_outside, op("is_nan", real)))
  ))
  # Integers have no negative zero.
  op("select", is_wide, value, op("add", value, convert(constant(0), double_type, typing$type)))
}

operator_rule <- function(name) {
  force(name)
  function(e1, e2) {
    if (missing(e2)) {
      return(if (name == "+") apply_named("*", list(e1, known(1L))) else with_negation(name, e1))
    }
    is_text <- name %in% c("==", "!=") && min(as_numbers(e1)$type, as_numbers(e2)$type) >= text_type
    apply_named(name, if (is_text) list(codes_of(e1), codes_of(e2)) else list(e1, e2))
  }
}

# A subscript needs to know that it was written as `-i`.
with_negation <- function(name, x) {
  c(apply_named(name, list(x)), negated = list(x))
}

codes_of <- function(x) {
  x <- as_numbers(x)
  x[c("type", "least")] <- integer_type
  x
}

maths_rule <- function(name) {
  force(name)
  function(x) apply_named(name, list(x))
}

loop_log <- function(x, base) {
  apply_named("log", c(list(x), if (!missing(base)) list(base)), is_strict = FALSE)
}

loop_round <- function(x, digits = known(0)) {
  apply_named("round", list(x, digits), is_strict = FALSE)
}

loop_signif <- function(x, digits = known(6)) {
  apply_named("signif", list(x, digits), is_strict = FALSE)
}

loop_atan2 <- function(y, x) {
  apply_named("atan2", list(y, x), is_strict = FALSE)
}

loop_is_na <- function(x) {
  apply_named("is.na", list(if (as_numbers(x)$type >= text_type) codes_of(x) else x))
}

# The operation `name` on reals, after a first operand `form` if it takes one.
apply_to_reals <- function(name, operands, form = NULL) {
  operands <- lapply(operands, as_arithmetic, double_type)
  operation <- operation_for(name, length(operands) + length(form), double_type)
  compute <- function(registers) {
    reals <- mapply(function(reg, x) convert(reg, x$type, double_type), registers, operands)
    apply_operation(operation, c(if (!is.null(form)) constant(form), reals))
  }
  map_elements(operands, plain_type(double_type), compute, TRUE, is_strict = FALSE)
}

beta_rule <- function(name) {
  function(a, b) apply_to_reals("beta", list(a, b, known(0)), as.integer(name == "lbeta"))
}

choose_rule <- function(name) {
  function(n, k) {
    apply_to_reals(
      "choose", list(n, apply_to_reals("choice", list(k)), known(0)), as.integer(name == "lchoose")
    )
  }
}

# It uses the plan of the function's device version.
distribution_rule <- function(name) {
  force(name)
  function(...) {
    f <- r_function(name)
    values <- list(...)
    plan <- plan_distribution(
      name, formals(f), names(formals(f)) %in% names(matched_places(f, values))
    )
    if (length(plan) == 0) refuse("it has `ncp`, or lacks a parameter")
    flags <- intersect(c("log", "log.p", "lower.tail"), names(formals(f)))
    code <- as.call(c(
      quote(loop_distribution), plan$operation, as.list(plan$operands)[-1],
      lapply(stats::setNames(nm = flags), as.name)
    ))
    call_definition(as.function(c(formals(f), code), the$namespace), ...)
  }
}

loop_distribution <- function(name, x, a, b, log = known(FALSE), log.p = log,
                              lower.tail = known(TRUE)) {
  name <- name$value
  form <- pinned_flag(log.p) + 2L * !pinned_flag(lower.tail)
  if (name %in% c("dbinom", "dnbinom", "dnbinom_mu", "dpois")) x <- apply_to_reals("point", list(x))
  if (name == "pbeta") call_definition(require_shapes, a, b)
  apply_to_reals(name, list(x, a, b), form)
}

# Versions of R differ on the limits of the beta distribution.
require_shapes <- function(a, b) {
  stopifnot(a > 0, b > 0, is.finite(a), is.finite(b))
}

pmax_rule <- function(name) {
  force(name)
  function(..., na.rm = known(FALSE)) {
    skips <- constant(pinned_flag(na.rm))
    Reduce(x = lapply(list(...), as_arithmetic, double_type), function(a, b) {
      typing <- joined_typing(list(a, b), integer_type)
      compute <- function(registers) {
        op(
          if (name == "pmax") "larger" else "smaller", skips,
          convert(registers[1], a$type, typing$type), convert(registers[2], b$type, typing$type)
        )
      }
      result <- map_elements(list(a, b), typing, compute, naming = "first")
      if (!is.null(b$extents) && is.null(a$extents)) refuse("a matrix is not its first argument")
      result
    })
  }
}

# R evaluates only the branches that some element takes.
translate_ifelse <- function(code, scope, is_used) {
  charge(1500)
  if ("..." %in% as.character(code)) refuse("it passes dots")
  given <- match.call(ifelse, code)
  test <- translate(given$test, scope)
  if (is_scalar(as_numbers(test))) {
    return(single_choice(as_arithmetic(test, double_type), given, scope))
  }
  if (!is_known(test)) test <- bindable(test)
  branch <- function(code, truth) {
    draws <- unit$draw_sites
    value <- translate(code, scope)
    if (unit$draw_sites > draws && unit$source != "own") {
      is_taken <- call_definition(function(test, truth) truth %in% (test != 0), test, known(truth))
      require_that(is_taken$reg, "uneven")
    }
    value
  }
  values <- list(test, branch(given$yes, TRUE), branch(given$no, FALSE))
  hoisted <- hoist(list(name = "ifelse", value = known(ifelse), rule = list(apply = TRUE)), values)
  if (is.null(hoisted)) do.call(loop_ifelse, values, quote = TRUE) else hoisted
}

single_choice <- function(test, given, scope) {
  truth <- op("to_logical", test$reg)
  path_to <- function(code) {
    function() {
      x <- settled(as_numbers(translate(code, scope)))
      if (x$type > text_type) refuse("it takes a factor")
      new_scalar(x, element_of(filling(x, known(1L)), constant(0L)), labels = test$labels)
    }
  }
  key <- guess("no NA")
  if (!is.null(key)) require_that(op("differ", truth, constant(NA)), guess = key)
  conditions <- list(op("same", truth, constant(1L)), op("same", truth, constant(0L)))
  paths <- lapply(c(list(given$yes, given$no), if (is.null(key)) NA), path_to)
  choose_path(conditions[seq_len(length(paths) - 1)], paths, given, scope, TRUE)
}

# Its result has the type of those branches.
loop_ifelse <- function(test, yes, no) {
  test <- rereadable(as_arithmetic(test, double_type))
  branches <- lapply(list(yes, no), function(x) settled(as_numbers(x)))
  types <- vapply(branches, `[[`, 0L, "type")
  require_one_sort(types)
  if (types[1] > text_type) refuse("it takes a factor")
  truth_at <- function(k) op("to_logical", element_of(test, k))
  tag <- copy_of(constant(logical_type))
  each_position(size_of(test), function(k) {
    taken <- op("choose_by", truth_at(k), tag_of(branches[[1]]), tag_of(branches[[2]]))
    move_to(tag, op("most", tag, taken))
  })
  typing <- if (max(types) == text_type) {
    plain_type(text_type)
  } else {
    list(type = max(types), least = logical_type, tag = tag)
  }
  if (max(types) == text_type) require_that(op("same", tag, constant(text_type)))
  branches <- lapply(branches, filling, size_of(test))
  at <- function(k) {
    op(
      "choose_by", truth_at(k),
      vapply(branches, function(x) convert(element_of(x, k), x$type, max(types)), 0L)
    )
  }
  if (typing$type == logical_type) typing <- plain_type(logical_type)
  with_shape_of(new_vector(typing, size_of(test), at, from = c(list(test), branches)), test)
}

# `x` as a parameter of `size` elements: cut, or repeated.
filling <- function(x, size) {
  if (is_scalar(x) || sizes_agree(x$size, size)) {
    return(x)
  }
  require_that(op("at_most", op("least", size_register(size), constant(1L)), size_register(x$size)))
  repeated(x, size)
}

coercion_rule <- function(type) {
  force(type)
  function(x) {
    x <- without_shape(as_arithmetic(
      as_numbers(x, may_be_null = TRUE), min(type + 1L, complex_type) + (type == logical_type)
    ))
    if (x$type == complex_type && type != complex_type) refuse("it drops imaginary parts")
    compute <- function(reg) {
      if (type == logical_type) {
        op("to_logical", reg)
      } else if (x$type > type) {
        op("to_integer", reg)
      } else {
        convert(reg, x$type, type)
      }
    }
    map_elements(list(x), plain_type(type), compute, x$type > type)
  }
}

loop_complex <- function(..., real = known(0), imaginary = known(0)) {
  if (...length() > 0) refuse("complex() takes only `real` and `imaginary`, by name")
  parts <- lapply(list(real, imaginary), function(x) without_shape(as_arithmetic(x, double_type)))
  for (x in parts) if (!is_scalar(x)) require_that(op("below", constant(0L), size_register(x$size)))
  compute <- function(registers) {
    op(
      "make_complex", convert(registers[1], parts[[1]]$type, double_type),
      convert(registers[2], parts[[2]]$type, double_type)
    )
  }
  map_elements(parts, plain_type(complex_type), compute, is_strict = FALSE)
}

# A test of the type, such as is.numeric().
type_test_rule <- function(types) {
  force(types)
  function(x) {
    if (x$kind %in% c("closure", "items") || is.list(x$value) || is.function(x$value)) {
      return(known(FALSE))
    }
    x <- shape_holder(x)
    answers <- (x$least:x$type) %in% types
    if (all(answers == answers[1])) {
      return(known(answers[1]))
    }
    typed_scalar(
      logical_type,
      op(
        "logical_and", op("at_most", constant(min(types)), x$tag),
        op("at_most", x$tag, constant(max(types)))
      )
    )
  }
}

is_value_rule <- function(wanted) {
  force(wanted)
  function(x) {
    x <- as_numbers(x, may_be_null = TRUE)
    answer <- copy_of(constant(0L))
    x <- settled(x)
    when(op(
      "logical_and", op("same", tag_of(x), constant(logical_type)),
      op("same", size_register(size_of(x)), constant(1L))
    ), {
      move_to(
        answer,
        op("same", convert(element_of(x, constant(0L)), x$type, logical_type), constant(wanted))
      )
    })
    typed_scalar(logical_type, answer)
  }
}
