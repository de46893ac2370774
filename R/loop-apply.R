# sapply() and the other functions that call a function many times, as compiled loops.
#
# The record of each `iterates`: it makes a task from the frame of R's function, or NULL. The task
# has the user's function `f`, and gather(), which makes the result from a block. If there is no
# block, or R must run an iteration, R's own function goes on, and calls a feeder in place of `f`.

# Wrappers call this by name, so it must stay. It returns whether it has left a result in `.ctx`.
compile_iterations <- function(name, draws, frame, caller) {
  is_own <- isTRUE(state_of(parent.env(caller))$kind %in% c("joining", "r_code"))
  task <- if (!is_own && (!identical(draws, "run") || !is.null(the$run))) {
    records[[name]]$iterates(frame, caller, may_compile)
  }
  if (is.null(task)) {
    return(FALSE)
  }
  call <- tidy_call(do.call(sys.call, list(), envir = frame))
  # Base R's own call, as from Vectorize(), shows neither the user's frame nor their code.
  if (isBaseNamespace(topenv(caller)) && !is.primitive(task$f)) caller <- environment(task$f)
  list2env(
    list(
      frame = caller, call = call, draws = draws_of(list(draws = draws)),
      is_placing = identical(draws, "run")
    ), task
  )
  result <- if (is_worth_compiling(task)) run_iterations(task, frame)
  if (!is.null(result)) {
    frame$.ctx <- result
    withdraw_refusal(name)
  }
  !is.null(result)
}

# The same, for a version.
compiled_result <- function(.ctx) {
  if (compile_iterations(.ctx$record$name, .ctx$draws, .ctx$wrapper, .ctx$frame)) .ctx$wrapper$.ctx
}

# NULL leaves the rest to R's function, whose frame this is.
run_iterations <- function(task, frame) {
  stretches <- stretches_of(task)
  if (task$done == 0 && is.null(task$awaited)) {
    return(NULL)
  }
  is_whole <- task$done == task$count
  result <- if (is_whole) task$gather(stretches)
  if (is_gpu(result)) {
    is_classed <- isTRUE(task$is_classed) ||
      (stretches[[1]]$plan$translation$reads_arrays && length(result) > task$count)
    return(as_door_result(result, task, is_classed))
  }
  if (is.null(result)) task$feed(feeder(task, task$f, stretches), frame) else result
}

are_given <- function(names, frame) {
  for (name in names) if (eval(call("missing", as.name(name)), frame)) return(FALSE)
  TRUE
}

# The function in the argument `name`, if it can be had as R would have it.
function_in <- function(name, frame, caller) {
  if (!are_given(name, frame)) {
    return(NULL)
  }
  f <- cpp_peek(name, frame)
  if (is.null(f) && is.call(cpp_delayed_code(name, frame)$code)) f <- frame[[name]]
  if (is.character(f) && length(f) == 1 && isTRUE(nzchar(f))) {
    f <- get0(f, caller, mode = "function")
  }
  if (is.function(f)) f
}

# The values of the dots, which R would evaluate only within the first iteration. NULL if that
# could be told.
extra_arguments <- function(frame, caller) {
  code <- as.list(eval(quote(substitute(list(...))), frame))[-1]
  is_safe <- function(part) {
    is_harmless(part, caller) && (is.name(part) || evaluates_quietly(part, caller))
  }
  if (!any(cpp_gaps(code)) && all(vapply(code, is_safe, NA))) {
    unless_noisy(eval(quote(list(...)), frame))
  }
}

is_iterable <- function(x) {
  (is_numbers(x) || is.character(x)) && (!is.object(x) || identical(oldClass(x), "gpu_array"))
}

is_mappable <- function(x) {
  is_iterable(x) || is_list_of_pieces(x)
}

# The task of calling `f` on the elements of the `vectors`, recycled, and on the `extras`.
mapping_task <- function(name, f, vectors, extras, gather, ...) {
  if (is.null(extras)) {
    return(NULL)
  }
  plain <- function(x) if (is.function(x)) plain_function(x) else x
  labels <- c(or_blank(names(vectors), length(vectors)), or_blank(names(extras), length(extras)))
  count <- max(lengths(vectors))
  is_full <- lengths(vectors) == count
  build <- function(f, ...) {
    values <- stats::setNames(list(...), labels)
    values[seq_along(is_full)] <- Map(task$element, values[seq_along(is_full)], is_full)
    deliver(do.call(call_value, c(list(callee_for(f)), values), quote = TRUE), task)
  }
  written <- if (!is.primitive(f)) body(plain(f))
  roots <- unname(lapply(c(list(f), vectors, extras), plain))
  task <- new_task(
    list(name, written, labels, is_full, list(...)), roots, count, build, f = f, written = written,
    lists = sum(vapply(vectors, is.list, NA)),
    gather = gather, element = element_in_turn, is_classed = any(vapply(vectors, is_gpu, NA)), ...
  )
  task$feed <- function(feeder, frame) {
    frame[[switch(name, Map = "f", map_dbl = ".f", "FUN")]] <- feeder
    NULL
  }
  task
}

