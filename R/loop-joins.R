# Where paths through a body meet: after an `if`, and at the start and the end of a loop.
#
# A scope's `vars` hold values, which never change. Each path into a *join* is an *edge*, with the
# variables as they were there, and two empty blocks. A variable that differs between the edges gets
# a *cell* only when it is next read, and each edge then gets the lines that fill the cell:
#
#   if (u < p) x <- 1L else x <- y / 2        a double, with a tag that says if it is an integer
#
# So a variable that is not read again costs nothing, and may change its kind freely.
#
# The start of a loop must make its cells before it has seen the edge that comes back. It guesses
# the *form* that they have on entry. If that proves too narrow, the wider one is noted, and the
# translation starts again.

absent <- list(kind = "absent")

new_join <- function(scope) {
  list2env(list(scope = scope, label = new_label(), edges = list()), parent = emptyenv())
}

# All cells are read before any is written, as in `t <- a; a <- b; b <- t`.
new_edge <- function(scope, value = NULL) {
  list(vars = scope$vars, value = value, reads = nested_block(), writes = nested_block())
}

leave_for <- function(join, value = NULL) {
  force(value)
  join$edges[[length(join$edges) + 1L]] <- new_edge(join$scope, value)
  add_code("jump", join$label)
}

# Goes on from the join. Returns the value that its edges brought, if they did.
land <- function(join) {
  add_code("label", join$label)
  edges <- join$edges
  if (length(edges) == 0) dead_end()
  scope <- join$scope
  names <- unique(unlist(lapply(edges, function(edge) names(edge$vars))))
  scope$vars <- lapply(stats::setNames(nm = names), function(name) {
    bindings <- lapply(edges, function(edge) edge$vars[[name]])
    if (are_one_object(bindings)) {
      return(bindings[[1]])
    }
    delayed(function() {
      meet(lapply(bindings, value_or_outer, name, scope), edges, list(scope, name))
    })
  })
  if (!is.null(edges[[1]]$value)) meet(lapply(edges, `[[`, "value"), edges)
}

are_one_object <- function(values) {
  all(vapply(values, cpp_is_same_object, NA, values[[1]]))
}

# Where a variable has no value of its own, R reads an outer one. Most such are there by chance, so
# only numbers count, and on the other paths R takes over.
value_or_outer <- function(binding, name, scope, most = 1) {
  if (!is.null(binding)) {
    return(resolved(binding))
  }
  is_own <- !is.null(scope$parent) || is.null(scope$home) || name %in% unit$assigned
  outer <- if (!is_own) derive(peek_numbers, scope$home, known(name), known(most))
  if (is.null(outer$value)) absent else outer
}

peek_numbers <- function(home, name, most) {
  value <- cpp_peek(name, home)
  if (is_numbers(value) && length(value) <= most) value
}

meet <- function(values, edges, owner = NULL) {
  is_there <- vapply(values, function(x) x$kind != "absent", NA)
  are_literal <- all(vapply(values, is_literal, NA))
  if (!any(is_there) || are_one_object(values) || (are_literal && are_all_same(values))) {
    return(values[[1]])
  }
  if (values[is_there][[1]]$kind == "items") {
    return(meet_items(values, edges, is_there))
  }
  values[is_there] <- lapply(values[is_there], joinable)
  cell <- new_cell(form_of(values), values[is_there], owner)
  for (k in seq_along(edges)) fill_cell(cell, values[[k]], edges[[k]])
  cell
}

joinable <- function(x) {
  if (!is_known(x) && x$kind != "numbers") {
    refuse("a value is a list or a function on only some paths")
  }
  x <- shape_holder(x)
  if (!is.null(x$target)) refuse_dependence(x$target$name)
  x
}

meet_items <- function(values, edges, is_there) {
  values[is_there] <- lapply(values[is_there], as_items)
  first <- values[is_there][[1]]
  lapply(values[is_there], require_same_items, first)
  if (!are_all_same(lapply(values[is_there], `[[`, "row_name"))) first$row_name <- NULL
  item_of <- function(x, k) if (x$kind == "absent") x else resolved(x$items[[k]])
  first$items[] <- lapply(seq_along(first$items), function(k) {
    delayed(function() meet(lapply(values, item_of, k), edges))
  })
  first
}

require_same_items <- function(x, model) {
  is_same <- length(x$items) == length(model$items) && identical(x$class, model$class) &&
    identical(names(x$items), names(model$items))
  if (!is_same) refuse("a list has different elements on different paths")
}

