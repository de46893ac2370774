#' Call your own CUDA kernel
#'
#' Compiles a `__global__` function with NVRTC, and returns an R function that launches it on
#' resident arrays. The kernel is cached on disk, and survives `saveRDS()` and a trip to a worker.
#'
#' # Arguments of the kernel
#'
#' The function takes the kernel's parameters, by name or position.
#'
#' | C type | R value |
#' |---|---|
#' | `const T*` | an array, which is read where it lies. A plain vector is uploaded |
#' | `T*` | an array. The kernel writes to a copy, made on the device, which is returned |
#' | `double`, `float`, `double2`, `float2` | one number |
#' | any integer type, such as `int` or `size_t` | one whole number that fits; not `NA` |
#' | `bool` | `TRUE` or `FALSE` |
#' | `gpuvec::Random` | none: each call takes a fresh key from R's generator |
#'
#' `T` is `double`, `int` (for integers and logicals), `double2` (complex), or in single precision
#' `float` or `float2`. Arrays are never converted: another type is an error. For an output that
#' needs no input, pass `gpu_fill(0, n)`.
#'
#' # The launch
#'
#' These come after the kernel's parameters, by name.
#'
#' - `.n`: the threads wanted; by default the length of the longest array. **It is rounded up to
#'   whole blocks, so the kernel must test its index.**
#' - `.grid`: in place of `.n`, the blocks along one to three axes.
#' - `.block`: the threads of a block along one to three axes; by default 256.
#' - `.shared`: bytes of dynamic shared memory, up to all that the GPU has for a block.
#'
#' A kernel's first launch is waited for, and later ones run while R goes on. So an illegal address
#' may be reported by a later call. That error names the kernel, and R must then be restarted.
#'
#' # Headers
#'
#' `#include <gpuvec_device.h>` gives, in the namespace `gpuvec`:
#'
#' - `is_na(x)`, `is_nan(x)`, `is_finite(x)`, `is_infinite(x)`, `na<double>()` and `na<int>()`.
#' - `Random`, with `uniform(i)`, `normal(i)`, `exponential(i, rate)`, `gamma(i, shape, rate)`,
#'   `beta(i, shape1, shape2)`, `poisson(i, mean)`, `binomial(i, size, prob)` and `bits(i)`. Under
#'   one seed, `normal(i)` is `gpu_rnorm(n)[i + 1]`, and so for the others. A draw depends only on
#'   the key and the position `i`, so give each its own position, or take it from `stream(k)`, which
#'   is independent for each `k`.
#'
#' The toolkit's device headers, such as `cooperative_groups.h`, can be included, and so can
#' `math.h`, `stdint.h` and `stdio.h`. The C++ library cannot; use [gpu_source()] for that. A
#' header of your own is sought in the working directory, and keeps the kernel out of the cache.
#'
#' As in R, `a * b + c` rounds twice; write `fma(a, b, c)` to fuse it.
#'
#' @param code CUDA C++, as one string or as lines, of at most 4 MB.
#' @param name The kernel's name, with any namespace or template arguments, as in `"axpy<float>"`.
#'   It is not needed if `code` has only one.
#' @return A function. It returns a named list of the arrays behind the kernel's non-const pointers,
#'   with their names and dimensions, and leaves its arguments unchanged. With the toolkit but no
#'   GPU the code is still compiled, and a call raises `gpuvec_unsupported`.
#' @seealso `vignette("cuda", "gpuvec")`
#' @export
#' @examples
#' code <- "
#' __global__ void axpy(double* y, const double* x, double scale, int n) {
#'   const int i = blockIdx.x * blockDim.x + threadIdx.x;
#'   if (i < n) y[i] += x[i] * scale;
#' }"
#' if (gpu_available()) {
#'   axpy <- gpu_kernel(code)
#'   axpy(y = gpu_fill(0.2, 5), x = gpu_fill(0.1, 5), scale = 1.5, n = 5)$y
#' }
gpu_kernel <- function(code, name = NULL) {
  call <- sys.call()
  if (missing(code)) abort_missing("code", call)
  code <- check_source(code, "code", call)
  kernels <- find_functions(tokenize(code), function(text) text == "__global__")
  kernels <- Filter(function(kernel) !is.null(kernel$name) && kernel$is_defined, kernels)
  name <- choose_kernel(name, kernels, code, call)

  built <- cpp_new_kernel(code, name, call)
  note_warnings(name, built$warnings)
  parameters <- parameters_of(name, kernels, length(built$passed))
  for (parameter in parameters[is.na(built$passed)]) {
    message <- "R cannot pass `%s` to the kernel `%s`. See ?gpu_kernel for the types that it can."
    abort("bad_argument", sprintf(message, parameter$text, name), call, list(argument = "code"))
  }
  names <- argument_names(parameters)[built$passed]
  cpp_name_kernel_arguments(built$pointer, names)

  # They have no defaults, each of which would cost every call a promise.
  settings <- required_arguments(c(".n", ".grid", ".block", ".shared"))
  given <- lapply(lapply(names(settings), as.name), function(x) bquote(if (!missing(.(x))) .(x)))
  launch <- function(settings) {
    call(".Call", quote(`_gpuvec_cpp_launch`), quote(.kernel), list_of(names), settings)
  }
  user_function(
    required_arguments(names), settings, launch(as.call(c(quote(list), given))), launch(NULL),
    list(.kernel = built$pointer), "gpuvec_kernel", describe_signature(name, parameters)
  )
}

without_template <- function(name) {
  sub("^::", "", gsub("\\s|<.*", "", name))
}

choose_kernel <- function(name, kernels, code, call) {
  paths <- unique(vapply(kernels, `[[`, "", "path"))
  if (is.null(name) && length(paths) == 1) {
    return(paths)
  }
  if (is.null(name) && length(paths) == 0) {
    message <- "`code` defines no __global__ function. If a macro defines one, give its `name`."
    abort("bad_argument", message, call, list(argument = "code"))
  }
  requirement <- if (length(paths) > 0) one_of(paths) else "the name of a __global__ function"
  name <- as_valid_text(enc2utf8(check_string(name, "name", call, requirement)))
  if (without_template(name) %in% paths) {
    return(name)
  }
  # A macro or a header may define it, and then only the compiler can tell.
  may_be_hidden <- any(length(paths) == 0, matches("#\\s*define", code), includes_own_file(code))
  if (!all(may_be_hidden, matches("^[\\w:]+(<[^\n;]*>)?$", name))) {
    abort_argument("name", name, requirement, call)
  }
  name
}

# The compiler has counted them. Where macros hide them, or `#if` offers a choice of names, they are
# taken by position.
parameters_of <- function(name, kernels, count) {
  fits <- function(kernel) {
    kernel$path == without_template(name) && length(kernel$parameters) == count
  }
  choices <- lapply(Filter(fits, kernels), `[[`, "parameters")
  if (are_all_same(lapply(choices, argument_names))) {
    return(choices[[1]])
  }
  lapply(sprintf("arg%d", seq_len(count)), function(name) list(text = name, name = name))
}

# The bridge calls this for each kernel that it builds.
kernel_settings <- function(code) {
  own <- include_folder()
  folders <- c(own, file.path(own, "gpuvec", "nvrtc"), toolkit(NULL)$include_folders)
  list(
    options = c(paste0("--include-path=", folders), "--pre-include=signature.h"),
    build = format(this_build, digits = 17),
    # The cache would not see a change to a header of the user's.
    cached = !includes_own_file(code)
  )
}

includes_own_file <- function(code) {
  matches('#\\s*include\\s*+(?!<\\w|"gpuvec_device[.]h")', code)
}
