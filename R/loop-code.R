# The lines of a compiled loop's body, which src/core/loop/body.h describes.
#
# A *register* is an integer here. These functions add lines to the present *block*, and most return
# the register of their result:
#
# > each_position(size, function(k) store_at(squares, k, op("square", load_at(x, k))))
#
# A block can hold other blocks, which may be filled later. So code that turns out to be needed can
# still go where R would have run it.

# The translation in progress.
unit <- new.env(parent = baseenv())

# The most lines in a body. NVRTC takes some seconds over so many.
most_lines <- 10000

# The most elements in a vector that an iteration keeps, and arguments that a launch takes.
most_elements <- 2^20
most_slots <- 223

begin_code <- function() {
  list2env(envir = unit, list(
    registers = list(), bindings = list(), constants = new.env(parent = emptyenv()), sites = list(),
    block = new_block(), label_count = 0L, line_count = 0L, work = 0, spans = list()
  ))
  unit$root <- unit$block
}

new_block <- function() {
  list2env(list(lines = list(), charge = 0), parent = emptyenv())
}

# A block at this point of the code.
nested_block <- function() {
  block <- new_block()
  outer <- unit$block
  outer$lines[[length(outer$lines) + 1L]] <- block
  block
}

in_block <- function(block, expr) {
  outer <- unit$block
  on.exit(unit$block <- outer)
  unit$block <- block
  expr
}

# `binding` is the known value that a launch gives to a register with a slot.
new_register <- function(type, role = "variable", value = NULL, binding = NULL) {
  fields <- list(role, type, value)
  force(binding)
  register <- length(unit$registers) + 1L
  unit$registers[[register]] <- fields
  if (!is.null(binding)) {
    if (length(unit$bindings) == most_slots) refuse("it has too many vectors and outer variables")
    unit$bindings[[length(unit$bindings) + 1L]] <- list(register = register, known = binding)
  }
  register
}

machine_type_of <- function(register) {
  force(register)
  unit$registers[[register]][[2L]]
}

# NULL unless the register is a constant.
constant_in <- function(register) {
  force(register)
  fields <- unit$registers[[register]]
  if (fields[[1L]] == "constant") fields[[3L]]
}

constant <- function(value) {
  type <- switch(typeof(value), double = "f64", complex = "c128", "i32")
  key <- if (type == "i32") sprintf("%d", value) else sprintf("%s%a%a", type, Re(value), Im(value))
  register <- unit$constants[[key]]
  if (is.null(register)) register <- unit$constants[[key]] <- new_register(type, "constant", value)
  register
}

add_code <- function(kind, index = 0L, operands = NULL, target = 0L, site = 0L, type = "i32") {
  line <- list(kind, index, type, target, operands, site)
  block <- unit$block
  block$lines[[length(block$lines) + 1L]] <- line
  unit$line_count <- unit$line_count + 1L
  if (unit$line_count > most_lines) refuse("it is too long, with its functions written out")
  target
}

# A step of src/ops/steps.h, or an operation of src/ops/table.h at the type of its last operand.
op <- function(name, ..., type = NULL, is_quiet = FALSE) {
  operands <- c(...)
  if (is.null(type)) type <- machine_type_of(operands[length(operands)])
  key <- paste(name, type)
  if (is.null(the$steps[[key]])) the$steps[[key]] <- cpp_loop_step(name, type)
  apply_operation(the$steps[[key]], operands, is_quiet)
}

apply_operation <- function(operation, operands, is_quiet = FALSE) {
  site <- if (operation$warns && !is_quiet && !unit$is_quiet) new_site("warns") else 0L
  unit$work <- unit$work + operation$cost
  target <- new_register(operation$result)
  add_code(operation$kind, operation$name, operands, target, site, operation$type)
}

move_to <- function(target, value) {
  add_code("move", 0L, value, target, type = machine_type_of(target))
}

# A new register, which may be changed.
copy_of <- function(value) {
  move_to(new_register(machine_type_of(value)), value)
}

increment <- function(counter, step = constant(1L)) {
  move_to(counter, op("plus", counter, step))
}

load_at <- function(array, position) {
  type <- machine_type_of(array)
  unit$work <- unit$work + 4
  add_code("load", 0L, c(array, position), new_register(type), type = type)
}

store_at <- function(array, position, value) {
  add_code("store", 0L, c(array, position, value), type = machine_type_of(array))
}

reserve <- function(array, count) {
  add_code("reserve", 0L, c(array, count), site = new_site("room"), type = machine_type_of(array))
}

# `kind` says what a failure there means: R/loop-run.R lists them.
new_site <- function(kind, guess = NULL) {
  site <- length(unit$sites) + 1L
  unit$sites[[site]] <- list(kind = kind, code = unit$call, guess = guess)
  site
}

require_that <- function(condition, kind = "fails", guess = NULL) {
  add_code("require", 0L, condition, site = new_site(kind, guess))
}

warn_if <- function(condition) {
  if (!unit$is_quiet) add_code("warn", 0L, condition, site = new_site("warns"))
}

new_label <- function() {
  unit$label_count <- unit$label_count + 1L
  unit$label_count
}

# The two branches are evaluated here, for the lines that they add.
when <- function(condition, yes, no = NULL) {
  otherwise <- new_label()
  add_code("jump_unless", otherwise, condition)
  in_block(nested_block(), yes)
  if (missing(no)) {
    return(add_code("label", otherwise))
  }
  end <- new_label()
  add_code("jump", end)
  add_code("label", otherwise)
  in_block(nested_block(), no)
  add_code("label", end)
}

# Calls visit() with a position that runs from zero up to `size`. It may jump to the label `end`.
each_position <- function(size, visit, end = new_label()) {
  if (is_one(size) && missing(end)) {
    return(visit(constant(0L)))
  }
  if (is_known(size)) unit$spans[[length(unit$spans) + 1L]] <- size
  position <- copy_of(constant(0L))
  start <- new_label()
  add_code("label", start)
  add_code("jump_unless", end, op("below", position, size_register(size)))
  before <- unit$work
  in_block(nested_block(), {
    visit(position)
    charge(1 + (unit$work - before) / 4)
  })
  increment(position)
  close_turn(start, before, if (is_literal(size)) size$value else Inf)
  add_code("label", end)
}

# Ends a loop's turn, whose work began at `before`. Little work in all needs no look at the clock.
close_turn <- function(start, before, turns = Inf) {
  work <- unit$work - before + 1
  is_brief <- work * turns <= 8192
  if (!is_brief) add_code("turn", min(1 + work %/% 128, 1024))
  unit$work <- before + if (is_brief) work * turns else 0
  add_code("jump", start)
}

# A step that works on whole arrays, and so may be long.
long_op <- function(name, ...) {
  result <- op(name, ...)
  add_code("turn", 1024L)
  result
}

# R would take so many nanoseconds more, each time that it passed here.
charge <- function(nanoseconds) {
  block <- unit$block
  block$charge <- block$charge + nanoseconds
}

lines_in <- function(block) {
  own <- if (block$charge > 0) list(list("charge", ceiling(block$charge), "i32", 0L, NULL, 0L))
  parts <- lapply(block$lines, function(item) if (is.list(item)) list(item) else lines_in(item))
  c(own, unlist(parts, recursive = FALSE))
}

# `source` is "own", "words" or "tape".
finish_code <- function(source) {
  cpp_loop_body(list(unit$registers, lines_in(unit$root), source))
}