# The form that a cell needs, to hold any of these values.
form_of <- function(values) {
  numbers <- Filter(function(x) x$kind != "absent", values)
  first <- numbers[[1]]
  types <- vapply(numbers, `[[`, 0L, "type")
  require_one_sort(types)
  ranks <- vapply(numbers, function(x) length(x$extents), 0L)
  if (any(ranks != ranks[1])) refuse("a value is a matrix on only some paths")
  all_agree <- function(size_in) {
    all(vapply(numbers, function(x) is_kept_size(size_in(x), size_in(first), values), NA))
  }
  common <- function(field) {
    is_shared <- all(vapply(numbers, function(x) identical(x[[field]], first[[field]]), NA))
    if (is_shared) first[[field]] else unknown_labels
  }
  list(
    type = max(types), least = min(vapply(numbers, `[[`, 0L, "least")),
    is_vector = !all(vapply(numbers, is_scalar, NA)), keeps_size = all_agree(size_of),
    keeps_extents = vapply(
      seq_len(ranks[1]), function(k) all_agree(function(x) x$extents[[k]]), NA
    ),
    labels = common("labels"), margins = common("margins"),
    may_lack = length(numbers) < length(values) ||
      !all(vapply(numbers, function(x) is.null(x$is_defined), NA))
  )
}

# A size in a register has no value on a path that has not set it.
is_kept_size <- function(size, first, values) {
  sizes_agree(size, first) && (is_known(size) || all(vapply(values, `[[`, "", "kind") != "absent"))
}

wider_form <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(c(a, b))
  }
  if (length(a$keeps_extents) != length(b$keeps_extents)) {
    refuse("a value is a matrix on only some paths")
  }
  common <- function(field) if (identical(a[[field]], b[[field]])) a[[field]] else unknown_labels
  list(
    type = max(a$type, b$type), least = min(a$least, b$least),
    is_vector = a$is_vector || b$is_vector, keeps_size = a$keeps_size && b$keeps_size,
    keeps_extents = a$keeps_extents & b$keeps_extents, labels = common("labels"),
    margins = common("margins"), may_lack = a$may_lack || b$may_lack
  )
}

# `values` will enter it. It takes over an array that its `owner` has already.
new_cell <- function(form, values, owner = NULL, is_assigned_into = FALSE) {
  typing <- list(
    type = form$type, least = form$least, tag = if (form$least < form$type) new_register("i32")
  )
  cell <- if (form$is_vector) {
    vector_cell(form, typing, values, owner, is_assigned_into)
  } else {
    new_scalar(typing, new_register(machine_type_for(form$type)))
  }
  cell[c("labels", "margins")] <- list(form$labels, form$margins)
  if (form$may_lack) cell$is_defined <- new_register("i32")
  cell$form <- form
  cell
}

vector_cell <- function(form, typing, values, owner, is_assigned_into) {
  size_for <- function(is_kept, sizes) {
    bounds <- Filter(Negate(is.null), lapply(sizes, bound_of))
    if (is_kept) {
      sizes[[1]]
    } else {
      varying_size(new_register("i32"), Reduce(function(a, b) derive(max, a, b), bounds))
    }
  }
  size <- size_for(form$keeps_size, lapply(values, size_of))
  is_fixed <- is_literal(size)
  adopted <- Find(
    function(x) {
      is_owned_by(x, owner) && machine_type_for(x$type) == machine_type_for(form$type) &&
        (is_fixed || !has_fixed_room(x$array))
    }, values
  )
  array <- adopted$array
  if (is.null(array)) {
    hint <- if (is.null(bound_of(size))) known(16L) else bound_of(size)
    array <- new_register(machine_type_for(form$type), "local", if (is_fixed) size$value, hint)
  }
  is_owned <- is_assigned_into || !is.null(adopted)
  extents <- lapply(seq_along(form$keeps_extents), function(k) {
    size_for(form$keeps_extents[k], lapply(values, function(x) x$extents[[k]]))
  })
  in_array(
    typing, size, array, extents = if (length(extents) > 0) extents, is_mutable = is_owned,
    owner = if (is_owned) owner
  )
}

is_owned_by <- function(x, owner) {
  !is.null(owner) && !is.null(x$array) && identical(x$owner, owner)
}

has_fixed_room <- function(array) {
  !is.null(unit$registers[[array]][[3L]])
}

# Pairs of a cell's registers and the values that `x` gives them.
cell_moves <- function(cell, x) {
  form <- cell$form
  is_there <- x$kind != "absent"
  pair <- function(target, value) {
    if (!is.null(target)) list(c(target, if (is_there) value else blank_for(target)))
  }
  sizes <- c(list(cell$size), cell$extents)
  given <- if (is_there) c(list(size_of(x)), x$extents)
  c(
    pair(cell$reg, convert(x$reg, x$type, cell$type)), pair(cell$tag, tag_of(x)),
    pair(cell$is_defined, if (is.null(x$is_defined)) constant(1L) else x$is_defined),
    unlist(lapply(which(form$is_vector & !c(form$keeps_size, form$keeps_extents)), function(k) {
      pair(sizes[[k]]$reg, size_register(given[[k]]))
    }), recursive = FALSE)
  )
}

blank_for <- function(register) {
  constant(switch(machine_type_of(register), i32 = 0L, f64 = 0, 0i))
}

fill_cell <- function(cell, x, edge, is_back = FALSE) {
  if (!is.null(cell$array) && x$kind != "absent" && !identical(x$array, cell$array)) {
    fill_array(cell, x, edge, is_back)
  }
  moves <- in_block(edge$reads, lapply(cell_moves(cell, x), function(move) {
    if (is_back) c(move[1], copy_of(move[2])) else move
  }))
  in_block(edge$writes, for (move in moves) move_to(move[1], move[2]))
}

