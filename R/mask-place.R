# How one call under gpu_run() reaches the device.
#
# R's function is always right on the call's arguments, because a handle that gpuvec placed is an
# ordinary vector to it. So the device only ever makes an *attempt*:
#
#   sort(x)      x gets the class, and is uploaded if it must be
#                the version, or the method, runs as it would under with_gpu()
#                the result loses the class, and comes to the host if it is short
#
# An attempt that declines, fails, warns or would use the host has had no effect, and R's own
# function then runs. Errors and warnings are therefore R's own, and a full device is no error.

# The resolver of gpu_run()'s masks.
place_value <- function(value, name, state) {
  record <- if (is.function(value)) record_of(value, name)
  if (is.null(record) || record$name != name) {
    value
  } else if (name == "cmpfun") {
    function(...) without_attached_masks(value(...))
  } else if (!is.null(record$lookup)) {
    record$lookup(value, state)
  } else if (name %in% position_functions) {
    reach_package_function(value, record)
  } else {
    placing_wrapper(value, record)
  }
}

# What `pkg::name` stands for.
place_qualified <- function(value, name, state) {
  is_masked_name <- name %in% names(cpp_notes(state)$bindings) && !name %in% the$run$found$only_read
  is_syntax <- is.primitive(value) && !is.null(records[[name]]$lookup)
  if (is_masked_name && !is_syntax) place_value(value, name, state) else value
}

placing_wrapper <- function(f, record) {
  rule <- placing_rule(record)
  when <- if (rule$classed) record$when else if (is.primitive(f)) "later" else "resident"
  remembered(f, "placing", `attr<-`(new_wrapper(f, record, when, "run", rule), "gpuvec_places", TRUE))
}

is_placing_wrapper <- function(f) {
  !is.null(attr(f, "gpuvec_places"))
}

# The version of a function that calls its `argument` on a list. Where that is one of R's, it gets
# the wrapper only now that the list is known to be worth it.
lend_wrapper <- function(argument) {
  function(.ctx) {
    f <- if (!eval(call("missing", as.name(argument)), .ctx$wrapper)) .ctx$wrapper[[argument]]
    record <- if (is.function(f)) record_of(f)
    # do.call() puts the function itself in its call, which others may store.
    is_wanted <- isTRUE(record$name %in% placed_names()) && is.null(record$lookup) &&
      (argument != "what" || identical(names(formals(args(f)))[1], "..."))
    if (is_wanted) {
      assign(argument, placing_wrapper(f, record), .ctx$wrapper)
    }
    NULL
  }
}

is_attempt <- function() {
  !is.null(the$attempt)
}

enter_attempt <- function(.ctx) {
  the$attempt <- .ctx
  .Call(`_gpuvec_cpp_set_attempt`, .ctx$shown)
}

# Ends the attempt. `reason` is a sentence for gpu_profile().
leave_to_r <- function(reason) {
  .ctx <- the$attempt
  if (!is.null(the$reasons)) .ctx$sentence <- reason
  stop("This call is left to R.")
}

# A maker of arrays learns its length within the attempt, and asks here.
admits <- function(length) {
  .ctx <- the$attempt
  if (is.null(.ctx) || .ctx$length > 1 || .ctx$record$rule$kind != "makes") {
    return(TRUE)
  }
  # gpuvec's own numbers may depend on nothing but the code and the sizes.
  is_bound <- .ctx$record$draws && draws_of(.ctx) != "R"
  if (is_bound || cpp_may_place(length, .ctx$record$rule$cost * length)) .ctx$length <- max(length, 2)
  .ctx$length > 1
}

