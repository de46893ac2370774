#' The back end and its device
#'
#' gpuvec chooses its back end once for a process, at first use; `library(gpuvec)` does not start
#' CUDA. See [gpuvec-settings] to choose it yourself.
#'
#' @return `gpu_available()`: whether this process can use a GPU. It is never an error.
#'
#'   `gpu_info()`: a list.
#'
#'   - `backend`: `"cuda"` or `"cpu"`; `reason`: why, if it is the CPU.
#'   - `device`, `device_index`, `compute_capability`, and `total_memory` in bytes.
#'   - `double_slowdown`: how many times as fast the GPU's arithmetic is in single precision.
#'   - `other_gpus`: the host's other GPUs.
#'   - `versions`: of gpuvec, and of CUDA's driver, runtime and libraries.
#'   - `threads`, and the `cache` folder for compiled kernels.
#' @seealso [gpu_check()]
#' @export
#' @examples
#' gpu_available()
#' gpu_info()
gpu_info <- function() {
  info <- cpp_info(TRUE, sys.call())
  for (field in c("reason", "compute_capability", "cache")) {
    if (!nzchar(info[[field]])) info[[field]] <- NA_character_
  }
  info$versions <- c(gpuvec = unname(getNamespaceVersion("gpuvec")), info$versions)
  structure(info, class = "gpuvec_info")
}

#' @rdname gpu_info
#' @export
gpu_available <- function() {
  tryCatch(cpp_backend(NULL) == "cuda", error = function(condition) FALSE)
}

#' @export
print.gpuvec_info <- function(x, ...) {
  on_gpu <- x$backend == "cuda"
  print_fields(c(
    "back end" = if (on_gpu) "cuda" else paste0("cpu, because ", x$reason),
    device = if (on_gpu) {
      sprintf("%d: %s (compute capability %s)", x$device_index, x$device, x$compute_capability)
    },
    memory = format_bytes(x$total_memory),
    "other GPUs" = if (length(x$other_gpus) > 0) toString(x$other_gpus),
    threads = x$threads,
    cache = if (on_gpu) if (is.na(x$cache)) "off" else x$cache,
    versions = toString(paste(names(x$versions), x$versions))
  ))
  invisible(x)
}

print_fields <- function(fields) {
  writeLines(paste(format(paste0(names(fields), ":")), fields))
}

announce_cpu <- function(reason) {
  note(sprintf("using the CPU, because %s. Set GPUVEC_BACKEND=cpu to silence this.", reason))
}

#' Device memory
#'
#' R's garbage collector cannot see the device's memory, so gpuvec runs it as the memory in use
#' grows, and again before it reports that memory has run out; see `vignette("memory", "gpuvec")`.
#' On a GPU, released memory stays in a pool for the next array. `gpu_gc()` collects, and returns
#' the pool's spare memory to the driver.
#'
#' @param reset_peak Whether to start `peak` again from what is in use now.
#' @return A list of bytes, invisibly from `gpu_gc()`:
#'
#'   - `used`: held by arrays, including those that await collection.
#'   - `reserved`: held from the driver, in use or not.
#'   - `peak`: the most that `used` has been.
#'   - `limit`: the most that `used` may be; see [gpuvec-settings].
#'   - `free`: what the device has left for any program.
#' @export
#' @examples
#' x <- as_gpu(runif(1e6))
#' gpu_memory()$used
#' rm(x)
#' gpu_gc()$used
gpu_memory <- function(reset_peak = FALSE) {
  cpp_memory(check_flag(reset_peak, "reset_peak", sys.call()), sys.call())
}

#' @rdname gpu_memory
#' @export
gpu_gc <- function() {
  cpp_gc(sys.call())
  invisible(gpu_memory())
}

# The bridge calls this: R's C API has no minor collection.
collect_garbage <- function(full) {
  gc(verbose = FALSE, full = full)
}