# On the way back, `x` may read another cell, which is about to be filled too.
fill_array <- function(cell, x, edge, is_back) {
  is_defined <- in_block(edge$reads, if (!is.null(x$is_defined)) copy_of(x$is_defined))
  if_defined <- function(lines) if (is.null(is_defined)) lines else when(is_defined, lines)
  size <- size_of(x)
  in_block(edge$reads, {
    if (!is_known(size)) size <- varying_size(copy_of(size$reg))
    if (is_back && (is.null(x$array) || x$array %in% unit$carried)) if_defined(x <- stored(x))
  })
  in_block(edge$writes, if_defined({
    if (!has_fixed_room(cell$array)) reserve(cell$array, size_register(size))
    write_elements(x, cell$array, cell$type, size)
  }))
}

# The start of a loop, at which each of the `assigned` variables may come from an earlier turn.
open_loop <- function(scope, assigned) {
  loop <- list2env(list(entry = new_edge(scope), waiting = list(), place = site_key()))
  for (name in assigned$all) {
    scope$vars[[name]] <- carried_variable(loop, scope, name, name %in% assigned$into)
  }
  loop
}

carried_variable <- function(loop, scope, name, is_assigned_into) {
  binding <- scope$vars[[name]]
  force(is_assigned_into)
  first <- function() value_or_outer(binding, name, scope, if (is.null(loop$back)) Inf else 1)
  last <- function() resolved(loop$back$vars[[name]])
  carried(loop, first, last, c(loop$place, name), list(scope, name), is_assigned_into)
}

# first() and last() give its values on entry and at the end of a turn.
carried <- function(loop, first, last, key, owner = NULL, is_assigned_into = FALSE) {
  force(key)
  self <- delayed(function() {
    entering <- first()
    is_list <- entering$kind == "items" || (is_known(entering) && is.list(entering$value))
    if (is_list) {
      return(carried_items(loop, as_items(entering), last, key))
    }
    self$value <- cell <- carried_cell(entering, key, owner, is_assigned_into)
    if (cell$kind != "absent") {
      fill_cell(cell, if (entering$kind == "absent") entering else joinable(entering), loop$entry)
    }
    check <- function() return_to_cell(cell, last(), loop$back, key)
    if (is.null(loop$back)) {
      loop$waiting <- c(loop$waiting, check)
    } else if (length(loop$back) > 0) {
      check()
    }
    cell
  })
  self
}

carried_items <- function(loop, entering, last, key) {
  model <- entering
  entering$row_name <- NULL
  last_item <- function(k) {
    items <- as_items(last())
    require_same_items(items, model)
    resolved(items$items[[k]])
  }
  entering$items[] <- lapply(seq_along(model$items), function(k) {
    carried(loop, function() resolved(model$items[[k]]), function() last_item(k), c(key, k))
  })
  check <- function() require_same_items(as_items(last()), model)
  if (is.null(loop$back)) loop$waiting <- c(loop$waiting, check)
  entering
}

carried_cell <- function(entering, key, owner, is_assigned_into) {
  values <- if (entering$kind != "absent") list(joinable(entering))
  form <- wider_form(if (length(values) > 0) form_of(values), utils::gethash(unit$lessons, key))
  if (is.null(form)) {
    return(absent)
  }
  if (length(values) == 0) form <- unsized(form)
  cell <- new_cell(form, values, owner, is_assigned_into)
  unit$carried <- c(unit$carried, cell$array)
  cell
}

# The form of a variable that has no value on entry, and so no size to keep.
unsized <- function(form) {
  form$may_lack <- TRUE
  form$keeps_size <- !form$is_vector
  form$keeps_extents[] <- FALSE
  form
}

return_to_cell <- function(cell, x, edge, key) {
  if (x$kind == "absent" && cell$kind == "absent") {
    return()
  }
  if (x$kind != "absent") x <- joinable(x)
  form <- wider_form(cell$form, form_of(list(cell, x)))
  if (identical(form, cell$form)) fill_cell(cell, x, edge, is_back = TRUE) else learn(key, form)
}

# `is_reached` says whether any path comes back.
close_loop <- function(loop, scope, is_reached) {
  loop$back <- if (is_reached) new_edge(scope) else list()
  for (check in if (is_reached) loop$waiting) check()
}

# Names this place in the code, within the calls that led to it, from one translation to the next.
site_key <- function(...) {
  c(unit$stack, list(unit$call, ...))
}

# This translation is wrong, and the next will know better.
learn <- function(key, lesson = TRUE) {
  utils::sethash(unit$lessons, key, lesson)
  unit$is_stale <- TRUE
}

has_learnt <- function(key) {
  !is.null(utils::gethash(unit$lessons, key))
}

# The key of a guess about this call, such as that a subscript is positive. NULL once an iteration
# has proved it wrong, after which the body has the slower lines for the general case. Each costs
# a compile, so after a few there are no more.
guess <- function(what) {
  key <- site_key(what)
  if (!has_learnt(key) && unit$may_guess) key
}
