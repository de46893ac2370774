axpy_code <- "
__global__ void axpy(double* y, const double* x, double scale, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += x[i] * scale;
}"

cuda_example <- function(name) {
  system.file("examples", "cuda", name, package = "gpuvec", mustWork = TRUE)
}

run_r <- function(..., env = character()) {
  variables <- child_variables(env) # nolint: object_usage_linter. Another helper file has it.
  output <- withr::with_envvar(variables, suppressWarnings(
    system2(file.path(R.home("bin"), "R"), shQuote(c(...)), stdout = TRUE, stderr = TRUE)
  ))
  if (!is.null(attr(output, "status"))) stop(paste(output, collapse = "\n"))
  output
}

# Builds a client from fixtures/, with warnings as errors. Returns the shared object's path.
build_client <- function(file) {
  folder <- tempfile()
  dir.create(folder)
  file.copy(testthat::test_path("fixtures", file), folder)
  withr::local_dir(folder)
  writeLines(con = "Makevars", c(
    sprintf("PKG_CPPFLAGS = -I'%s' -isystem '%s'", include_folder(), R.home("include")),
    "PKG_CPPFLAGS += -Wall -Wextra -Werror",
    "PKG_CFLAGS = -std=c99 -pedantic", "PKG_LIBS = -ldl",
    if (endsWith(file, ".cpp")) "CXX_STD = CXX17"
  ))
  library <- paste0(basename(folder), ".so")
  run_r("CMD", "SHLIB", "-o", library, file)
  file.path(folder, library)
}
