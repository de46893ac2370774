#' Call your own CUDA host code
#'
#' Builds a `.cu` file with the toolkit that gpuvec was installed with, as [Rcpp::sourceCpp()] does
#' for C++. Each host function marked `// [[gpuvec::export]]` becomes an R function. It may launch
#' kernels and call any CUDA library on resident arrays, through [gpuvec.hpp][gpuvec-api].
#'
#' # Arguments and results
#'
#' | C++ type | As an argument | As a result |
#' |---|---|---|
#' | `gpuvec::Array<const T>` | an array, borrowed for the call | that argument |
#' | `gpuvec::Array<T>` | a copy of an array, made on the device | a [gpu_array] |
#' | `double`, `float`, any integer type, `bool`, `std::string` | one value that fits | one value |
#' | `std::vector<T>` | | a plain vector |
#' | `std::unique_ptr<C>` | | an external pointer that owns the object |
#' | `C&`, `C*` | such a pointer; `NULL` too for the second | |
#' | `gpuvec::Value` | anything; see its `type()` and `as<T>()` | any of these, or `make_list()` |
#'
#' `T` is as for [gpu_kernel()], or `gpuvec::Logical`. A default that is a plain number, a string,
#' `true`, `false` or `nullptr` becomes R's default. A call waits for the device before it returns.
#'
#' An object is destroyed by the collector, or at once by [gpu_free()], but not at exit. It does not
#' survive saving, and belongs to the build that made it.
#'
#' An exception becomes an error of class `gpuvec_user_error`; `std::invalid_argument` becomes
#' `gpuvec_bad_argument`, `std::bad_alloc` `gpuvec_out_of_memory`, and `gpuvec::Unsupported`
#' `gpuvec_unsupported`.
#'
#' # The build
#'
#' Files are compiled as C++17 and relocatable device code, so a `__device__` function may lie in
#' another file. If a file includes `"name.h"` or `"name.cuh"`, and `name.cu` lies beside that, it
#' is built too. As in R, `a * b + c` rounds twice.
#'
#' The result is kept in the [cache][gpuvec-settings], and is built again only if a file, a header
#' that it includes between quotes, or `libs` has changed. A saved function holds its `.cu` files,
#' and builds them at its first call; their headers must then be where they were.
#'
#' @param file The paths of one or more `.cu` files, of at most 4 MB each.
#' @param code In place of `file`, the source, as one string or as lines.
#' @param libs Libraries to link: names, as `"cufft"`, or paths of `.so` and `.a` files. Including
#'   the header of cuBLAS, cuFFT, cuRAND, cuSOLVER or cuSPARSE links it unasked.
#' @param env Where to assign the functions, or `NULL` for nowhere.
#' @param rebuild Whether to build even if nothing has changed.
#' @return A named list of the functions, invisibly. With the toolkit but no GPU the code is still
#'   built, and a call raises `gpuvec_unsupported`.
#' @seealso `vignette("cuda", "gpuvec")`, and the three examples in
#'   `system.file("examples", "cuda", package = "gpuvec")`.
#' @export
#' @examples
#' \donttest{
#' if (gpu_available()) {
#'   gpu_source(system.file("examples", "cuda", "cufft.cu", package = "gpuvec"))
#'   direct_fft(as_gpu(c(1, 2, 3, 4) + 0i))
#' }
#' }
gpu_source <- function(file = NULL, code = NULL, libs = character(), env = parent.frame(),
                       rebuild = FALSE) {
  call <- sys.call()
  if (is.null(file) == is.null(code)) {
    abort("bad_argument", "Give either `file` or `code`.", call, list(argument = "file"))
  }
  if (!is.null(env) && !is.environment(env)) abort_argument("env", env, "an environment", call)
  rebuild <- check_flag(rebuild, "rebuild", call)
  units <- if (is.null(code)) {
    lapply(check_files(file, call), read_unit, call)
  } else {
    list(list(label = "code.cu", folder = getwd(), text = check_source(code, "code", call)))
  }
  recipe <- list(format = 1L, units = with_siblings(units, call), libs = check_libs(libs, call))
  exports <- unlist(lapply(recipe$units, find_exports, call), recursive = FALSE)
  names(exports) <- vapply(exports, `[[`, "", "name")
  for (name in names(exports)[duplicated(names(exports))]) {
    abort("bad_argument", sprintf("Two exported functions are named `%s`.", name), call)
  }

  module <- list2env(list(recipe = recipe, entries = load_module(recipe, rebuild, call)))
  parent.env(module) <- emptyenv()
  if (length(exports) == 0) warn("No function is marked with // [[gpuvec::export]].", call)
  functions <- lapply(exports, export_function, module)
  if (!is.null(env) && length(functions) > 0) list2env(functions, env)
  invisible(functions)
}

is_file <- function(paths) {
  file.exists(paths) & !dir.exists(paths)
}

check_files <- function(file, call) {
  if (!is.character(file) || length(file) == 0) abort_argument("file", file, "paths", call)
  for (path in file[!is_file(file) | file.access(file, 4) != 0]) {
    abort_argument("file", path, "a file that can be read", call)
  }
  unique(normalizePath(file))
}

