# What an expression stands for while a loop is translated. Each value is a list with a `kind`:
#
#   known      R/loop-known.R
#   numbers    a scalar in the register `reg`; or a vector, whose function at(k) adds the lines that
#              give element k. So `sum(x * y)` is one loop, and stores nothing
#   items      a list, whose elements may be delayed
#   closure    a function that the body makes
#
# Numbers also have these fields:
#
#   type, least, tag    the types that it may have, from `loop_types`. It is held in the greatest,
#                       and where there are several the register `tag` says which R would have
#   categories          the known text or factor from which its elements were picked, if any
#   size, extents       a length, and any dimensions: each a known integer, or an integer scalar
#   labels, margins     names and dimnames, or `unknown_labels`, which also stands for any attribute
#   array               the array that holds a vector, if one does
#   must_run            its elements may fail, warn or draw, so all must be computed
#   is_cheap            computing an element again costs no more than reading it
#   is_mutable          it reads an array that an assignment may change; its `owner` does that
#   is_defined          a register that is 0 where a variable has no value

# NULL has type 0. Text is held as codes into `unit$texts`, and so are the labels of a factor.
loop_types <- c("logical", "integer", "double", "complex", "character", "factor")
machine_types <- c("i32", "i32", "f64", "c128", "i32", "i32")
logical_type <- 1L
integer_type <- 2L
double_type <- 3L
complex_type <- 4L
text_type <- 5L

unknown_labels <- list("unknown")

machine_type_for <- function(type) {
  machine_types[max(type, 1L)]
}

type_named <- function(mode) {
  match(sub("numeric", "double", mode), loop_types)
}

plain_type <- function(type) {
  list(type = type, least = type)
}

# `typing` is any list with a type's fields, such as another value.
new_scalar <- function(typing, reg, ...) {
  list(
    kind = "numbers", type = typing$type, least = typing$least, tag = typing$tag,
    categories = typing$categories, reg = reg, ...
  )
}

new_vector <- function(typing, size, at, ..., from = list()) {
  any_has <- function(field) any(vapply(from, function(x) isTRUE(x[[field]]), NA))
  fields <- list(must_run = any_has("must_run"), is_mutable = any_has("is_mutable"))
  fields[...names()] <- list(...)
  c(new_scalar(typing, NULL, size = size, at = in_present_context(at)), fields)
}

typed_scalar <- function(type, reg, ...) {
  new_scalar(plain_type(type), reg, ...)
}

# A vector's lines come later, but their sites belong to the call that made it.
in_present_context <- function(at) {
  force(at)
  context <- list(call = unit$call, is_quiet = unit$is_quiet)
  function(k) {
    force(k)
    outer <- list(call = unit$call, is_quiet = unit$is_quiet)
    on.exit(list2env(outer, unit))
    list2env(context, unit)
    at(k)
  }
}

is_scalar <- function(x) {
  !is.null(x$reg)
}

element_of <- function(x, k) {
  if (is.null(x$reg)) x$at(k) else x$reg
}

size_of <- function(x) {
  if (is.null(x$reg)) x$size else known(1L)
}

tag_of <- function(x) {
  if (is.null(x$tag)) constant(x$type) else x$tag
}

size_register <- function(size) {
  as_numbers(size)$reg
}

# `bound` is a known size that it is unlikely to pass.
varying_size <- function(reg, bound = NULL) {
  typed_scalar(integer_type, reg, bound = bound)
}

bound_of <- function(size) {
  if (is_known(size)) size else size$bound
}

size_steps <- list(plus = `+`, minus = `-`, times = `*`, most = max, least = min)

