#' The C and C++ API
#'
#' Code from [gpu_source()], and a package with `LinkingTo: gpuvec` that imports from gpuvec, can
#' work on resident arrays with no copy. `gpuvec.h` is the C API, and documents each function.
#' `gpuvec.hpp` is a typed view of it for C++17. `gpuvec_device.h` is for kernels; see
#' [gpu_kernel()].
#'
#' # Rules
#'
#' - An input is a read-only pointer to the device, borrowed for the call. An output comes from
#'   gpuvec's pool, and belongs to R. Arrays lie column by column.
#' - Work goes on gpuvec's stream. CUDA's default stream keeps order with it, so a plain
#'   `kernel<<<blocks, threads>>>` is safe too. A call waits for the device when it ends.
#' - No exception or R jump leaves the API. An error or interrupt is held until your code has
#'   returned. For your part, call nothing that jumps, such as `Rf_error()`, within a call.
#' - Use only R's thread.
#' - A client keeps working with later versions of gpuvec, with no rebuild. One that was built for a
#'   later API than the installed one raises `gpuvec_unsupported`.
#'
#' # C++
#'
#' All of these are in the namespace `gpuvec`.
#'
#' | Name | What it is |
#' |---|---|
#' | `run(name, body)` | runs `body` as one call, and returns its result as a `SEXP` |
#' | `Array<const T>(x, "x")`, `Array<T>(x, "x")` | `x` borrowed, or a copy to write to |
#' | `data()`, `size()`, `dim()`, `nrow()`, `ncol()`, `begin()`, `end()` | an array's members |
#' | `make_vector<T>(n)`, `make_array<T>(dim)`, `make_like<T>(x)` | a new array, not initialised |
#' | `Value(x, "x").as<T>()`, `make_list()` | other arguments and results; see [gpu_source()] |
#' | `Buffer<T>(n)` | memory from the pool that may outlive the call |
#' | `Scratch` | an allocator for Thrust, from the pool |
#' | `stream()`, `cublas()`, `cusolver()`, `cusparse()` | the stream, and handles set to it |
#' | `check(status)` | throws unless a status of CUDA or of a library is success |
#' | `check_interrupt()` | throws if the user has interrupted |
#' | `make_random()` | a `Random` for a kernel, keyed from R's generator |
#'
#' [gpu_source()] writes `run()` for you. With `GPUVEC_GPU_OR_CPU` as its third argument, the body
#' also runs on the CPU back end, where `on_gpu()` is false and the pointers are the host's.
#'
#' The handles are shared among clients, but not with gpuvec's own work. They need a client built
#' with the same major version of CUDA.
#'
#' @name gpuvec-api
#' @seealso [gpu_package_skeleton()]
#' @examples
#' list.files(system.file("include", package = "gpuvec"), "^gpuvec.*[.]h")
NULL
