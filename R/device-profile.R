#' Count kernels, transfers and fallbacks
#'
#' Evaluates `expr`, computes its value as [gpu_eval()] does, and reports what the device did. The
#' counts are kept on both back ends, so a script can be tuned on a machine with no GPU.
#'
#' @param expr Any R code. It is evaluated in the caller's frame.
#' @return A list.
#'
#'   - `value`, and `seconds` by the wall clock.
#'   - `launches`: kernels run. A long one that runs in slices counts once.
#'   - `compiles`: kernels that NVRTC compiled, or began to compile in the background.
#'   - `waits`: how often R stood still until the device had caught up, as it must for a value that
#'     it reads. Between waits, the two work side by side.
#'   - `uploads`, `downloads`, `bytes_up`, `bytes_down`: arrays moved. Scalar operands and the
#'     results of summaries such as `sum()` are not transfers.
#'   - `fallbacks`: a data frame with a row for each array that crossed unasked: the `call` that
#'     you wrote, its function `fun`, the call within it that was the `cause`, the `direction`, the
#'     `bytes`, and the `reason` in a sentence. `"down"` is a call that ran on the host.
#'     `"up"` is the use of an array that such a call left on the host; see [gpu_array]. When a
#'     primitive such as `max(0, x)` is the cause, the call is that of the function around it.
#'   - `lines`: a data frame with a row for each statement of `expr`, or of the [gpu_run()],
#'     [gpu_script()] or [with_gpu()] in it: its `line`, `code`, `seconds` and `launches`; `where`
#'     it ran, as `"device"`, `"host"` or `"both"`; and the `reason` for any work on the host. Where
#'     R kept no source, the line is the statement's place in its block. A lazy value's time counts
#'     in the statement that needs it. They print with the slowest first.
#' @seealso `options(gpuvec.fallback)` in [gpuvec-settings]
#' @export
#' @examples
#' x <- as_gpu(faithful$waiting)
#' gpu_profile(mean((x - 70)^2))
#' gpu_profile(cut(x, 3))$fallbacks
#'
#' gpu_profile(gpu_run({
#'   y <- sort(rnorm(1e6))
#'   smooth <- runmed(y, 101)
#' }))
gpu_profile <- function(expr) {
  call <- sys.call()
  before <- cpp_counts(call)
  outer <- begin_recording()
  on.exit(end_recording(outer))

  started <- Sys.time()
  code <- substitute(expr)
  frame <- parent.frame()
  placing_before <- line_counts(FALSE)
  # Code that came through dots was written in another frame.
  value <- if (is_call_of(code, "{") && !"..." %in% as.character(call)) {
    by_statement(code, function(part) list(evaluate_in_call(part, frame, call)))[[1]]
  } else {
    expr
  }
  gpu_eval(value)
  counts <- cpp_counts(call) - before
  seconds <- as.double(Sys.time()) - as.double(started)
  if (length(the$lines) == 0) {
    reasons <- vapply(the$fallbacks, `[[`, "", "reason")
    add_line(code, 1, seconds, line_counts(FALSE) - placing_before, reasons)
  }

  column <- function(name, type) vapply(the$fallbacks, `[[`, type, name)
  fallbacks <- data.frame(
    call = column("call", ""), fun = column("fun", ""), cause = column("cause", ""),
    direction = column("direction", ""), bytes = column("bytes", 0), reason = column("reason", "")
  )
  tables <- list(fallbacks = fallbacks, lines = recorded_lines())
  is_last <- names(counts) == "waits"
  fields <- c(list(value = value, seconds = seconds), counts[!is_last], tables, counts[is_last])
  structure(fields, class = "gpuvec_profile")
}

#' @export
print.gpuvec_profile <- function(x, ...) {
  transfers <- function(count, bytes) sprintf("%s (%s)", format_count(count), format_bytes(bytes))
  print_fields(c(
    value = describe_value(x$value),
    seconds = format(x$seconds, digits = 3),
    launches = format_count(x$launches),
    compiles = format_count(x$compiles),
    waits = format_count(x$waits),
    uploads = transfers(x$uploads, x$bytes_up),
    downloads = transfers(x$downloads, x$bytes_down),
    fallbacks = format_count(nrow(x$fallbacks))
  ))
  print_fallbacks(x$fallbacks)
  if (NROW(x$lines) > 1 || isTRUE(x$lines$where == "host")) print_lines(x$lines, 10)
  invisible(x)
}

# Each call once, with all that it moved, the largest first.
print_fallbacks <- function(fallbacks, most = 10) {
  key <- paste(fallbacks$call, fallbacks$direction, fallbacks$reason)
  groups <- split(fallbacks, factor(key, unique(key)))
  bytes <- vapply(groups, function(group) sum(group$bytes), 0)
  for (group in head(groups[order(-bytes)], most)) {
    moved <- paste(format_bytes(sum(group$bytes)), group$direction[1])
    if (nrow(group) > 1) moved <- paste(moved, "in", format_count(nrow(group)), "arrays")
    writeLines(sprintf("  %s: %s", strtrim(group$call[1], 50), moved))
    writeLines(strwrap(group$reason[1], 80, indent = 4, exdent = 4))
  }
  if (length(groups) > most) writeLines(sprintf("  ... and %d more", length(groups) - most))
}
