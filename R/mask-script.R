#' Run an unchanged script, on the device where that pays
#'
#' Runs `file` as `Rscript file args` would, with each statement under [gpu_run()]. From a shell:
#'
#' ```sh
#' Rscript -e 'gpuvec::gpu_script("analysis.R")'
#' ```
#'
#' Values print, and warnings follow their statement. Statements run up to an error, of syntax too,
#' which ends `Rscript` with a failing status. `commandArgs()`, `sys.nframe()` and `sys.frame()`
#' answer as they would there, and files that the script `source()`s are reached. R's parser reads
#' the file, so line ends, a byte-order mark and accents do what they do under `Rscript`.
#'
#' [gpuvec-differences] lists what a script can observe.
#'
#' @param file The path of an R script.
#' @param args What `commandArgs(trailingOnly = TRUE)` gives the script.
#' @param profile Whether to print, at the end, each statement's time, where it ran, and why.
#' @inheritParams gpu_run
#' @return Invisibly, `NULL`, or with `profile = TRUE` what [gpu_profile()] returns as `lines`.
#' @export
#' @examples
#' script <- tempfile(fileext = ".R")
#' writeLines(c("set.seed(1)", "x <- runif(1e6)", "mean(sqrt(x))", "lowess(x[1:5])$y"), script)
#' gpu_script(script, profile = TRUE)
gpu_script <- function(file, args = character(), draws = "R", profile = FALSE) {
  call <- sys.call()
  if (missing(file)) abort_missing("file", call)
  check_script(file, args, call)
  profile <- check_flag(profile, "profile", call)
  run <- new_run(globalenv(), check_draws(draws, call), sys.nframe())
  run$file <- normalizePath(file)
  run$shown <- top_level_call
  # With no handler around it, R itself will report an error.
  handlers <- vapply(sys.calls(), is_call_of, NA, c("tryCatch", "withCallingHandlers"))
  run$is_outermost <- !any(handlers)
  run$extras <- frame_functions()
  connection <- file(run$file, "r")
  on.exit(close(connection))
  before <- options(keep.source = FALSE, showErrorCalls = getOption("showErrorCalls"))
  on.exit(options(before), add = TRUE)
  command_args <- replace_command_args(script_command_args(file, args))
  on.exit(replace_command_args(command_args), add = TRUE)
  if (profile) {
    outer <- begin_recording()
    on.exit(end_recording(outer), add = TRUE)
  }
  on.exit(end_run(run), add = TRUE, after = FALSE)
  begin_run(run)
  run_statements_of(connection, run)
  if (profile) print_lines(recorded_lines(), Inf)
  invisible(if (profile) recorded_lines())
}

# The call that a condition has where Rscript would give it none.
top_level_call <- quote(gpu_script())

check_script <- function(file, args, call) {
  if (!is.character(file) || length(file) != 1 || is.na(file)) {
    abort_argument("file", file, "the path of one file", call)
  }
  if (!is.character(args) || anyNA(args)) abort_argument("args", args, "text", call)
  cause <- if (!file.exists(file)) {
    "No such file or directory"
  } else if (dir.exists(file)) {
    "it is a directory"
  } else if (file.access(file, 4) != 0) {
    "Permission denied"
  }
  if (!is.null(cause)) {
    message <- sprintf("cannot open file '%s': %s", file, cause)
    abort("bad_argument", message, call, list(argument = "file"))
  }
}

script_command_args <- function(file, args) {
  all <- c(
    commandArgs()[1], "--no-echo", "--no-restore",
    paste0("--file=", gsub(" ", "~+~", file, fixed = TRUE)), if (length(args) > 0) "--args", args
  )
  function(trailingOnly = FALSE) if (trailingOnly) args else all # nolint: object_name_linter.
}

# optparse and its like call it from their own namespaces, where no mask reaches, and R has no API
# for the arguments themselves. Returns the function that it replaces.
replace_command_args <- function(f) {
  before <- baseenv()$commandArgs
  do.call(unlockBinding, list("commandArgs", baseenv()))
  do.call(assign, list("commandArgs", f, baseenv()))
  lockBinding("commandArgs", baseenv())
  before
}

