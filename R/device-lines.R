# The profile by line: each statement's time, where it ran, and why it was not faster.

# Returns what end_recording() needs.
begin_recording <- function() {
  outer <- mget(c("fallbacks", "lines", "profile_depth", "reasons"), the, ifnotfound = list(NULL))
  the$fallbacks <- the$lines <- list()
  the$profile_depth <- sys.parent()
  the$reasons <- NULL
  outer
}

end_recording <- function(outer) {
  if (!is.null(outer$fallbacks)) outer$fallbacks <- c(outer$fallbacks, the$fallbacks)
  list2env(outer, the)
}

# Within a statement that is being recorded, a door's own statements are not.
records_lines <- function() {
  !is.null(the$lines) && is.null(the$reasons)
}

is_call_of <- function(code, names) {
  is.call(code) && function_name_in(code) %in% names
}

# Calls evaluate() on each statement of `code`, and returns the last result.
by_statement <- function(code, evaluate) {
  is_block <- is.call(code) && identical(code[[1]], quote(`{`)) && length(code) > 1
  statements <- if (is_block) as.list(code)[-1] else list(code)
  sources <- if (is_block) attr(code, "srcref")[-1]
  for (k in seq_along(statements)) {
    # R copies a vector that a list has held before it assigns into it.
    if (k > 1) result[1] <- list(NULL)
    result <- if (records_lines()) {
      as_line(statements[[k]], c(sources[k][[1]], k)[1], evaluate(statements[[k]]))
    } else {
      evaluate(statements[[k]])
    }
  }
  result
}

# Evaluates `expr`, and records it as the statement `code` unless that has lines of its own.
as_line <- function(code, line, expr) {
  if (!records_lines() || is_call_of(code, c("gpu_run", "gpu_script", "with_gpu"))) {
    return(expr)
  }
  first <- length(the$fallbacks)
  the$reasons <- character()
  on.exit(the$reasons <- NULL)
  before <- line_counts(TRUE)
  started <- Sys.time()
  force(expr)
  counts <- line_counts(TRUE) - before
  seconds <- as.double(Sys.time()) - as.double(started)
  moved <- vapply(the$fallbacks[seq_along(the$fallbacks) > first], `[[`, "", "reason")
  add_line(code, line, seconds, counts, c(the$reasons, moved))
  expr
}

line_counts <- function(wait) {
  c(cpp_placing_counts(wait), iterations = sum(the$compiled_iterations))
}

add_line <- function(code, line, seconds, counts, reasons) {
  is_on_device <- sum(counts[c("launches", "device_calls", "placed")]) > 0
  found <- the$run$found
  is_mostly_host <- !is_on_device || was_mostly_idle(seconds, counts)
  reasons <- unique(c(
    reasons, tallied_reasons[counts[names(tallied_reasons)] > 0],
    if (is_mostly_host && length(reasons) == 0) reason_for_strangers(found$strangers)
  ))
  where <- if (!is_on_device) "host" else if (length(reasons) > 0) "both" else "device"
  if (counts[["iterations"]] > 0 && counts[["compiles"]] > 0) reasons <- c(reasons, compile_note)
  if (where == "host" && length(reasons) == 0) {
    reasons <- if (is.null(found)) {
      "It met no array on the device."
    } else {
      sprintf("It has no call on %s or more numbers.", format_count(max(min_length(), 2)))
    }
  }
  the$lines[[length(the$lines) + 1]] <- list(
    line = as.integer(line), code = statement_text(code), seconds = seconds,
    launches = counts[["launches"]], where = where, reason = paste(reasons, collapse = " ")
  )
}

# Another package's function on plain data leaves no trace but its time.
was_mostly_idle <- function(seconds, counts) {
  seconds > 0.01 && counts[["placed_seconds"]] < seconds / 4 && counts[["iterations"]] == 0
}

compile_note <- "Its time includes the compile of a loop, which later runs find on disk."

tallied_reasons <- c(
  before_start = "There was not yet enough work to pay for starting the GPU.",
  not_worth_upload = "R does this in less time than an upload would take.",
  above_ceiling = "The device had no room for the data, or could not be used."
)

# Adds a sentence to the statement that is being recorded, if one is.
note_reason <- function(sentence) {
  if (!is.null(the$reasons)) the$reasons <- union(the$reasons, sentence)
}

# For a call that its version left to R, and that has become a compiled loop instead.
withdraw_refusal <- function(name) {
  if (!is.null(the$reasons)) {
    the$reasons <- the$reasons[!startsWith(the$reasons, paste(label_for(name), "ran in R"))]
  }
}

note_rest <- function() {
  note_reason(sprintf(
    "It repeats steps on fewer than %s numbers, so it ran as R's own byte code.",
    format_count(max(min_length(), 2))
  ))
}

# These take no time to speak of.
trifles <- c(
  "cat", "invisible", "list", "message", "ncol", "nrow", "print", "set.seed", "sprintf",
  "stopifnot", "system.time"
)

reason_for_strangers <- function(names) {
  names <- Filter(function(name) is.null(records[[name]]), setdiff(names, trifles))
  if (length(names) > 0) {
    labels <- vapply(utils::head(names, 4), label_for, "")
    sprintf("%s %s no device version.", toString(labels), if (length(labels) > 1) "have" else "has")
  }
}

statement_text <- function(code) {
  if (is.call(code)) code <- cpp_shown_call(code)
  paste(trimws(deparse(code, 500, nlines = 20)), collapse = " ")
}

# A statement that ran several times, in a door within a loop, has one row.
recorded_lines <- function() {
  column <- function(name, type) vapply(the$lines, `[[`, type, name)
  lines <- data.frame(
    line = column("line", 0L), code = column("code", ""), seconds = column("seconds", 0),
    launches = column("launches", 0), where = column("where", ""), reason = column("reason", "")
  )
  key <- do.call(paste, lines[c("line", "code", "where", "reason")])
  for (name in c("seconds", "launches")) lines[[name]] <- stats::ave(lines[[name]], key, FUN = sum)
  `row.names<-`(lines[!duplicated(key), ], NULL)
}

# The slowest first. Those that took under a hundredth of the time keep their reasons to themselves.
print_lines <- function(lines, most) {
  lines <- lines[order(-lines$seconds), ]
  shown <- utils::head(lines, most)
  writeLines(" line  seconds launches  where   code")
  for (k in seq_len(nrow(shown))) {
    row <- shown[k, ]
    code <- if (nchar(row$code, "width") > 47) paste0(strtrim(row$code, 44), "...") else row$code
    writeLines(sprintf(
      "%5d %8.3f %8.0f  %-6s  %s", row$line, row$seconds, row$launches, row$where, code
    ))
    if (nzchar(row$reason) && row$seconds >= sum(lines$seconds) / 100) {
      writeLines(strwrap(row$reason, 80, indent = 7, exdent = 7))
    }
  }
  if (nrow(lines) > most) writeLines(sprintf("  ... and %d more", nrow(lines) - most))
}