# The bridge calls this. It returns the result in a list, or NULL for R's own function to run.
run_placed <- function(.ctx) {
  record <- .ctx$record
  if (record$rule$kind == "lists" && record$name != "unlist") {
    return(record$placed(.ctx))
  }
  given <- as.list(.ctx$arguments)
  is_lazy <- !is.null(record$data) & !as.character(given) %in% record$data
  values <- do.call(arguments, given[!is_lazy], envir = .ctx$wrapper)
  if (!may_attempt(values, .ctx)) {
    return(NULL)
  }
  rest <- if (any(is_lazy)) lazy_dots(.ctx$wrapper, outside_attempt, given[is_lazy])
  result <- attempt(.ctx, call_placed(values, rest, .ctx))
  if (is.null(result) && !is.null(the$reasons)) note_refusal(values, .ctx)
  .Call(`_gpuvec_cpp_raise_warnings`, FALSE)
  if (is.function(result)) list(result()) else if (!is.null(result)) list(result)
}

may_attempt <- function(values, .ctx) {
  record <- .ctx$record
  has_subscripts <- record$rule$kind %in% c("assigns", "picks")
  if (length(values) == 0 || (!has_subscripts && any(cpp_gaps(values)))) {
    return(FALSE)
  }
  if (record$rule$kind == "pairs") {
    x <- if (is.data.frame(values[[1]])) frame_model(values[[1]]) else values[[1]]
    work <- if (is_numbers(x)) pair_work(record$name, c(list(x), values[-1])) else c(0, 0)
    .ctx$length <- work[1]
    if (!cpp_may_place(work[1], work[2])) {
      return(FALSE)
    }
  }
  has_subscripts || !has_own_method(record$name, values[[1]], .ctx$frame)
}

# A method of the user's for plain numbers must run, as it would in R.
has_own_method <- function(name, x, frame) {
  methods <- paste0(name, ".", c(.class2(x), "default"))
  for (method in methods[cpp_binding_kinds(methods, frame) == "closure"]) {
    if (is_users(cpp_peek(method, frame), frame)) return(TRUE)
  }
  FALSE
}

# The user's own argument may fail or warn, and R must not then evaluate it again.
outside_attempt <- function(value) {
  .ctx <- the$attempt
  enter_attempt(NULL)
  force(value)
  enter_attempt(.ctx)
  value
}

# The value of `expr`, or NULL if that declines or raises a condition.
attempt <- function(.ctx, expr) {
  # A coercion has no call of its own in R's warning.
  is_coercion <- startsWith(.ctx$record$name, "as.")
  .ctx$shown <- if (is_coercion) do.call(sys.call, list(-1), envir = .ctx$wrapper) else .ctx$call
  seed <- globalenv()$.Random.seed
  mark <- .Call(`_gpuvec_cpp_warning_mark`)
  outer <- the$attempt
  on.exit(enter_attempt(outer))
  delayedAssign("give_up", return(undo_attempt(mark, seed)))
  fail <- function(condition) {
    is_final <- inherits(condition, c("gpuvec_bad_setting", "gpuvec_no_device")) ||
      is_time_limit(condition)
    if (identical(the$attempt, .ctx) && !is_final) {
      .ctx$condition <- condition
      cpp_note_trouble(sub("gpuvec_", "", class(condition)[1]), condition$message, .ctx$length)
      give_up # nolint: object_usage_linter.
    }
  }
  enter_attempt(.ctx)
  withCallingHandlers(
    {
      result <- expr
      # R warns once for an element-wise call, as the device does. Of others, only R knows.
      warns_alike <- is_coercion || .ctx$record$topic %in% elementwise_topics
      if (is.null(result) || (!warns_alike && cpp_withdraw_warnings(mark, TRUE))) {
        undo_attempt(mark, seed)
      } else {
        .Call(`_gpuvec_cpp_without_class`, result)
      }
    },
    gpuvec_relay = identity, error = fail, warning = fail
  )
}

undo_attempt <- function(mark, seed) {
  cpp_withdraw_warnings(mark, FALSE)
  home <- globalenv()
  if (!is.null(seed)) home[[".Random.seed"]] <- seed
  NULL
}