size_arithmetic <- function(name, a, b) {
  force(a)
  force(b)
  on_host <- function(name, a, b) as.integer(min(size_steps[[name]](as.double(a), b), 2^31 - 1))
  bounds <- list(bound_of(a), bound_of(b))
  bound <- if (!any(vapply(bounds, is.null, NA))) {
    derive(on_host, known(name), bounds[[1]], bounds[[2]])
  }
  if (is_known(a) && is_known(b)) {
    if (pin(derive(`==`, bound, known(2^31 - 1)))) refuse("a vector is too long")
    return(bound)
  }
  registers <- c(size_register(a), size_register(b))
  if (name %in% c("plus", "times")) {
    exact <- op(
      if (name == "plus") "add_integer" else "multiply_integer", registers, is_quiet = TRUE
    )
    require_that(op("at_most", constant(0L), exact))
  }
  varying_size(op(name, registers), if (name == "minus") bounds[[1]] else bound)
}

# Whether two sizes are sure to be equal.
sizes_agree <- function(a, b) {
  if (is_known(a) && is_known(b)) {
    (!is.null(a$slot) && identical(a$slot, b$slot)) || pin(derive(`==`, a, b))
  } else {
    !is_known(a) && !is_known(b) && a$reg == b$reg
  }
}

is_unit_size <- function(size) {
  is_known(size) && sizes_agree(size, known(1L))
}

require_same_size <- function(a, b) {
  if (!sizes_agree(a, b)) require_that(op("same", size_register(a), size_register(b)))
}

# The length that an argument such as rnorm()'s `n` asks for.
as_size <- function(x) {
  if (is_known(x)) {
    size <- derive(function(x) if (isTRUE(length_in(x) < 2^31)) as.integer(length_in(x)), x)
    return(if (is.null(size$value)) fail_here() else size)
  }
  x <- as_single(x)
  count <- if (x$type == integer_type) x$reg else op("as_count", real_in(x))
  require_that(op("at_most", constant(0L), count))
  varying_size(count, x$bound)
}

# Numbers that are not NULL. Only a few calls take a loop's `target`.
as_numbers <- function(x, may_be_null = FALSE) {
  x <- shape_holder(x)
  if (!is.null(x$target)) refuse_dependence(x$target$name)
  if (x$least == 0 && !may_be_null) {
    if (x$type == 0) refuse("a value is NULL")
    require_that(op("differ", x$tag, constant(0L)))
    x$least <- logical_type
  }
  x
}

shape_holder <- function(x) {
  if (x$kind == "numbers") {
    return(x)
  }
  if (!is_known(x)) refuse("a list or a function is used as numbers")
  if (is.null(x$slot)) {
    return(numbers_for_known(x))
  }
  key <- as.character(x$slot)
  if (is.null(unit$converted[[key]])) unit$converted[[key]] <- numbers_for_known(x)
  unit$converted[[key]]
}

as_arithmetic <- function(x, most = complex_type) {
  x <- as_numbers(x)
  if (x$type > most) refuse(sprintf("it has a value of type %s", loop_types[x$type]))
  x
}

type_of_known <- function(value) {
  type <- match(if (is.factor(value)) "factor" else typeof(value), loop_types)
  is_plain <- !is.object(value) || is.factor(value) || identical(oldClass(value), "gpu_array")
  if (is.na(type) || !is_plain) refuse(paste("it computes on", describe_kind(value)))
  if (type <= complex_type && cpp_is_single(value)) refuse("it reads an array in single precision")
  type
}

numbers_for_known <- function(x) {
  value <- x$value
  if (is.null(value)) {
    return(new_vector(plain_type(0L), known(0L), function(k) constant(NA), is_cheap = TRUE))
  }
  type <- type_of_known(value)
  if (is_gpu(value)) unit$reads_arrays <- TRUE
  shape <- known_shape(x)
  categories <- if (type >= text_type) x
  if (type >= text_type) x <- text_codes(x)
  if (length(value) != 1 || !is.null(shape$extents)) {
    return(replace(c(known_vector(x, type, shape$size), shape[-1]), "categories", list(categories)))
  }
  reg <- if (is.null(x$slot)) {
    constant(as.vector(x$value))
  } else {
    new_register(
      machine_types[type], "scalar", binding = if (is_gpu(value)) derive(as_host, x) else x
    )
  }
  typed_scalar(type, reg, labels = shape$labels)
}

