#' Start a package with CUDA code of its own
#'
#' Writes a small package that works on gpuvec's arrays through [gpuvec.hpp][gpuvec-api]. It has a
#' kernel and a `__device__` function in separate files, an Rcpp wrapper, a help page and a test,
#' and passes `R CMD check`.
#'
#' Its `configure` finds the toolkit with gpuvec's own script, so `CUDA_HOME`, `CUDA_ARCH`,
#' `CUDA_HOST_COMPILER` and `GPUVEC_CUDA` mean what they do for gpuvec. It builds every `.cu` file
#' in `src/cuda`. With no toolkit the package still installs, and its function raises
#' `gpuvec_unsupported`.
#'
#' @param path The package's folder, which is made if need be. No file in it is ever overwritten:
#'   if one would be, nothing is written.
#' @param name The package's name.
#' @return `path`, invisibly.
#' @seealso `vignette("cuda", "gpuvec")`
#' @export
#' @examples
#' path <- gpu_package_skeleton(file.path(tempfile(), "mykernels"))
#' list.files(path, recursive = TRUE)
gpu_package_skeleton <- function(path, name = basename(path)) {
  call <- sys.call()
  if (missing(path)) abort_missing("path", call)
  path <- path.expand(check_string(path, "path", call, "the path of a folder"))
  requirement <- "a package's name: letters, digits and dots, from a letter to a letter or digit"
  name <- check_string(name, "name", call, requirement)
  if (!matches("^[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]\\z", name) || name %in% c("gpuvec", "Rcpp")) {
    abort_argument("name", name, requirement, call)
  }

  draft <- tempfile()
  on.exit(unlink(draft, recursive = TRUE))
  draft_skeleton(draft, name)
  files <- list.files(draft, recursive = TRUE, all.files = TRUE)
  targets <- file.path(path, files)
  # A link that leads nowhere would be written through.
  for (taken in targets[file.exists(targets) | !Sys.readlink(targets) %in% c("", NA)]) {
    message <- sprintf("%s exists already, so nothing was written.", taken)
    abort("bad_argument", message, call, list(argument = "path"))
  }
  for (folder in unique(dirname(targets))) {
    dir.create(folder, showWarnings = FALSE, recursive = TRUE)
    if (!dir.exists(folder) || file.access(folder, 2) != 0) {
      abort_argument("path", folder, "a folder that can be written", call)
    }
  }
  if (!all(file.copy(file.path(draft, files), targets))) {
    abort_argument("path", path, "a folder with room for the files", call)
  }
  invisible(path)
}

# The templates' names end in .in, so that no tool takes them for parts of gpuvec.
draft_skeleton <- function(folder, name) {
  templates <- system.file("skeleton", package = "gpuvec", mustWork = TRUE)
  for (template in list.files(templates, recursive = TRUE)) {
    target <- file.path(folder, sub("^dot-", ".", sub("[.]in$", "", template)))
    dir.create(dirname(target), showWarnings = FALSE, recursive = TRUE)
    lines <- gsub("@PACKAGE@", name, readLines(file.path(templates, template)), fixed = TRUE)
    writeLines(gsub("@YEAR@", format(Sys.Date(), "%Y"), lines, fixed = TRUE), target)
  }
  Sys.chmod(file.path(folder, c("configure", "cleanup")), "0755")
  Rcpp::compileAttributes(folder)
}