call_placed <- function(values, rest, .ctx) {
  record <- .ctx$record
  if (!is.null(.ctx$unknown)) {
    return(decline(.ctx, sprintf("the device lacks its `%s`", .ctx$unknown)))
  }
  if (is.null(.ctx$classed)) .ctx$classed <- classed_arguments(values, .ctx)
  values <- .ctx$classed
  f <- record$placed
  if (is.null(f)) {
    # R's own dispatch finds the method.
    if (!is_gpu(values[[1]]) && is_numbers(values[[1]])) values[[1]] <- cpp_with_class(values[[1]])
    f <- if (is_gpu(values[[1]])) r_function(record$name)
  } else {
    values$.ctx <- .ctx
  }
  if (record$name %in% c("cbind", "rbind", "table")) {
    call_with_labels(f, values, .ctx)
  } else if (!is.null(f)) {
    call_with(f, values, rest)
  }
}

classed_arguments <- function(values, .ctx) {
  rule <- .ctx$record$rule
  if (rule$kind %in% c("assigns", "picks")) {
    return(values)
  }
  least <- if (rule$kind %in% c("lists", "makes")) Inf else max(min_length(), 2)
  classed <- function(x) {
    if (is_numbers(x)) {
      if (length(x) >= least || has_node(x)) .Call(`_gpuvec_cpp_with_class`, x) else x
    } else if (is.data.frame(x)) {
      if (rule$frames) frame_as_matrix(x, .ctx) else x
    } else if (identical(oldClass(x), "dist") && .ctx$record$name == "as.matrix") {
      `oldClass<-`(cpp_with_class(x), c("gpu_array", "dist"))
    } else if (identical(oldClass(x), "qr") || (rule$kind == "lists" && !is.object(x) && is.list(x))) {
      map_items(x, classed)
    } else {
      x
    }
  }
  lapply(values, classed)
}

# As as.matrix() makes it, if the columns are all plain numbers.
frame_as_matrix <- function(frame, .ctx) {
  columns <- unname(c(unclass(frame)))
  is_plain <- function(column) is.numeric(column) && is.null(attributes(column))
  if (length(columns) == 0 || nrow(frame) == 0 || !all(vapply(columns, is_plain, NA))) {
    leave_to_r("A data frame goes to the device only if all its columns are plain numbers.")
  }
  labels <- list(if (.row_names_info(frame) > 0) row.names(frame), names(frame))
  join(columns, lengths(columns), 1, new_shape(dim(frame), labels), .ctx)
}

# A matrix of the same extents, which takes no memory.
frame_model <- function(frame) {
  `attributes<-`(seq_len(prod(dim(frame))), list(dim = dim(frame)))
}

# An argument that was written as a name gives that to its row, its column or its axis.
call_with_labels <- function(f, values, .ctx) {
  written <- as.list(eval(quote(substitute(list(...))), .ctx$wrapper))[-1]
  is_named <- vapply(written, is.name, NA)
  labels <- as.character(written[is_named])
  is_clear <- !"..." %in% all.names(.ctx$call) || !anyDuplicated(labels)
  if (is.null(f) || !is_clear || isTRUE(values[["deparse.level"]] == 2)) {
    return(NULL)
  }
  references <- lapply(seq_along(values), function(k) call(".subset2", quote(.values), k))
  references[which(is_named)] <- written[is_named]
  scope <- c(stats::setNames(values[which(is_named)], labels), list(.f = f, .values = values))
  eval(as.call(c(quote(.f), stats::setNames(references, names(values)))), scope, the$namespace)
}

note_refusal <- function(values, .ctx) {
  is_short <- .ctx$length <= 1 && is.null(.ctx$reason)
  if (!is.null(.ctx$wanted) || is_short || inherits(.ctx$condition, "gpuvec_out_of_memory")) {
    return()
  }
  if (!is.null(.ctx$condition)) decline(.ctx, "only R can give its warning or its error")
  sentence <- if (is.null(.ctx$sentence)) reason_for_pull(.ctx, values) else .ctx$sentence
  the$reasons <- union(the$reasons, sub("left the device", "ran in R", sentence, fixed = TRUE))
}

# The bridge calls this before a fork. A forked child cannot read the device.
before_fork <- function() {
  if (sys.nframe() > 1 && identical(sys.function(-1), asNamespace("parallel")$mcfork)) {
    gc(FALSE)
    cpp_bring_placed_to_host()
  }
}