or_blank <- function(labels, count) {
  if (is.null(labels)) character(count) else labels
}

element_in_turn <- function(x, is_full) {
  if (is_list_value(x)) {
    return(if (is_full) piece_in_turn(x) else refuse("it recycles a list"))
  }
  x <- as_numbers(x)
  position <- if (is_full) {
    unit$iteration
  } else {
    op("cycled", unit$iteration, size_register(size_of(x)))
  }
  new_scalar(x, element_of(x, position))
}

listed_values <- function(stretches, labels) {
  stats::setNames(unlist(lapply(stretches, values_of), recursive = FALSE), labels)
}

# gather() for sapply() and mapply().
simplifying <- function(simplify, labels) {
  force(labels)
  function(stretches) {
    if (isFALSE(simplify)) {
      return(listed_values(stretches, labels))
    }
    block <- joined_block(stretches)
    if (!is.null(block)) simplified_block(block, labels, identical(simplify, "array"))
  }
}

is_simplify <- function(value) {
  is_flag(value) || identical(value, "array")
}

# `X` of lapply(), sapply() or vapply(), if it is worth a look.
iterated_vector <- function(frame, accepts) {
  x <- if (are_given("X", frame)) frame$X
  if (is_mappable(x) && accepts(length(x))) x
}

sapply_task <- function(name) {
  force(name)
  function(frame, caller, accepts) {
    f <- function_in("FUN", frame, caller)
    x <- if (!is.null(f)) iterated_vector(frame, accepts)
    simplify <- if (name == "sapply" && !is.null(x)) frame$simplify else FALSE
    if (!is.null(x) && is_simplify(simplify)) {
      labels <- if (name == "sapply" && isTRUE(frame$USE.NAMES)) labels_for_results(x) else names(x)
      mapping_task(
        name, f, list(x), extra_arguments(frame, caller), gather = simplifying(simplify, labels),
        keeps_attributes = isFALSE(simplify)
      )
    }
  }
}

vapply_task <- function(frame, caller, accepts) {
  f <- if (are_given("FUN.VALUE", frame)) function_in("FUN", frame, caller)
  x <- if (!is.null(f)) iterated_vector(frame, accepts)
  if (is.null(x) || !all(is_numbers(frame$FUN.VALUE), is_flag(frame$USE.NAMES))) {
    return(NULL)
  }
  template <- frame$FUN.VALUE
  labels <- if (frame$USE.NAMES) list(columns = labels_for_results(x), rows = names(template))
  gather <- function(stretches) {
    fitted_block(joined_block(stretches), template, labels$columns, labels$rows)
  }
  mapping_task(
    "vapply", f, list(x), extra_arguments(frame, caller), gather,
    drops_names = any(length(template) == 1, !frame$USE.NAMES, !is.null(names(template)))
  )
}

# NULL unless each value has the length of the `template`, and no wider type.
fitted_block <- function(block, template, labels, rows) {
  types <- match(c(typeof(block$values), typeof(template)), loop_types)
  if (!is.null(block) && block$width == length(template) && types[1] <= types[2] &&
        is.null(dim(template))) {
    block$values <- in_type(block$values, types[2])
    if (!is.null(rows) && block$width > 1) block$labels <- rows
    simplified_block(block, labels)
  }
}

map_dbl_task <- function(frame, caller, accepts) {
  f <- if (are_given(".x", frame)) purrr_function_in(frame, caller)
  if (!is.null(f) && is_mappable(frame$.x) && accepts(length(frame$.x))) {
    gather <- function(stretches) {
      block <- joined_block(stretches)
      if (is.double(block$values)) fitted_block(block, 0, names(frame$.x), NULL)
    }
    extras <- extra_arguments(frame, caller)
    mapping_task("map_dbl", f, list(frame$.x), extras, gather, drops_names = TRUE)
  }
}

# To purrr, text names an element, and a formula is a function of `.x`.
purrr_function_in <- function(frame, caller) {
  f <- function_in(".f", frame, caller)
  given <- cpp_peek(".f", frame)
  if (inherits(given, "formula") && length(given) == 2) {
    as.function(c(formals(function(.x, . = .x) NULL), given[[2]]), environment(given))
  } else if (!is.character(given)) {
    f
  }
}

mapply_task <- function(name) {
  force(name)
  function(frame, caller, accepts) {
    f <- function_in(c(Map = "f", mapply = "FUN")[[name]], frame, caller)
    vectors <- if (!is.null(f)) mapped_vectors(frame, accepts)
    options <- if (!is.null(vectors)) mapply_options(frame)
    if (!is.null(options)) {
      count <- max(lengths(vectors))
      labels <- if (options$USE.NAMES) labels_for_results(vectors[[1]])[seq_len(count)]
      mapping_task(
        name, f, vectors, as.list(options$MoreArgs), simplifying(options$SIMPLIFY, labels),
        keeps_attributes = isFALSE(options$SIMPLIFY)
      )
    }
  }
}