known_shape <- function(x) {
  value <- x$value
  size <- if (is.null(attr(value, "names"))) {
    fixed_if_small(derive(length, x))
  } else {
    known(length(value))
  }
  if (pin(derive(is.double, size))) refuse("it reads a vector of 2^31 elements or more")
  extent <- function(axis) {
    fixed_if_small(derive(function(x, axis) attr(x, "dim")[[axis]], x, known(axis)))
  }
  usual <- c("class", "dim", "dimnames", "levels", "names")
  # Arithmetic would carry other attributes into the result.
  is_usual <- all(names(attributes(value)) %in% usual) && length(dim(value)) != 1
  list(
    size = size, extents = if (length(dim(value)) > 1) lapply(seq_along(dim(value)), extent),
    labels = if (is_usual) attr(value, "names", TRUE) else unknown_labels,
    margins = if (is_usual) attr(value, "dimnames") else unknown_labels
  )
}

# Loops over a few elements unroll, and their arrays stay in registers.
fixed_if_small <- function(size) {
  if (size$value <= 8) known(pin(size)) else size
}

known_vector <- function(x, type, size) {
  if (type == integer_type && pin(derive(cpp_is_compact_sequence, x))) {
    first <- derive(.subset2, x, known(1L))
    is_rising <- pin(derive(function(x) length(x) < 2 || x[[2]] > x[[1]], x))
    at <- function(k) op(if (is_rising) "plus" else "minus", size_register(first), k)
    return(new_vector(plain_type(type), size, at, is_cheap = TRUE))
  }
  in_array(plain_type(type), size, new_register(machine_types[type], "input", binding = x))
}

text_codes <- function(x) {
  texts <- derive(distinct_texts, x)
  if (length(texts$value) > 1000) refuse("it reads over 1,000 different texts")
  unit$texts <- union(unit$texts, pin(texts))
  derive(match, x, known(unit$texts))
}

# The start of a long vector may show that it has too many.
distinct_texts <- function(x) {
  first <- if (is.factor(x)) levels(x) else unique(as.vector(x[seq_len(min(length(x), 4000))]))
  if (is.factor(x) || length(first) > 1000) first else sort(unique(c(x)), method = "radix")
}

in_array <- function(typing, size, array, ...) {
  force(array)
  new_vector(typing, size, function(k) load_at(array, k), array = array, is_cheap = TRUE, ...)
}

# An array with room for `size` elements. One that `may_grow` has no fixed capacity.
new_array <- function(type, size, role = "local", may_grow = FALSE) {
  is_fixed <- is_literal(size) && role == "local" && !may_grow
  if (is_known(size) && size$value > most_elements) {
    refuse(sprintf("an iteration would keep over %s numbers", format_count(most_elements)))
  }
  hint <- if (is.null(bound_of(size))) known(16L) else bound_of(size)
  array <- new_register(
    machine_type_for(type), role,
    if (is_fixed) size$value else if (role == "output" && type == logical_type) TRUE, hint
  )
  if (!is_fixed) reserve(array, size_register(size))
  array
}

# Writes the elements of `x` to `array`, in the type `type`.
write_elements <- function(x, array, type, size = size_of(x)) {
  each_position(size, function(k) store_at(array, k, convert(element_of(x, k), x$type, type)))
}

with_shape_of <- function(x, model) {
  x[c("extents", "labels", "margins")] <- list(model$extents, model$labels, model$margins)
  x
}

without_shape <- function(x) {
  with_shape_of(x, list())
}

# A copy in a new array.
stored <- function(x, may_grow = FALSE) {
  array <- new_array(x$type, size_of(x), may_grow = may_grow)
  write_elements(x, array, x$type)
  with_shape_of(in_array(x, size_of(x), array), x)
}

