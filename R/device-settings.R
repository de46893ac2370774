#' Settings
#'
#' gpuvec reads these environment variables once, at its first use in a process, so
#' `Sys.setenv()` works after `library(gpuvec)` too. A malformed value is an error, and is read
#' again at the next use.
#'
#' - `GPUVEC_BACKEND`: `auto` (the default) takes the GPU if one works, and otherwise says once why
#'   it takes the CPU. `cuda` makes that an error. `cpu` never starts CUDA.
#' - `GPUVEC_DEVICE`: the GPU's index, from 0 (the default).
#' - `GPUVEC_THREADS`: host threads, for transfers and the CPU back end. The default is the cores
#'   that the process may use, 2 under `R CMD check`, and 1 in a forked child.
#' - `GPUVEC_MEMORY_LIMIT`: the most that arrays may hold, on either back end: bytes, `512MB`,
#'   `4GB`, `4GiB`, or a share of the device, `50%`. The default is all of it.
#' - `GPUVEC_CACHE`: the folder for compiled kernels, or `off`. The default is
#'   `tools::R_user_dir("gpuvec", "cache")`, or a temporary folder under `R CMD check`. It holds at
#'   most 128 MB. Processes may share it, but each user's entries are private. A folder that is full
#'   or cannot be written is no error.
#' - `GPUVEC_COMPILE`: `auto` (the default) compiles a kernel for an expression in the background,
#'   once that pays. `always` waits for each, and `never` compiles none. The results are the same.
#'
#' `options(gpuvec.fallback)` says what happens when a call pulls an array of 100,000 elements or
#' more to the host without being asked to: `"note"` (the default) gives a message, once for each
#' function; `"allow"` is silent; `"error"` stops. See [gpu_profile()]. It does not apply to
#' data that [gpu_run()] placed.
#'
#' `options(gpuvec.min_length)` is the length from which [gpu_run()] sends a call to the device, and
#' from which `matrix()`, `rnorm()` and the other makers of arrays give a `gpu_array` inside
#' [with_gpu()]. The default is 100,000. At 1, all that can be placed is, whatever that costs.
#'
#' `options(gpuvec.draws)` is the default of `draws` in [with_gpu()] and [gpu_function()].
#'
#' `options(gpuvec.progress)` says whether a kernel that runs for over two seconds, and a build by
#' [gpu_source()], show their progress. The default is `interactive()`.
#'
#' @name gpuvec-settings
#' @examples
#' old <- options(gpuvec.fallback = "error")
#' try(var(gpu_runif(1e6)))
#' options(old)
NULL

# The bridge calls this when it starts the back end.
read_settings <- function() {
  checking <- nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))
  # The device and share of memory that gpu_bind_workers() gave this process.
  bound <- if (is.null(the$binding)) list(device = NA, memory_share = 1) else the$binding
  threads <- c(bound$threads, if (checking) 2L, 0L)[1]
  limit <- read_memory_limit()
  list(
    backend = read_choice("GPUVEC_BACKEND", c("auto", "cuda", "cpu")),
    compile = read_choice("GPUVEC_COMPILE", c("auto", "always", "never")),
    device = if (is.na(bound$device)) read_device() else bound$device,
    threads = read_whole_number("GPUVEC_THREADS", 1, 1024, unset = threads),
    cache = read_cache_folder(checking),
    limit_bytes = limit$limit_bytes, limit_share = min(limit$limit_share, bound$memory_share)
  )
}

read_device <- function() {
  read_whole_number("GPUVEC_DEVICE", 0, 1023, unset = -1L)
}

abort_setting <- function(name, value, requirement) {
  abort("bad_setting", must_be(name, value, requirement))
}

one_of <- function(choices) {
  paste("one of", toString(dQuote(choices, FALSE)))
}

read_choice <- function(name, choices) {
  text <- Sys.getenv(name)
  if (!nzchar(text)) {
    return(choices[1])
  }
  if (!text %in% choices) abort_setting(name, text, one_of(choices))
  text
}

read_whole_number <- function(name, lowest, highest, unset) {
  text <- Sys.getenv(name)
  if (!nzchar(text)) {
    return(unset)
  }
  number <- if (grepl("^[0-9]+$", text, useBytes = TRUE)) as.double(text) else -1
  if (number < lowest || number > highest) {
    abort_setting(name, text, sprintf("a whole number from %d to %d", lowest, highest))
  }
  as.integer(number)
}

read_cache_folder <- function(checking) {
  text <- Sys.getenv("GPUVEC_CACHE")
  if (text == "off") {
    ""
  } else if (nzchar(text)) {
    # Absolute, so that setwd() does not move it.
    text <- path.expand(text)
    if (matches("^(/|[A-Za-z]:|\\\\)", text)) text else file.path(getwd(), text)
  } else if (checking) {
    file.path(tempdir(), "gpuvec-cache")
  } else {
    tools::R_user_dir("gpuvec", "cache")
  }
}

# The limit is the lesser of a number of bytes and a share of the device.
read_memory_limit <- function() {
  text <- Sys.getenv("GPUVEC_MEMORY_LIMIT")
  if (!nzchar(text)) {
    return(list(limit_bytes = Inf, limit_share = 1))
  }
  units <- c(
    "%" = 0.01, b = 1, kb = 1e3, mb = 1e6, gb = 1e9, tb = 1e12,
    kib = 2^10, mib = 2^20, gib = 2^30, tib = 2^40
  )
  pattern <- "^ *([0-9]*[.]?[0-9]+([eE][+]?[0-9]+)?) *([A-Za-z%]*) *$"
  parts <- regmatches(text, regexec(pattern, text, useBytes = TRUE))[[1]]
  unit <- if (isTRUE(nzchar(parts[4], keepNA = TRUE))) tolower(parts[4]) else "b"
  amount <- as.double(parts[2]) * unname(units[unit])
  is_share <- unit == "%"
  if (!isTRUE(if (is_share) amount > 0 && amount <= 1 else amount >= 1)) {
    abort_setting("GPUVEC_MEMORY_LIMIT", text, 'bytes, or like "512MB", "4GB" or "50%"')
  }
  list(limit_bytes = if (is_share) Inf else amount, limit_share = if (is_share) amount else 1)
}

min_length <- function() {
  least <- getOption("gpuvec.min_length", 1e5)
  if (!is.numeric(least) || length(least) != 1 || !isTRUE(least >= 0)) {
    abort_setting("options(gpuvec.min_length)", least, "a number from 0")
  }
  least
}

fallback_policy <- function() {
  policy <- getOption("gpuvec.fallback", "note")
  choices <- c("note", "allow", "error")
  if (!is.character(policy) || length(policy) != 1 || !policy %in% choices) {
    abort_setting("options(gpuvec.fallback)", policy, one_of(choices))
  }
  policy
}
