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

# The function that `pkg::name` stands for in placed code.
place_qualified <- function(value, name, state) {
  is_masked_name <- name %in% names(cpp_notes(state)$bindings) && !name %in% the$run$found$only_read
  is_syntax <- is.primitive(value) && !is.null(records[[name]]$lookup)
  if (is_masked_name && !is_syntax) place_value(value, name, state) else value
}

placing_wrapper <- function(f, record) {
  rule <- placing_rule(record)
  when <- if (rule$classed) record$when else if (is.primitive(f)) "later" else "resident"
  marked <- function(wrapper) `attr<-`(wrapper, "gpuvec_places", TRUE)
  remembered(f, "placing", marked(new_wrapper(f, record, when, "run", rule)))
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

# The context of the attempt that is running, or NULL.
current_attempt <- function() {
  .Call(`_gpuvec_cpp_attempt`)
}

# The least length that gpuvec places by itself.
least_placed <- function() {
  .Call(`_gpuvec_cpp_least_placed`)
}

is_attempt <- function() {
  !is.null(current_attempt())
}

# Ends the attempt. `reason` is a sentence for gpu_profile().
leave_to_r <- function(reason) {
  .ctx <- current_attempt()
  if (!is.null(the$reasons)) .ctx$sentence <- reason
  stop("This call is left to R.")
}

# The bridge calls this. numericDeriv(), and so nls(), divides by steps of 1e-8, which would turn
# the device's last bits into the eighth digit.
is_finite_difference <- function() {
  for (call in sys.calls()) {
    if (identical(call[[1]], quote(numericDeriv))) {
      note_reason("numericDeriv() magnifies last digits, so R evaluates its expression.")
      return(TRUE)
    }
  }
  FALSE
}

# A maker of arrays learns its length within the attempt, and asks here.
admits <- function(length) {
  .ctx <- current_attempt()
  if (is.null(.ctx) || .ctx$length > 1 || !identical(.ctx$record$rule$kind, "makes")) {
    return(TRUE)
  }
  # gpuvec's own numbers may depend on nothing but the code and the sizes.
  is_bound <- .ctx$record$draws && draws_of(.ctx) != "R"
  is_admitted <- is_bound || cpp_may_place(length, .ctx$record$rule$cost * length)
  if (is_admitted) .ctx$length <- max(length, 2)
  is_admitted
}

# The bridge calls this for src/bridge/mask/attempt.h. It returns NULL if the attempt fails.
guard_attempt <- function(.ctx) {
  record <- .ctx$record
  # A coercion has no call of its own in R's warning.
  if (isTRUE(record$rule$is_coercion) && is.null(.ctx$gives_class)) {
    .ctx$call <- do.call(sys.call, list(-1), envir = .ctx$wrapper)
  }
  seed <- if (record$draws) globalenv()$.Random.seed
  result <- NULL
  .ctx$guard <- environment()
  on.exit({
    .Call(`_gpuvec_cpp_set_attempt`, NULL)
    .ctx$guard <- NULL
    if (is.null(result)) undo_attempt(.ctx, seed)
  })
  if (is.null(.ctx$unknown)) {
    result <- withCallingHandlers(
      .Call(`_gpuvec_cpp_call_guarded`),
      gpuvec_relay = identity, error = give_up, warning = give_up
    )
  }
  result
}

give_up <- function(condition) {
  .ctx <- current_attempt()
  is_users <- inherits(condition, c("gpuvec_bad_setting", "gpuvec_no_device"))
  if (is.environment(.ctx) && !is_users && !is_time_limit(condition)) {
    .ctx$condition <- condition
    .ctx$wanted <- NULL
    fault <- sub("gpuvec_", "", class(condition)[1])
    cpp_note_trouble(fault, toString(conditionMessage(condition)), .ctx$length)
    do.call(return, list(NULL), envir = .ctx$guard)
  }
}

# The user's own argument may fail or warn, and R must not then evaluate it again.
outside_attempt <- function(value) {
  .ctx <- current_attempt()
  .Call(`_gpuvec_cpp_set_attempt`, NULL)
  value
  .Call(`_gpuvec_cpp_set_attempt`, .ctx)
  value
}

# The bridge calls this for an argument that is a list or has a class.
classed_object <- function(x, .ctx) {
  rule <- .ctx$record$rule
  if (is.data.frame(x)) {
    is_usual <- all(class(x) %in% c("data.frame", "data.table", "tbl", "tbl_df"))
    if (rule$frames && is_usual) frame_as_matrix(x, .ctx) else x
  } else if (identical(oldClass(x), "dist") && .ctx$record$name == "as.matrix") {
    `oldClass<-`(cpp_with_class(x), c("gpu_array", "dist"))
  } else if (identical(oldClass(x), "qr") || (rule$kind == "lists" && !is.object(x))) {
    map_items(x, classed_if_placed)
  } else {
    x
  }
}

classed_if_placed <- function(x) {
  if (is_numbers(x) && has_node(x)) cpp_with_class(x) else x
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

# The version of `f`, to which an argument that was written as a name gives that as a label.
labelling_version <- function(f) {
  force(f)
  function(..., .ctx) {
    values <- list(...)
    written <- as.list(eval(quote(substitute(list(...))), .ctx$wrapper))[-1]
    is_named <- vapply(written, is.name, NA)
    labels <- as.character(written[is_named])
    # Names that came through dots may be those of different variables.
    is_clear <- !"..." %in% all.names(.ctx$call) || !anyDuplicated(labels)
    is_usual <- is_clear && !isTRUE(values[["deparse.level"]] == 2)
    if (!is_usual || (is.null(.ctx$record$version) && !any(vapply(values, is_gpu, NA)))) {
      return(NULL)
    }
    if (".ctx" %in% names(formals(f))) values$.ctx <- .ctx
    references <- lapply(seq_along(values), function(k) call(".subset2", quote(.values), k))
    references[which(is_named)] <- written[is_named]
    scope <- c(stats::setNames(values[which(is_named)], labels), list(.f = f, .values = values))
    eval(as.call(c(quote(.f), stats::setNames(references, names(values)))), scope, the$namespace)
  }
}

# R will draw again, from the `seed` that the attempt began with.
undo_attempt <- function(.ctx, seed) {
  home <- globalenv()
  if (!is.null(seed)) home[[".Random.seed"]] <- seed
  if (!is.null(the$reasons) && is.null(.ctx$wanted)) record_refusal(.ctx)
}

record_refusal <- function(.ctx) {
  is_short <- .ctx$length <= 1 && is.null(.ctx$reason)
  is_full <- inherits(.ctx$condition, "gpuvec_out_of_memory")
  # R's own c() of lists moves nothing.
  if (is_short || is_full || (.ctx$record$name == "c" && is.null(.ctx$reason))) {
    return()
  }
  decline_if_unknown(.ctx)
  if (!is.null(.ctx$condition)) decline(.ctx, "only R can give its warning or its error")
  sentence <- if (is.null(.ctx$sentence)) reason_for_pull(.ctx, list()) else .ctx$sentence
  note_reason(sub("left the device", "ran in R", sentence, fixed = TRUE))
}

# The bridge calls this before a fork. A forked child cannot read the device.
before_fork <- function() {
  can_be_mcfork <- sys.nframe() > 1 && isNamespaceLoaded("parallel")
  if (can_be_mcfork && identical(sys.function(-1), asNamespace("parallel")$mcfork)) {
    gc(FALSE)
    cpp_bring_placed_to_host()
  }
}