run_statements_of <- function(connection, run) {
  sources <- NULL
  count <- 0
  repeat {
    statement <- next_statement(connection)
    if (length(statement) == 0) break
    count <- count + 1
    is_kept <- isTRUE(getOption("keep.source"))
    if (is.null(sources) && (is_kept || records_lines())) sources <- parse_with_sources(run$file)
    code <- if (is_kept && count <= length(sources)) sources[[count]] else statement[[1]]
    line <- c(attr(sources, "srcref")[count][[1]], NA)[1]
    step <- function() as_line(code, line, show_statement(run, code))
    # With this option Rscript reports an error and goes on.
    if (run$is_outermost && !is.null(getOption("error"))) cpp_call_unheard(step) else step()
    # R prints the warnings that it has kept whenever it returns to a top level.
    cpp_call_unheard(function() invokeRestart("abort"))
  }
}

# The message for a syntax error quotes the lines as Rscript does, where parse() would number them.
next_statement <- function(connection) {
  tryCatch(parse(connection, n = 1, keep.source = FALSE), error = function(error) {
    lines <- strsplit(conditionMessage(error), "\n", fixed = TRUE, useBytes = TRUE)[[1]]
    heading <- "^[0-9]+:[0-9]+: "
    message <- sub(heading, "", lines[1], useBytes = TRUE)
    quoted <- sub("^[0-9]+: ", "", grep("^[0-9]+: ", lines[-1], value = TRUE, useBytes = TRUE))
    if (!grepl(heading, lines[1], useBytes = TRUE)) {
      message <- conditionMessage(error)
    } else if (length(quoted) > 0 && !grepl("^[0-9]+:0: ", lines[1], useBytes = TRUE)) {
      opening <- if (length(quoted) > 1) ' in:\n"' else ' in "'
      message <- paste0(message, opening, paste(quoted, collapse = "\n"), '"')
    }
    stop(simpleError(message))
  })
}

# The statements before any syntax error, with their srcrefs.
parse_with_sources <- function(file) {
  connection <- file(file, "r")
  on.exit(close(connection))
  count <- 0
  suppressWarnings({
    try(while (length(parse(connection, n = 1)) > 0) count <- count + 1, silent = TRUE)
    text <- readLines(file)
    parse(text = text, n = count, keep.source = TRUE, srcfile = srcfilecopy(file, text))
  })
}

show_statement <- function(run, code) {
  withCallingHandlers(
    {
      result <- run_statement(run, code)
      if (result$visible && would_print(result$value)) cpp_print_value(result$value)
      settle_statement()
    },
    gpuvec_relay = identity, warning = warn_without_call,
    error = function(error) fail_as_script(error, run, sys.nframe() - 1)
  )
  for (state in placing_states()) assign(".Last.value", result$value, state$mask)
}

# After `:=` data.table skips one printing, if it finds itself called from the top level.
would_print <- function(value) {
  !inherits(value, "data.table") || !isNamespaceLoaded("data.table") ||
    asNamespace("data.table")$shouldPrint(value)
}

warn_without_call <- function(condition) {
  is_at_top <- identical(conditionCall(condition), top_level_call)
  if (is_at_top && !is.null(findRestart("muffleWarning"))) {
    condition["call"] <- list(NULL)
    warning(condition)
    invokeRestart("muffleWarning")
  }
}

# Raises the error again as Rscript would show it. `frame` is that of the function that signals it.
fail_as_script <- function(error, run, frame) {
  if (identical(sys.function(frame), signalCondition)) {
    return()
  }
  settle_statement()
  call <- conditionCall(error)
  if (identical(call, top_level_call)) {
    error["call"] <- list(NULL)
    stop(error)
  }
  if (run$is_outermost && is.call(call) && isTRUE(getOption("showErrorCalls"))) {
    calls <- sys.calls()[script_frames(frame)]
    calls <- Filter(function(call) !identical(call[[1]], quote(.handleSimpleError)), calls)
    message <- c(sub("\n$", "", conditionMessage(error)), calls_line(calls, call))
    options(showErrorCalls = FALSE)
    on.exit(options(showErrorCalls = TRUE))
    stop(simpleError(paste(message, collapse = "\n"), call))
  }
}
