on_gpu <- function() {
  cpp_backend(NULL) == "cuda"
}

skip_without_gpu <- function() {
  testthat::skip_if_not(on_gpu(), "needs a GPU")
}

skip_without_gigabytes <- function(count) {
  skip_without_gpu()
  testthat::skip_if(gpu_gc()$free < count * 1e9, sprintf("needs %g GB on the GPU", count))
  withr::defer(gpu_gc(), parent.frame())
}

# tools/sanitize-gpu sets the variable.
skip_under_sanitizer <- function(reason) {
  is_sanitized <- nzchar(Sys.getenv("GPUVEC_TEST_SANITIZER"))
  testthat::skip_if(is_sanitized, paste("compute-sanitizer:", reason))
}

skip_without_toolkit <- function() {
  tryCatch(
    cpp_compile(gpu_seq(2), "", 80),
    gpuvec_unsupported = function(condition) testthat::skip("needs NVRTC")
  )
}

skip_without_curand <- function() {
  tryCatch(
    gpu_sobol(0, 1),
    gpuvec_unsupported = function(condition) testthat::skip("needs cuRAND")
  )
}

with_compiling <- function(policy, code) {
  before <- cpp_set_compile_policy(policy)
  on.exit(cpp_set_compile_policy(before))
  code
}

# Runs `code` through the interpreter and, on a GPU, through compiled kernels.
in_each_mode <- function(code) {
  code <- substitute(code)
  frame <- parent.frame()
  for (policy in c("never", if (on_gpu()) "always")) with_compiling(policy, eval(code, frame))
}

# Another R needs these to find the packages. tools/sanitize-gpu follows a file's children only if
# it names this helper or one that calls it, so a new one belongs in the pattern there.
child_variables <- function(env = character()) {
  replace(c(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = ""), names(env), env)
}

# Runs `code` in a new R process. Returns its value, its output and its exit status.
in_new_r <- function(code, env = character(), attach = TRUE) {
  script <- withr::local_tempfile(fileext = ".R")
  saved <- withr::local_tempfile()
  writeLines(c(
    if (attach) "suppressPackageStartupMessages(library(gpuvec))",
    deparse(call("saveRDS", do.call(bquote, list(substitute(code), parent.frame())), saved))
  ), script)
  output <- withr::with_envvar(child_variables(env), suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(script)),
    stdout = TRUE, stderr = TRUE, timeout = 300
  )))
  status <- if (is.null(attr(output, "status"))) 0L else attr(output, "status")
  if (status != 0) stop("R exited with ", status, ":\n", paste(output, collapse = "\n"))
  list(value = readRDS(saved), output = as.vector(output), status = status)
}

# Installs a package of these lines of code into a temporary library, and returns that.
local_package <- function(name, imports, exports, code, frame = parent.frame()) {
  library <- withr::local_tempdir(.local_envir = frame)
  source <- file.path(library, "sources", name)
  dir.create(file.path(source, "R"), recursive = TRUE)
  fields <- c(paste("Package:", name), "Version: 1.0", paste("Imports:", imports))
  writeLines(fields, file.path(source, "DESCRIPTION"))
  writeLines(c(sprintf("export(%s)", exports), "import(stats)"), file.path(source, "NAMESPACE"))
  writeLines(code, file.path(source, "R", "code.R"))
  # nolint start: object_usage_linter. in_new_r() gives .() its meaning.
  in_new_r(utils::install.packages(.(source), .(library), NULL, type = "source", quiet = TRUE))
  # nolint end
  library
}

# Real worker processes, which are stopped when the test ends.
local_cluster <- function(size, env = character(), frame = parent.frame()) {
  # The usual port is taken from the clock, and test files may run side by side.
  port <- 11000 + (Sys.getpid() + 1009 * sample.int(9, 1)) %% 9000
  cluster <- withr::with_envvar(child_variables(env), parallel::makeCluster(size, port = port))
  stop_node <- function(k) {
    try(parallel::stopCluster(cluster[k]), silent = TRUE)
    try(close(cluster[[k]]$con), silent = TRUE) # That of a dead worker is still open.
  }
  withr::defer(lapply(seq_len(size), stop_node), frame)
  cluster
}

# Otherwise it would take the test's variables along.
for_workers <- function(f) {
  `environment<-`(f, globalenv())
}

# Leaves the device with what a 4 GB card has, until the test ends.
local_small_card <- function(frame = parent.frame()) {
  skip_without_gigabytes(5)
  skip_under_sanitizer("it needs room of its own")
  neighbour <- local_cluster(1, c(GPUVEC_MEMORY_LIMIT = "100%"), frame)
  in_neighbour <- function(f) parallel::clusterCall(neighbour, for_workers(f))
  in_neighbour(function() {
    spare <- gpuvec::gpu_memory()$free - 4e9
    assign("held", gpuvec::gpu_eval(gpuvec::gpu_fill(0, max(spare %/% 8, 0))), globalenv())
    NULL
  })
  withr::defer(envir = frame, in_neighbour(function() {
    rm("held", envir = globalenv())
    gpuvec::gpu_gc()
  }))
}

skip_without_nvcc <- function() {
  skip_without_toolkit()
  testthat::skip_if_not(file.exists(cpp_toolkit(NULL)$nvcc), "needs nvcc")
}

# With no GPU, checks that `expr` says so, and ends the test.
needs_gpu_for <- function(expr) {
  if (!on_gpu()) testthat::expect_error(expr, "needs a GPU", class = "gpuvec_unsupported")
  skip_without_gpu()
}

# The output and the exit status of a script of these bytes, under Rscript and under gpu_script().
both_outputs <- function(bytes, args = character(), env = character()) {
  script <- withr::local_tempfile(fileext = ".R")
  writeBin(if (is.raw(bytes)) bytes else charToRaw(paste0(bytes, "\n", collapse = "")), script)
  rscript <- function(...) {
    withr::with_envvar(child_variables(env), suppressWarnings(system2(
      file.path(R.home("bin"), "Rscript"), shQuote(c("--vanilla", ...)),
      stdout = TRUE, stderr = TRUE, timeout = 300
    )))
  }
  call <- deparse1(bquote(gpuvec::gpu_script(.(script), .(args))))
  found <- rscript("-e", "options(gpuvec.min_length = 100)", "-e", call)
  is_note <- startsWith(found, "gpuvec: ")
  list(
    expected = rscript(script, args), notes = found[is_note],
    found = structure(found[!is_note], status = attr(found, "status"))
  )
}

expect_like_rscript <- function(bytes, ..., status = NULL) {
  outputs <- both_outputs(bytes, ...)
  testthat::expect_identical(outputs$found, outputs$expected)
  testthat::expect_identical(attr(outputs$found, "status"), status)
  invisible(outputs)
}
