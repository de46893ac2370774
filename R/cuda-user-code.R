# What gpu_kernel() and gpu_source() share: their source, their R functions and their errors.

max_source_bytes <- 4e6

check_source <- function(code, argument, call) {
  if (!is.character(code) || length(code) == 0 || anyNA(code)) {
    abort_argument(argument, code, "CUDA source, as one string or as lines", call)
  }
  bytes <- sum(nchar(code, "bytes") + 1) - 1
  if (bytes > max_source_bytes) {
    message <- sprintf(
      "`%s` has %s of source, and the limit is %s.",
      argument, format_bytes(bytes), format_bytes(max_source_bytes)
    )
    abort("bad_argument", message, call, list(argument = argument))
  }
  as_valid_text(paste(enc2utf8(code), collapse = "\n"))
}

# A file's comments may be in any encoding.
as_valid_text <- function(text) {
  iconv(text, "UTF-8", "UTF-8", sub = "?")
}

check_string <- function(value, argument, call, requirement = "one string") {
  if (!is.character(value) || length(value) != 1 || is.na(value) || !nzchar(value)) {
    abort_argument(argument, value, requirement, call)
  }
  as.vector(value)
}

# The CUDA toolkit that configure chose.
toolkit <- function(call) {
  found <- cpp_toolkit(call)
  flags <- scan(text = found$cuda_includes, what = "", quiet = TRUE)
  folders <- sub("^-I", "", flags[flags != "-isystem"])
  # Debian's nvcc names none.
  if (length(folders) == 0) folders <- file.path(dirname(dirname(found$nvcc)), "include")
  # A compute node's copy of the toolkit may be laid out differently.
  places <- c(found$cuda_library_dir, file.path(dirname(dirname(found$nvcc)), c("lib64", "lib")))
  has_runtime <- file.exists(file.path(places, "libcudart_static.a"))
  found$cuda_library_dir <- places[which.max(has_runtime)]
  found$include_folders <- c(folders, file.path(folders, "cccl"))
  found
}

include_folder <- function() {
  system.file("include", package = "gpuvec", mustWork = TRUE)
}

argument_names <- function(parameters) {
  names <- vapply(parameters, `[[`, "", "name")
  names[is.na(names)] <- sprintf("arg%d", which(is.na(names)))
  make.unique(names, "_")
}

# A function of `arguments`, the dots and `settings`, that can see `state`. It evaluates `work`, or
# `usual_work` if it was given just its required arguments. C's names cannot start with a dot, so
# no argument hides a name that does.
user_function <- function(arguments, settings, work, usual_work, state, kind, signature) {
  required <- names(arguments)[vapply(arguments, has_no_default, NA)]
  any_missing <- function(first) {
    Reduce(function(test, name) call("||", test, call("missing", as.name(name))), required, first)
  }
  body <- bquote(if (.(any_missing(bquote(nargs() != .(length(required)))))) {
    if (.(any_missing(quote(...length() > 0L)))) .refuse_arguments()
    .(work)
  } else {
    .(usual_work)
  })
  parts <- c(arguments, required_arguments("..."), settings, body)
  f <- as.function(parts, list2env(state, parent = topenv()))
  # R's own compiler would pass over so short a function, and a loop may call it often.
  f <- compiler::cmpfun(f, list(optimize = 3, suppressAll = TRUE))
  structure(f, class = c(kind, "function"), signature = signature)
}

has_no_default <- function(default) {
  identical(default, formals(identity)$x)
}

required_arguments <- function(names) {
  stats::setNames(rep(as.list(formals(identity)), length(names)), names)
}

list_of <- function(names) {
  as.call(c(quote(list), lapply(names, as.name)))
}

# Saved functions call this by name, so it must stay.
# nolint start: object_name_linter. See user_function().
.refuse_arguments <- function() {
  frame <- parent.frame()
  call <- sys.call(-1)
  formals <- formals(sys.function(-1))
  dots <- eval(as.call(c(substitute, quote(list(...)))), frame)
  if (length(dots) > 1) {
    given <- sub("^list[(](.*)[)]$", "\\1", deparse1(tidy_call(dots)))
    abort("bad_argument", sprintf("Unused argument: `%s`.", given), call, list(argument = "..."))
  }
  for (name in grep("^[^.]", names(formals)[vapply(formals, has_no_default, NA)], value = TRUE)) {
    if (eval(as.call(c(missing, as.name(name))), frame)) abort_missing(name, call)
  }
}
# nolint end

describe_signature <- function(name, parameters) {
  sprintf("%s(%s)", name, toString(vapply(parameters, `[[`, "", "text")))
}

#' @export
print.gpuvec_kernel <- function(x, ...) {
  writeLines(paste("<CUDA kernel>", attr(x, "signature")))
  invisible(x)
}

#' @export
print.gpuvec_export <- function(x, ...) {
  writeLines(paste("<CUDA host function>", attr(x, "signature")))
  invisible(x)
}

#' @export
print.gpuvec_object <- function(x, ...) {
  found <- cpp_describe_object(x)
  writeLines(paste0("<C++ object> ", found$class, if (!isTRUE(found$alive)) ", freed"))
  invisible(x)
}

# The bridge calls the next three.

abort_compiling <- function(name, log, call, advice = NULL) {
  log <- trimws(as_valid_text(paste(log, collapse = "\n")))
  message <- paste(c(sprintf("`%s` did not compile.", name), advice, log), collapse = "\n")
  abort("compile_error", message, call, list(log = log))
}

abort_element_type <- function(argument, wanted, found, call) {
  remedies <- c(
    logical = "as.logical(%s)", integer = "as.integer(%s)",
    single = 'as_gpu(as.double(%s), "single")', double = 'as_gpu(as.double(%s), "double")',
    "single complex" = 'as_gpu(as.complex(%s), "single")',
    complex = 'as_gpu(as.complex(%s), "double")'
  )
  message <- sprintf(
    "`%s` must hold %s values, not %s ones. Convert it with %s.",
    argument, wanted, found, sprintf(remedies[[wanted]], argument)
  )
  abort("bad_argument", message, call, list(argument = argument))
}

abort_unrecorded <- function(call) {
  abort("out_of_memory", "A call of the C API failed, for want of host memory.", call)
}

note_warnings <- function(name, log) {
  log <- trimws(as_valid_text(paste(log, collapse = "\n")))
  if (nzchar(log)) note(sprintf("the compiler warned of `%s`:\n%s", name, log))
}
