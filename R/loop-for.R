# `for` loops whose iterations are independent. Each variable that the body assigns is one of:
#
#   target       `out[i] <- v`. An iteration reads and writes only its own elements
#   collection   `out[[i]] <- v`, for a list
#   total        `s <- s + v`, and no other use: see R/loop-totals.R
#   private      any other. An iteration assigns it before it reads it
#
# Loops that are nested with nothing between them count as one, if their ranges do not change.
#
# A kernel cannot make every value that R can. So R *recalls* the last iteration that assigned each
# private variable: it runs that one again, aside, on the same draws.

# Runs what it can of the `loop` of R/mask-loops.R, and returns how many of its turns are over.
compile_for <- function(loop) {
  if (!is_worth_a_look(loop)) {
    return(0)
  }
  levels <- nested_levels(loop$code, loop$range, loop$frame)
  is_placing <- loop$state$kind == "placing"
  for (depth in rev(seq_along(levels))) {
    task <- for_task(levels[seq_len(depth)], loop$frame)
    task$is_placing <- is_placing
    task$shown <- sys.call(loop$depth - 1)
    task$draws <- draws_of(list(draws = if (is_placing) "run" else loop$state$draws))
    if (may_compile(task$count) && is_worth_compiling(task)) run_turns(task)
    if (task$done > 0) return(finish_row(task, loop))
  }
  0
}

# An inner loop's turns are not known yet, and count as eight.
is_worth_a_look <- function(loop) {
  is_iterable(loop$range) && may_compile(loop$total * if (is.null(inner_loop(loop$code))) 1 else 8)
}

inner_loop <- function(code) {
  body <- code[[4]]
  while (is_head(body, "{") && length(body) == 2) body <- body[[2]]
  if (is_head(body, "for")) body
}

is_head <- function(code, names) {
  is.call(code) && is.name(code[[1]]) && as.character(code[[1]]) %in% names
}

# The `code` and the `range` of this loop, and of each within it that could join it.
nested_levels <- function(code, range, frame, assigned = assigned_in(code)) {
  inner <- inner_loop(code)
  is_fixed <- !is.null(inner) &&
    !any(changing_names(inner[[3]], assigned$whole) %in% assigned$all) &&
    !identical(inner[[2]], code[[2]]) && is_harmless(inner[[3]], frame)
  values <- if (is_fixed) unless_noisy(host_values(eval(inner[[3]], frame)))
  c(
    list(list(code = code, range = range)),
    if (is_iterable(values) && length(values) > 0) nested_levels(inner, values, frame, assigned)
  )
}

# The names in `code`, but for matrices of which it asks only an extent.
changing_names <- function(code, whole) {
  if (!is.call(code)) {
    all.names(code)
  } else if (is_head(code, c("ncol", "nrow")) && length(code) == 2 && is.name(code[[2]])) {
    intersect(all.names(code[[2]]), whole)
  } else {
    unlist(lapply(as.list(code), changing_names, whole))
  }
}

for_task <- function(levels, frame) {
  ranges <- lapply(levels, `[[`, "range")
  body <- levels[[length(levels)]]$code[[4]]
  indices <- vapply(levels, function(level) as.character(level$code[[2]]), "")
  build <- function(frame, ...) translate_turn(body, indices, frame, list(...))
  new_task(
    list("for", body, indices), c(list(frame), ranges), prod(lengths(ranges)), build, frame = frame,
    call = levels[[1]]$code, written = levels[[1]]$code, levels = levels, body = body,
    indices = indices
  )
}