# A new array with the elements of `x` as doubles, for a step to work on.
scratch_copy <- function(x) {
  array <- new_array(double_type, size_of(x))
  write_elements(x, array, double_type)
  array
}

# `x` in a form whose elements are cheap to read more than once.
rereadable <- function(x) {
  if (is_scalar(x) || isTRUE(x$is_cheap)) x else stored(x)
}

# `x` with its effects done, for a caller that may not read every element.
settled <- function(x) {
  if (isTRUE(x$must_run)) stored(x) else x
}

discard <- function(x) {
  if (isTRUE(x$must_run)) each_position(x$size, x$at)
}

# `x` as a variable holds it. With `copies`, no later assignment can change it.
bindable <- function(x, copies = TRUE) {
  if (x$kind != "numbers" || is_scalar(x)) {
    x
  } else if (copies && isTRUE(x$is_mutable)) {
    stored(as_numbers(x, TRUE))
  } else {
    rereadable(x)
  }
}

# A scalar, where R needs one.
as_single <- function(x) {
  x <- as_numbers(x)
  if (is_scalar(x)) {
    return(x)
  }
  require_same_size(x$size, known(1L))
  new_scalar(x, x$at(constant(0L)), labels = x$labels)
}

# A vector that can only have one element is a scalar.
simplified <- function(x) {
  is_single <- x$kind == "numbers" && !is_scalar(x) && is_one(x$size) && is.null(x$extents)
  if (is_single && is.null(x$target) && x$least > 0) as_single(x) else x
}

real_in <- function(x) {
  x <- as_arithmetic(as_single(x), double_type)
  convert(x$reg, x$type, double_type)
}

# The register `reg` of type `from`, in the type `to`. Narrowing must lose nothing.
convert <- function(reg, from, to) {
  if (machine_type_for(from) == machine_type_for(to)) {
    reg
  } else if (!is.null(constant_in(reg))) {
    constant(as.vector(constant_in(reg), loop_types[to]))
  } else if (to == complex_type) {
    to_complex(reg, from)
  } else if (from == complex_type) {
    convert(op("real_part", reg), double_type, to)
  } else {
    op(if (to == double_type) "to_f64" else "to_integer", reg, is_quiet = TRUE)
  }
}

to_complex <- function(reg, from) {
  imaginary <- constant(0)
  if (from < double_type) {
    imaginary <- op("select", op("is_na", reg), constant(Im(as.complex(NA))), imaginary)
  }
  op("make_complex", convert(reg, from, double_type), imaginary)
}

missing_constant <- function(type) {
  constant(switch(machine_type_for(type), i32 = NA, f64 = NA_real_, NA_complex_))
}

# The type of values that have been joined, which is at least `lowest`.
joined_typing <- function(values, lowest = 0L) {
  types <- vapply(values, `[[`, 0L, "type")
  type <- max(types, lowest)
  least <- max(vapply(values, `[[`, 0L, "least"), lowest)
  require_one_sort(types)
  tags <- if (least < type) lapply(Filter(function(x) x$type > least, values), tag_of)
  tag <- if (least < type) Reduce(function(a, b) op("most", a, b), tags, constant(least))
  list(type = type, least = least, tag = tag)
}

require_one_sort <- function(types) {
  if (any(types >= text_type) && !all(types %in% c(0L, max(types)))) {
    refuse("it joins text and other values")
  }
}

# A value that is made at its first use.
delayed <- function(make) {
  list2env(list(make = make), parent = emptyenv())
}

resolved <- function(x) {
  if (is.environment(x)) {
    if (is.null(x$value)) x$value <- x$make()
    x$value
  } else {
    x
  }
}

# The same, but its lines go here.
deferred <- function(make) {
  block <- nested_block()
  make <- in_present_context(make)
  delayed(function() in_block(block, make(NULL)))
}
