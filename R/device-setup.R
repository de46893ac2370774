#' Get the GPU working on a machine that has only NVIDIA's driver
#'
#' gpuvec needs the CUDA toolkit to build its GPU back end. `gpu_setup()` fetches one that suits the
#' driver and the card, and installs gpuvec again with it. Restart R afterwards. It needs Linux, and
#' no root.
#'
#' It first says what it will fetch and how large that is, and asks if R is interactive. The toolkit
#' comes from conda-forge if `micromamba`, `mamba` or `conda` is on the `PATH`, and otherwise from
#' NVIDIA's wheels through `pip`. It goes into `tools::R_user_dir("gpuvec")`, where later installs
#' find it. Nothing is fetched if a suitable toolkit is here already.
#'
#' If any step fails or is interrupted, the installed gpuvec stays as it was.
#' `vignette("installing", "gpuvec")` says which routes have been tested.
#'
#' @return The toolkit's folder, invisibly; or `NULL` if the GPU works already, or you decline.
#' @seealso [gpu_check()]
#' @export
#' @examples
#' \dontrun{
#' gpu_setup()
#' }
gpu_setup <- function() {
  .ctx <- sys.call()
  if (Sys.info()[["sysname"]] != "Linux") {
    abort("unsupported", "The GPU back end needs Linux. On Windows, run R within WSL2.", .ctx)
  }
  on_gpu <- gpu_available()
  if (on_gpu && !"not found" %in% gpu_info()$versions) {
    note("the GPU works already, so there is nothing to set up.")
    return(invisible())
  }
  # With the GPU in use, the toolkit that is here is the one that lacks libraries.
  toolkit <- if (!on_gpu && has_nvidia_gpu()) suitable_toolkit()
  plan <- if (is.null(toolkit)) {
    paste("fetch", ask_fetcher("describe", .ctx), "It will then install gpuvec again")
  } else {
    sprintf("install gpuvec again, with the toolkit in %s", toolkit)
  }
  note(sprintf("gpu_setup() will %s, which takes a few minutes.", plan))
  if (interactive() && !isTRUE(utils::askYesNo("Go on?"))) {
    return(invisible())
  }
  if (is.null(toolkit)) toolkit <- ask_fetcher("fetch", .ctx)
  reinstall_with(toolkit, .ctx)
  invisible(toolkit)
}

has_nvidia_gpu <- function() {
  query <- c("--query-gpu=compute_cap", "--format=csv,noheader")
  nzchar(Sys.which("nvidia-smi")) && any(grepl("^[0-9]+[.][0-9]$", output_of("nvidia-smi", query)))
}

# The lines of a program's output. A status other than 0 is their attribute.
output_of <- function(program, arguments, stderr = FALSE, ...) {
  suppressWarnings(system2(program, shQuote(arguments), stdout = TRUE, stderr = stderr, ...))
}

# The bridge calls this, for what to add to the reason for having no GPU.
setup_remedy <- function() {
  if (has_nvidia_gpu()) ", though this machine has a GPU; run gpuvec::gpu_setup() to use it" else ""
}

run_fetcher <- function(arguments, ...) {
  script <- system.file("tools", "fetch-cuda.sh", package = "gpuvec")
  folder <- dirname(dirname(tools::R_user_dir("gpuvec")))
  output_of("sh", c(script, arguments), env = paste0("R_USER_DATA_DIR=", shQuote(folder)), ...)
}

suitable_toolkit <- function() {
  compiler <- utils::tail(output_of(file.path(R.home("bin"), "R"), c("CMD", "config", "CXX17")), 1)
  found <- run_fetcher(c("find", compiler))
  if (length(found) == 1) found
}

# A fetch shows its progress, and so its errors, as it goes.
ask_fetcher <- function(action, .ctx) {
  lines <- run_fetcher(action, stderr = if (action == "fetch") "" else TRUE)
  if (!is.null(attr(lines, "status")) || length(lines) != 1) {
    cause <- if (action == "fetch") "The toolkit was not fetched; gpuvec is unchanged." else lines
    abort("setup_error", paste(cause, collapse = "\n"), .ctx)
  }
  lines
}

# The new package is built beside the old, and takes its place only when it is whole.
reinstall_with <- function(toolkit, .ctx) {
  installed <- find.package("gpuvec")
  sources <- file.path(installed, "tools", "sources.tar.gz")
  staging <- tempfile(".gpuvec-setup", dirname(installed))
  if (!dir.create(staging, showWarnings = FALSE)) {
    command <- sprintf("CUDA_HOME=%s R CMD INSTALL %s", shQuote(toolkit), shQuote(sources))
    note(sprintf("cannot write to %s. To finish, run:\n  %s", dirname(installed), command))
    return()
  }
  on.exit(unlink(staging, recursive = TRUE))
  note("building gpuvec.")
  build_into(staging, sources, toolkit, .ctx)
  # R would otherwise read the rest of the running package from the new one's files.
  eapply(the$namespace, force, all.names = TRUE)
  suspendInterrupts(swap_folders(installed, staging, .ctx))
  note("gpuvec is installed for the GPU. Restart R, and run gpuvec::gpu_check().")
}

build_into <- function(library, sources, toolkit, .ctx) {
  variables <- c(
    CUDA_HOME = toolkit, GPUVEC_CUDA = "yes", R_LIBS = paste(.libPaths(), collapse = ":"),
    MAKEFLAGS = Sys.getenv("MAKEFLAGS", paste0("-j", output_of("nproc", character())))
  )
  log <- output_of(
    file.path(R.home("bin"), "R"), c("CMD", "INSTALL", "-l", library, sources),
    stderr = TRUE, env = paste0(names(variables), "=", shQuote(variables))
  )
  if (!is.null(attr(log, "status"))) {
    message <- c("The build failed; gpuvec is unchanged. It ended with:", utils::tail(log, 15))
    abort("setup_error", paste(message, collapse = "\n"), .ctx, list(log = log))
  }
  writeLines(grep("^gpuvec: ", log, value = TRUE), stderr())
}

swap_folders <- function(installed, staging, .ctx) {
  old <- file.path(staging, "old")
  if (!file.rename(installed, old) || !file.rename(file.path(staging, "gpuvec"), installed)) {
    if (dir.exists(old)) file.rename(old, installed)
    abort("setup_error", sprintf("Cannot replace %s; gpuvec is unchanged.", installed), .ctx)
  }
}
