# `for`, `while` and `repeat` under masks.
#
# R/loop-for.R may compile a `for` loop. Any other begins as R's own loop, interpreted, with a test
# added to each turn. If R/mask-rest.R finds it idle, it pauses, and goes on as byte code, with the
# masks at rest and its arrays on the host. Under gpu_run(), a `for` loop that cannot `break`
# returns to the masks for two turns each time that its turns have grown fivefold, in case its work
# has too. Under the other doors, the makers of arrays notice that.

loop_words <- c("for", "repeat", "while")

masked_loop <- function(f, state, name) {
  notes <- cpp_notes(state)
  function(...) {
    code <- sys.call()
    loop <- new.env(parent = emptyenv())
    loop$code <- code
    loop$depth <- sys.nframe()
    loop$frame <- parent.frame()
    loop$own_frame <- environment()
    loop$state <- state
    loop$total <- Inf
    outer <- the$loops
    on.exit(leave_loop(loop, outer))
    the$loops <- c(outer, loop)
    if (length(code) != switch(name, "for" = 4, "while" = 3, 2)) {
      evaluate_loop_code(loop, cpp_disguised_call(f, code))
    } else {
      run_loop(loop, name, f, is_resting = !is.null(notes$rest))
    }
    invisible()
  }
}

declare(loop_words, lookup = function(f, state) masked_loop(f, state, name))

leave_loop <- function(loop, outer) {
  the$loops <- outer
  if (isTRUE(loop$opened_cache)) cpp_open_upload_cache(FALSE)
  # R releases a frame's arguments on return only if nothing refers to the frame.
  loop$frame <- loop$own_frame <- loop$range <- NULL
}

evaluate_loop_code <- function(loop, code) {
  .Call(`_gpuvec_cpp_evaluate_beneath`, code, loop$frame, loop$own_frame, the$namespace)
}

run_loop <- function(loop, word, primitive, is_resting) {
  code <- loop$code
  code[[1]] <- as.name(word)
  attributes(code) <- NULL
  loop$code <- code
  loop$done <- 0
  loop$calls <- cpp_long_calls()
  loop$left_to_r <- cpp_left_to_r()
  loop$is_idle <- loop$is_compiled <- FALSE
  if (word == "for") {
    set_range(loop, evaluate_loop_code(loop, code[[3]]))
    if (!is_resting) loop$done <- compile_for(loop)
  }
  if (loop$done < max(loop$total, 1)) run_in_r(loop, word, primitive, is_resting)
}

run_in_r <- function(loop, word, primitive, is_resting) {
  if (is_resting && is.null(loop$is_odd)) {
    return(run_compiled(loop, Inf))
  }
  if (cpp_add_debt(20)) consider_rest(loop$state)
  repeat {
    loop$is_paused <- FALSE
    evaluate_loop_code(loop, cpp_disguised_call(primitive, watched_loop(loop, word)))
    if (!loop$is_paused || rest_loop(loop)) break
  }
}

# Only a vector or a list can be taken up in the middle.
set_range <- function(loop, range) {
  if (is.factor(range)) range <- as.character(range)
  is_placed <- is_numbers(range) && !is_resident(range) && has_node(range)
  if (is_placed) range <- cpp_lend_host_copy(range)
  if (!is.atomic(range) && typeof(range) != "list") loop$is_odd <- TRUE
  loop$range <- range
  loop$total <- if (is.object(range)) length(unclass(range)) else length(range)
}

# The next `count` values of a `for` loop, or all that are left.
next_values <- function(loop, count) {
  range <- loop$range
  last <- min(loop$done + count, loop$total)
  if (loop$done == 0 && last == loop$total) {
    range
  } else if (is.integer(range) && cpp_is_compact_sequence(range)) {
    .subset2(range, loop$done + 1):.subset2(range, last)
  } else {
    .subset(range, (loop$done + 1):last)
  }
}

