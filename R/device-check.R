#' Test the installation
#'
#' Tries the driver, transfers, a precompiled kernel, a kernel compiled by NVRTC and each of CUDA's
#' libraries, and compares their results with base R's. It prints a line for each, and what to do
#' about a failure, and says if the card is slow at doubles, as desktop cards are.
#' It takes a few seconds, and leaves R's random numbers alone.
#'
#' @return `TRUE` if the GPU passed every test, and otherwise `FALSE`, invisibly. With no GPU the
#'   result is `FALSE`, and the lines show whether the CPU back end works.
#' @seealso [gpu_info()]
#' @export
#' @examples
#' gpu_check()
gpu_check <- function() {
  reinstall <- "Restart R. If it fails again, reinstall gpuvec and read what configure prints."
  passed <- c(
    run_check("driver", check_driver, paste(
      "Check that nvidia-smi lists a GPU. If so, gpu_setup() installs a toolkit that suits it.",
      "See vignette(\"installing\", \"gpuvec\")."
    )),
    run_check("transfers", check_transfers, reinstall),
    run_check("precompiled kernel", function() check_kernel("never"), reinstall),
    if (gpu_available()) {
      run_check("NVRTC", check_nvrtc, paste(
        "Install the toolkit's NVRTC library, or add its folder to LD_LIBRARY_PATH.",
        "Until then results are right, but long work is slower."
      ))
    },
    if (gpu_available()) vapply(names(library_checks), check_library, NA)
  )
  if (gpu_available()) writeLines(remark_on_doubles(gpu_info()$double_slowdown))
  invisible(all(passed))
}

remark_on_doubles <- function(slowdown) {
  if (slowdown < 8) {
    return(character())
  }
  strwrap(exdent = 8, initial = "note    ", sprintf(paste(
    "This card's arithmetic is %d times as slow in double precision as in single. Sums, sorts and",
    "subscripts hardly suffer, but matrix products and maths functions do. Where 7 digits are",
    "enough, use as_gpu(x, \"single\")."
  ), slowdown))
}

# `test` returns what it found, or stops.
run_check <- function(name, test, advice) {
  outcome <- tryCatch(test(), error = identity)
  passed <- !inherits(outcome, "error")
  found <- if (passed) outcome else conditionMessage(outcome)
  cat(sprintf("%-7s %s: %s\n", if (passed) "ok" else "FAILED", name, found))
  if (!passed) writeLines(strwrap(advice, indent = 8, exdent = 8))
  passed
}

check_driver <- function() {
  info <- gpu_info()
  if (info$backend != "cuda") stop("the back end is the CPU, because ", info$reason)
  sprintf("CUDA %s on %s", info$versions[["driver"]], info$device)
}

agreement <- function(agrees) {
  if (!agrees) stop("the result differs from base R's")
  paste("agrees with base R, on", cpp_backend(NULL))
}

check_transfers <- function() {
  values <- c(NA, sqrt(seq_len(2e5)))
  agreement(identical(as_host(as_gpu(values)), values))
}

check_kernel <- function(policy) {
  before <- cpp_set_compile_policy(policy)
  on.exit(cpp_set_compile_policy(before))
  formula <- function(x) (x / 7 - 3) * x
  values <- as.double(seq_len(1e4))
  x <- as_gpu(values)
  agreement(identical(as_host(formula(x)), formula(values)) && sum(x) == sum(values))
}

# The cache could supply the kernel that is run, so one is compiled for certain as well.
check_nvrtc <- function() {
  info <- gpu_info()
  cpp_compile(gpu_seq(2) / 2, "", round(10 * as.double(info$compute_capability)))
  paste0("version ", info$versions[["nvrtc"]], "; ", check_kernel("always"))
}

# Each says whether a small piece of work came out right.
library_checks <- list(
  cuBLAS = function() is_near(as_gpu(check_matrix) %*% check_matrix, check_matrix %*% check_matrix),
  cuSOLVER = function() is_near(solve(as_gpu(check_matrix)), solve(check_matrix)),
  cuSPARSE = function() {
    # Only long rows go to the library.
    row <- matrix(1 / 1:1000, 1)
    parts <- lapply(list(0:1000, integer(1000), as.vector(row)), as_gpu)
    data <- cpp_new_sparse(dim(row), parts[[1]], parts[[2]], parts[[3]], NULL)
    is_near(new_sparse(data, dim(row), NULL) %*% 1:1000, row %*% 1:1000)
  },
  cuFFT = function() is_near(device_fft(as_gpu(1:6), .ctx = NULL), stats::fft(1:6)),
  cuRAND = function() is_near(gpu_sobol(3, 1, skip = 1), matrix(c(0.5, 0.75, 0.25)))
)

check_matrix <- matrix(c(4, 1, 2, 3), 2)

is_near <- function(found, expected) {
  isTRUE(all.equal(as_host(found), expected))
}

check_library <- function(name) {
  advice <- sprintf("Install the toolkit's %s, or add its folder to LD_LIBRARY_PATH.", name)
  run_check(name, function() agreement(library_checks[[name]]()), advice)
}