check_libs <- function(libs, call) {
  if (is.null(libs)) libs <- character()
  requirement <- "names of libraries, or paths of their files"
  if (!is.character(libs) || anyNA(libs)) abort_argument("libs", libs, requirement, call)
  vapply(libs, USE.NAMES = FALSE, FUN.VALUE = "", function(lib) {
    if (is_file(lib) && matches("/|[.](so|a|o)\\b", lib)) {
      return(file.path(normalizePath(dirname(lib)), basename(lib)))
    }
    if (!matches("^(-l)?\\w[-+.\\w]*\\z", lib)) abort_argument("libs", lib, requirement, call)
    sub("^-l", "", lib)
  })
}

read_text <- function(path) {
  bytes <- readBin(path, "raw", min(file.size(path), max_source_bytes + 1))
  if (identical(bytes[1:3], as.raw(c(0xEF, 0xBB, 0xBF)))) bytes <- bytes[-(1:3)]
  as_valid_text(rawToChar(bytes[bytes != 0]))
}

read_unit <- function(path, call) {
  text <- check_source(read_text(path), "file", call)
  list(label = basename(path), folder = dirname(path), text = text)
}

# The user's own files that `units` include, directly or not, and the names of all other headers.
find_headers <- function(units) {
  folders <- vapply(units, `[[`, "", "folder")
  own <- others <- character()
  while (length(units) > 0) {
    includes <- find_includes(tokenize(units[[1]]$text))
    names <- unlist(includes)
    relative <- outer(c(units[[1]]$folder, folders), names, file.path)
    paths <- c(names[startsWith(names, "/")], relative)
    found <- setdiff(normalizePath(paths[is_file(paths)]), own)
    own <- c(own, found)
    others <- c(others, names)
    units <- c(units[-1], lapply(found, function(path) {
      list(folder = dirname(path), text = read_text(path))
    }))
  }
  list(own = own, names = unique(others))
}

with_siblings <- function(units, call) {
  repeat {
    headers <- find_headers(units)$own
    siblings <- sub("[.](h|hpp|cuh)$", ".cu", headers)
    built <- vapply(units, function(unit) file.path(unit$folder, unit$label), "")
    siblings <- setdiff(normalizePath(siblings[is_file(siblings)]), c(built, headers))
    if (length(siblings) == 0) {
      return(units)
    }
    units <- c(units, lapply(siblings, read_unit, call))
  }
}

find_exports <- function(unit, call) {
  is_marker <- function(text) matches("^//\\s*\\[\\[\\s*gpuvec::export", text)
  tokens <- tokenize(unit$text)
  markers <- tokens$text[is_marker(tokens$text)]
  Map(find_functions(tokens, is_marker), markers, f = function(export, marker) {
    problem <- if (!matches("export\\s*\\]\\]", marker)) {
      "must be // [[gpuvec::export]], with no options"
    } else if (is.null(export$name)) {
      "must stand before a function"
    } else if (any(c("__global__", "template") %in% export$head)) {
      "must stand before a host function that is no template. For a kernel, see ?gpu_kernel"
    }
    if (!is.null(problem)) {
      message <- sprintf("The marker on line %d of %s %s.", export$line, unit$label, problem)
      abort("bad_argument", message, call)
    }
    export
  })
}

# A list of R's default for a literal, and otherwise of the empty argument.
default_for <- function(parameter) {
  text <- paste(parameter$default, collapse = "")
  words <- list(true = TRUE, false = FALSE, nullptr = NULL)
  if (text %in% names(words)) {
    words[text]
  } else if (matches("^[-+]?(?!0\\d)(\\d+[.]?\\d*|[.]\\d+)([eE][-+]?\\d+)?[fFuUlL]*$", text)) {
    list(as.double(sub("[fFuUlL]+$", "", text)))
  } else if (matches('^"[^"\\\\]*"$', text)) {
    list(gsub('"', "", text, fixed = TRUE))
  } else {
    required_arguments("x")
  }
}

export_function <- function(export, module) {
  names <- argument_names(export$parameters)
  arguments <- stats::setNames(Reduce(c, lapply(export$parameters, default_for), list()), names)
  work <- call(".Call", call(".source_entry", quote(.module), export$name), list_of(names))
  user_function(
    arguments, list(), work, work, list(.module = module), "gpuvec_export",
    describe_signature(export$name, export$parameters)
  )
}

# Saved functions call this by name, so it must stay as it is.
.source_entry <- function(module, name) { # nolint: object_name_linter. See user_function().
  entry <- module$entries[[name]]
  # Saving empties it.
  if (cpp_is_null_pointer(entry)) {
    call <- sys.call(sys.parent())
    if (!identical(module$recipe$format, 1L)) {
      abort("unsupported", "This function was saved by a later version of gpuvec.", call)
    }
    module$entries <- load_module(module$recipe, FALSE, call)
    entry <- module$entries[[name]]
  }
  entry
}