# A `for` loop pauses before a turn. The others pause after one, as their condition may have
# effects.
watched_loop <- function(loop, word) {
  # The bridge counts the turns in this vector, in place.
  loop$turns <- c(loop$done, 1, 0)
  code <- loop$code
  is_usual <- as.call(list(.Call, `_gpuvec_cpp_count_turn`, loop$turns))
  stop <- as.call(list(`if`, as.call(list(pauses, loop)), as.call(list(`break`))))
  pause <- as.call(list(`if`, is_usual, NULL, stop))
  body <- cpp_with_nests_tried(code[[length(code)]], loop)
  if (word == "for") code[[3]] <- call("quote", next_values(loop, Inf))
  code[[length(code)]] <- if (word == "for") call("{", pause, body) else call("{", body, pause)
  code
}

# The bridge leaves a turn to this when the debt is due, and from the turn that `turns` names.
pauses <- function(loop) {
  done <- loop$done <- loop$turns[1]
  if (loop$turns[3] > 0) consider_rest(loop$state)
  if (done == 1 && loop$state$kind == "placing") learn_from_first_turn(loop)
  if (identical(done, loop$probe$end)) loop$is_idle <- cpp_long_calls() == loop$probe$calls
  loop$is_paused <- loop$is_idle && is.null(loop$is_odd)
  next_look <- if (isTRUE(done < loop$probe$end)) 0 else Inf
  if (!loop$is_paused) cpp_set_turns(loop$turns, done + 1, next_look)
  loop$is_paused
}

ask_to_pause <- function(loop) {
  loop$is_idle <- TRUE
  if (!is.null(loop$turns)) cpp_set_turns(loop$turns, loop$turns[1], 0)
}

# Once a loop's turn has held a rest, the loop itself pauses after that turn, unless it has had long
# work. One with few turns may be going through sizes, and is left to the samples.
probe_running_loops <- function() {
  for (loop in the$loops) {
    if (!has_few_turns(loop) && !is.null(loop$turns) && is.null(loop$probe)) {
      loop$probe <- list(end = loop$turns[1], calls = loop$calls)
      cpp_set_turns(loop$turns, loop$turns[1], 0)
    }
  }
}

loop_survey <- function(loop) {
  parts <- as.list(loop$code)[-1]
  cpp_survey_code(if (is.finite(loop$total)) parts[3] else parts, loop$frame)
}

# R counts no reference from the arguments of a replacement function, which may keep its frame.
# R's own keep none. What holds for a loop holds for those that run within it.
judge_counts <- function(loop) {
  for (each in the$loops) {
    if (is.null(each$are_counts_whole)) {
      found <- loop_survey(each)
      others <- found$strangers[!vapply(found$strangers, exists, NA, baseenv())]
      each$are_counts_whole <- found$is_sealed &&
        !any(endsWith(c(found$functions, found$redefined, others), "<-"))
    }
    if (each$are_counts_whole) break
  }
  loop$are_counts_whole <- each$are_counts_whole
}

learn_from_first_turn <- function(loop) {
  keep_uploads_if_sealed(loop)
  spent <- cpp_left_to_r() - loop$left_to_r
  if (spent > 0 && !may_break(loop)) cpp_foresee_work(spent * (loop$total - 1))
}

may_break <- function(loop) {
  is.infinite(loop$total) || any(c("break", "eval", "eval.parent") %in% all.names(loop$code))
}

# A loop may be sealed where its statement is not. By its second turn, its variables all exist.
keep_uploads_if_sealed <- function(loop) {
  if (!cpp_open_upload_cache(TRUE)) {
    # A list may hold anything for a later turn.
    loop$opened_cache <- !is.recursive(loop$range) && loop_survey(loop)$is_sealed
    cpp_open_upload_cache(loop$opened_cache)
  }
}