# The body's shape: its `targets`, `totals`, `collections` and `privates`, and the output that
# `marks` each of those that an iteration may not assign.
translate_turn <- function(body, indices, frame, ranges) {
  written <- assigned_in(body)
  if (any(indices %in% written$all) || anyDuplicated(indices)) {
    refuse("the body assigns the loop's own variable")
  }
  list2env(list(frame = frame, assigned = c(written$all, indices)), unit)
  scope <- new_scope(home = frame)
  scope$is_frame <- TRUE
  body <- with_rows_as_fields(body, setdiff(written$into, written$whole), frame)
  body <- with_fields_as_names(body, setdiff(written$into, written$whole), scope)
  sort_variables(scope, body, indices, ranges)
  scope$privates <- setdiff(scope$privates, ".row")
  scope$marks$.row <- NULL
  if (!all(scope$privates %in% written$whole)) refuse("it assigns a whole element of an outer list")
  positions <- rev(split_iteration(rev(lapply(ranges, function(range) size_of(as_numbers(range))))))
  scope$vars[indices] <- lapply(seq_along(ranges), function(level) {
    range <- as_numbers(ranges[[level]])
    new_scalar(range, element_of(range, positions[[level]]), level = level)
  })
  end <- new_join(scope)
  scope$loop <- list(again = end)
  goes_on(leave_for(end, edge_value(translate(body, scope, FALSE), FALSE)))
  land(end)
  unit$call <- body
  # What follows a failure was not translated, and R runs one iteration as a loop of its own.
  leaves <- any(c("<<-", "break", "return") %in% all.names(outside_functions(body)))
  if (unit$goes_past_failures && leaves) {
    refuse("the loop may end early, so its iterations are not independent")
  }
  list(
    targets = lapply(scope$targets, finish_target, ranges),
    totals = lapply(scope$totals, finish_total), collections = lapply(scope$collections, as.list),
    privates = scope$privates, marks = lapply(scope$marks, scalar_output)
  )
}

# Gives the scope each variable that `body` assigns, by its kind.
sort_variables <- function(scope, body, indices, ranges) {
  frame <- scope$home
  assigned <- assigned_in(body)
  by_name <- function(names, f, ...) lapply(stats::setNames(nm = names), f, ...)
  ways <- unlist(by_name(assigned$all, way_of_total, body, indices))
  into <- setdiff(assigned$into, c(assigned$whole, names(ways)))
  collected <- Filter(function(name) is_collected(name, body, indices, frame), into)
  targets <- by_name(setdiff(into, collected), new_target, frame, ranges)
  scope$vars[names(targets)] <- targets
  scope$targets <- lapply(targets, `[[`, "target")
  scope$collections <- by_name(collected, new_collection, frame, ranges[[1]])
  scope$totals <- by_name(names(ways), function(name) new_total(name, ways[[name]], frame))
  scope$fixed <- c(into, names(ways))
  scope$privates <- setdiff(assigned$all, scope$fixed)
  scope$marks <- by_name(setdiff(scope$privates, surely_assigned(body)), function(name) {
    copy_of(constant(0L))
  })
}

# `code` with each `list$name` of these `lists` as one variable, which the scope learns to read.
with_fields_as_names <- function(code, lists, scope) {
  if (!is.call(code) || !any(lists %in% all.names(code))) {
    return(code)
  }
  if (is_head(code, "$") && is.name(code[[2]]) && as.character(code[[2]]) %in% lists) {
    name <- paste0(code[[2]], "$", code[[3]])
    scope$vars[[name]] <- delayed(function() variable_before(name, scope$home))
    return(as.name(name))
  }
  for (k in which(vapply(as.list(code), is.call, NA))) {
    code[[k]] <- with_fields_as_names(code[[k]], lists, scope)
  }
  code
}

# The value that a target or a total has before the loop.
variable_before <- function(name, frame) {
  parts <- strsplit(name, "$", fixed = TRUE)[[1]]
  x <- existing_value(derive(read_outer, frame, known(parts[1]), known(FALSE)), parts[1])
  if (length(parts) == 1) {
    return(x)
  }
  items <- as_items(x)$items
  if (!parts[2] %in% names(items)) refuse(sprintf("`%s` has no value", name))
  resolved(items[[parts[2]]])
}

statements_of <- function(body) {
  if (is_head(body, "{")) as.list(body)[-1] else list(body)
}

surely_assigned <- function(body) {
  names <- character()
  for (statement in statements_of(body)) {
    if (is_head(statement, c("<-", "=", "for"))) names <- c(names, root_of_target(statement[[2]]))
    if ("next" %in% all.names(statement)) break
  }
  names
}

# Runs the task as far as it can be compiled.
run_turns <- function(task) {
  while (task$done < task$count) {
    stretch <- unless_refused_loop(task, stretch_with_totals(task))
    if (is.null(stretch)) break
    if (stretch$end > stretch$first) commit_stretch(task, stretch)
    task$done <- stretch$end
    if (!is.null(stretch$site)) take_over_turn(task, stretch$plan)
  }
}