# NULL unless they recycle with no warning. Map() passes on any that is named as an option.
mapped_vectors <- function(frame, accepts) {
  vectors <- eval(quote(list(...)), frame)
  sizes <- lengths(vectors)
  is_usual <- accepts(max(sizes, 0)) && all(
    vapply(vectors, is_mappable, NA), sizes > 0, max(sizes) %% sizes == 0,
    !names(vectors) %in% names(formals(mapply))
  )
  if (is_usual) vectors
}

mapply_options <- function(frame) {
  found <- mget(c("MoreArgs", "SIMPLIFY", "USE.NAMES"), frame, ifnotfound = list(NULL, FALSE, TRUE))
  is_list <- typeof(found$MoreArgs) %in% c("NULL", "list")
  if (all(is_list, is_simplify(found$SIMPLIFY), is_flag(found$USE.NAMES))) found
}

replicate_task <- function(frame, caller, accepts) {
  is_given <- are_given(c("n", "expr"), frame)
  count <- if (is_given) length_in(frame$n)
  if (is_given && accepts(count) && is_simplify(frame$simplify)) {
    replicating_task(count, eval(quote(substitute(expr)), frame), caller, frame$simplify)
  }
}

replicating_task <- function(count, code, frame, simplify = "array") {
  f <- as.function(c(formals(frame_of_dots), list(code)), frame)
  build <- function(f) deliver(call_value(callee_for(f), known(0L)), task)
  task <- new_task(
    list("replicate", code, isFALSE(simplify)), list(f), count, build, f = f, written = code,
    gather = simplifying(simplify, NULL), keeps_attributes = isFALSE(simplify)
  )
  task$feed <- function(feeder, frame) sapply(integer(count), feeder, simplify = simplify)
  task
}

apply_task <- function(frame, caller, accepts) {
  f <- if (are_given(c("X", "MARGIN"), frame)) function_in("FUN", frame, caller)
  x <- if (!is.null(f)) frame$X
  margin <- if (all(is_iterable(x), length(dim(x)) > 1)) margin_axes(x, as_host(frame$MARGIN))
  is_usual <- !is.null(margin) && accepts(prod(dim(x)[margin])) &&
    all(isTRUE(frame$simplify), dim(x)[-margin] != 1)
  task <- if (is_usual) mapping_task("apply", f, list(x), extra_arguments(frame, caller), NULL)
  if (!is.null(task)) as_slicing(task, x, as.integer(margin))
}

as_slicing <- function(task, x, margin) {
  task$code <- c(task$code, list(margin))
  task$count <- prod(dim(x)[margin])
  task$element <- function(x, is_full) {
    x <- as_numbers(x)
    slice_of(x, margin, split_iteration(x$extents[margin]))
  }
  task$gather <- function(stretches) {
    block <- joined_block(stretches)
    if (!is.null(block)) {
      applied_result(
        new_batch(block$values, even_layout(task$count, block$width), block$labels), x, margin, NULL
      )
    }
  }
  task
}

# The iteration as a position along each of these sizes, of which the first varies fastest.
split_iteration <- function(sizes) {
  rest <- unit$iteration
  lapply(seq_along(sizes), function(k) {
    if (k == length(sizes)) {
      return(rest)
    }
    own <- rest
    rest <<- op("over", own, size_register(sizes[[k]]))
    op("minus", own, op("times", rest, size_register(sizes[[k]])))
  })
}

declare("Map", iterates = mapply_task(name))

declare_purrr_functions <- function(...) {
  if (is.null(records$map_dbl)) {
    add_records(quote(declare(names = "map_dbl", "purrr", iterates = map_dbl_task)))
  }
}

# What Vectorize() makes calls mapply() from base R's own frame.
is_vectorized <- function(f) {
  typeof(f) == "closure" && is.null(attr(f, "gpuvec_original")) &&
    isBaseNamespace(topenv(environment(f))) &&
    exists("vectorize.args", environment(f), inherits = FALSE)
}

# A copy of such a function that finds the wrapper of mapply() for a door with these `draws`.
vectorized_copy <- function(f, draws) {
  wrapper <- if (identical(draws, "run")) {
    placing_wrapper(mapply, records$mapply)
  } else {
    reach_function(mapply, name = "mapply", draws = draws)
  }
  copy <- f
  environment(copy) <- list2env(list(mapply = wrapper), parent = environment(f))
  `attr<-`(copy, "gpuvec_original", f)
}

declare("Vectorize", lookup = function(f, state) {
  notes <- cpp_notes(state)
  notes$has_lent <- TRUE
  draws <- if (state$kind == "placing") "run" else state$draws
  copied <- function(made) if (is_vectorized(made)) vectorized_copy(made, draws) else made
  `attr<-`(with_body(f, as.call(list(copied, body(f)))), "gpuvec_original", f)
})