# Runs some turns with the masks at rest, if they may. Returns whether the loop has ended.
rest_loop <- function(loop) {
  loop$is_idle <- FALSE
  found <- loop_survey(loop)
  is_placing <- loop$state$kind == "placing"
  arrays <- Filter(function(name) is_resident(cpp_peek(name, loop$frame)), found$handles)
  if (!found$reaches_arrays && are_worth_lending(arrays, found, loop)) {
    arrays <- NULL
  } else if (!is_placing) {
    note_refusal()
    return(FALSE)
  }
  # Its own further samples say nothing of the loops around it.
  if (is.null(loop$older)) loop$older <- the$samples$older
  on.exit(wake_loop(loop))
  for (name in setdiff(found$handles, arrays)) {
    loop$loans <- c(loop$loans, lend_host_copy(name, loop, name %in% found$assigned))
  }
  loop$rest <- if (is_placing) {
    rest_placing_masks()
  } else {
    rest_classed_masks(c(loop$state, cpp_masks_above(loop$frame)), found$redefined)
  }
  if (!is.null(loop$rest)) lend_compiled(found, loop$rest, loop$state)
  has_ended <- run_compiled(loop, if (is_placing) turns_until_probe(loop) else Inf)
  loop$probe <- list(end = loop$done + 2, calls = cpp_long_calls())
  has_ended
}

# Afterwards, nothing would tell a loop that broke from one that had run these turns.
turns_until_probe <- function(loop) {
  if (may_break(loop)) Inf else 4 * max(loop$done, 16)
}

wake_loop <- function(loop) {
  loans <- loop$loans
  rest <- loop$rest
  loop$loans <- loop$rest <- NULL
  if (!is.null(rest)) end_rest(rest)
  for (loan in loans) end_loan(loan, if (loan$was_classed) classed_again)
  the$samples <- list(older = loop$older)
}

# The user's own arrays are lent only if the loop subscripts them, or carries their elements on.
are_worth_lending <- function(names, found, loop) {
  values <- lapply(names, cpp_peek, loop$frame)
  sizes <- vapply(values, length, 0)
  is_subscripted <- !names %in% found$wholes
  is_carried <- names %in% found$assigned & sizes < max(min_length(), 2)
  # A turn on the device takes as long as the download of 1e4 elements, or longer.
  turns <- if (is.finite(loop$total)) loop$total - loop$done else loop$done
  is_ordinary <- function(name, x) {
    all(
      cpp_state(x) != "freed", !cpp_is_single(x), oldClass(x) == "gpu_array",
      can_lend(name, cpp_owner_of(name, loop$frame))
    )
  }
  length(names) == 0 || all(
    any(is_subscripted), is_subscripted | is_carried, !reads_arguments_code(loop),
    sum(sizes) <= min(1e4 * turns, 2^27), unlist(Map(is_ordinary, names, values))
  )
}

reads_arguments_code <- function(loop) {
  "substitute" %in% all.names(loop$code)
}

# A copy that the loop `writes` to must have no other holder, or R would copy it again.
lend_host_copy <- function(name, loop, writes) {
  owner <- cpp_owner_of(name, loop$frame)
  if (can_lend(name, owner) && !reads_arguments_code(loop)) {
    value <- cpp_peek(name, owner)
    is_written <- writes && identical(owner, loop$frame)
    copy <- if (is_written) function(x) cpp_as_host(x, NULL) else cpp_lend_host_copy
    loan <- lend(name, owner, copy(value))
    if (is_written) loan$value <- loan$kept
    loan$was_classed <- is_gpu(value)
    loan
  }
}

classed_again <- function(x) {
  if (is_numbers(x)) as_operand(x, NULL) else x
}

# Runs up to `count` turns as byte code. Returns whether the loop has ended.
run_compiled <- function(loop, count) {
  compiled <- compiled_loop(loop)
  is_for <- is.finite(loop$total)
  if (is_for) compiled$range <- next_values(loop, count)
  on.exit(compiled$range <- loop$is_compiled <- FALSE)
  loop$is_compiled <- TRUE
  evaluate_loop_code(loop, compiled$code)
  loop$done <- loop$done + count
  loop$done >= loop$total
}

# An environment with the `code`, which reads a `for` loop's values from its `range`.
compiled_loop <- function(loop) {
  remembered_byte_code(list(loop$code), loop$frame, function(options) {
    compiled <- new.env(parent = emptyenv())
    code <- loop$code
    if (is.finite(loop$total)) code[[3]] <- call("$", compiled, quote(range))
    # Built in, return() would only end the loop.
    scope <- list2env(list(return = NULL), parent = loop$frame)
    compiled$code <- compiler::compile(code, scope, options)
    compiled
  })
}