stretch_with_totals <- function(task) {
  stretch <- next_stretch(task)
  totals <- if (stretch$end > stretch$first) {
    lapply(stretch$plan$translation$shape$totals, total_after, stretch)
  }
  if (any(vapply(totals, is.null, NA))) {
    restore_seed(stretch$seed)
    refuse_at(task$call, "a total of integers overflows")
  }
  c(stretch, list(totals = lapply(totals, `[[`, 1)))
}

commit_stretch <- function(task, stretch) {
  shape <- stretch$plan$translation$shape
  last <- stats::setNames(rep(stretch$end - 1, length(shape$privates)), shape$privates)
  for (name in names(shape$marks)) {
    marks <- stretch_output(stretch, shape$marks[[name]])
    place <- max(counting(length(marks)) * marks)
    last[name] <- if (place > 0) stretch$first + place - 1 else NA
  }
  values <- lapply(split(names(last), last), function(names) {
    recalled(task, stretch, last[[names[1]]], names)
  })
  targets <- c(
    lapply(shape$targets, target_after, stretch, task),
    lapply(shape$collections, collection_after, stretch, task)
  )
  values <- c(
    unlist(unname(values), recursive = FALSE), targets, stretch$totals,
    indices_at(task, stretch$end - 1)
  )
  for (name in names(values)) set_variable(name, values[[name]], task$frame)
}

set_variable <- function(name, value, frame) {
  parts <- strsplit(name, "$", fixed = TRUE)[[1]]
  if (length(parts) > 1) {
    whole <- get(parts[1], frame)
    whole[[parts[2]]] <- value
    value <- whole
  }
  assign(parts[1], value, frame)
}

positions_at <- function(task, iteration) {
  sizes <- lengths(task$roots[-1])
  iteration %/% rev(cumprod(c(1, rev(sizes[-1])))) %% sizes + 1
}

indices_at <- function(task, iteration) {
  stats::setNames(
    Map(function(range, k) as_host(range[[k]]), task$roots[-1], positions_at(task, iteration)),
    task$indices
  )
}

# An environment below the frame, ready for run_aside().
scope_for_turn <- function(task, iteration, record) {
  around <- replaying_scope(list(task$body), task$frame, record)
  for (name in all.vars(task$body)) {
    if (is_gpu(cpp_peek(name, task$frame))) {
      around[[name]] <- host_values(cpp_peek(name, task$frame))
    }
  }
  list2env(indices_at(task, iteration), parent = around)
}

# The body is in a loop of one turn, for the sake of `next`.
run_aside <- function(task, scope, record) {
  once <- as.call(list(`for`, quote(.turn), 1L, task$body))
  in_replay(record, evaluate_in_call(once, scope, task$shown))
}

recalled <- function(task, stretch, iteration, names) {
  record <- draw_record(task, stretch$plan, iteration)
  seed <- if (!is.null(stretch$tape)) present_seed()
  on.exit(restore_seed(seed))
  if (!is.null(seed)) restore_seed(stretch$tape$seed_at(iteration - stretch$first))
  scope <- scope_for_turn(task, iteration, record)
  run_aside(task, scope, record)
  given_back(mget(intersect(names, names(scope)), scope))
}

take_over_turn <- function(task, plan) {
  record <- draw_record(task, plan, task$done)
  scope <- scope_for_turn(task, task$done, record)
  on.exit(for (name in setdiff(names(scope), ".turn")) {
    was_classed <- is_gpu(cpp_peek(name, task$frame))
    assign(
      name, if (was_classed) classed_again(scope[[name]]) else given_back(scope[[name]]), task$frame
    )
  })
  run_aside(task, scope, record)
  task$done <- task$done + 1
}

# R runs what is left of the inner loops' turns. Returns how many outer turns are then over.
finish_row <- function(task, loop) {
  positions <- positions_at(task, task$done - 1)
  for (level in rev(seq_along(positions)[-1])) {
    code <- task$levels[[level]]$code
    left <- task$levels[[level]]$range[-seq_len(positions[level])]
    code[[3]] <- left
    if (length(left) > 0) evaluate_loop_code(loop, code)
  }
  positions[1]
}
