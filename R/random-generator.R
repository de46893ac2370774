#' cuRAND's generators
#'
#' A generator with its own state, for the `generator` argument of draws such as [gpu_rnorm()].
#' Use one to reproduce a stream from another CUDA program. Otherwise R's seed is the better choice,
#' because its draws fuse and take no memory.
#'
#' Like a connection, a generator is not copied by assignment: every use moves it on, except one
#' that fails. The garbage collector frees it. With the toolkit but no GPU, cuRAND's host generators
#' take over; `"mt19937"` then takes some seconds to start.
#'
#' These raise `gpuvec_unsupported`: a build without cuRAND; `"philox"` before CUDA 12.4, where it
#' can repeat numbers; and `"mt19937"` with CUDA 12.0 and no GPU.
#'
#' # The numbers
#'
#' [gpu_runif()] and [gpu_rnorm()] give the sequences of `curandGenerateUniformDouble()` and
#' `curandGenerateNormalDouble()` in cuRAND's legacy ordering, or in single precision those of
#' `curandGenerateUniform()` and `curandGenerateNormal()`. They are computed at once, and stored.
#' [gpu_rlnorm()] transforms those normals.
#'
#' - cuRAND's uniforms can be 1, which becomes the greatest number below 1.
#' - cuRAND makes normals in pairs. After an odd count, the last one starts the next request, if
#'   that is for normals of the same precision. Otherwise it is dropped.
#' - Uniforms are the same on the GPU and the host. Normals differ by rounding, which for `"mtgp32"`
#'   reaches the eighth digit.
#'
#' Every other distribution, and [gpu_sample()], takes two uniforms as its key, and then draws as
#' described in [gpuvec-random].
#'
#' # Saving
#'
#' A generator that is saved, or sent to a worker, resumes where it was, on either back end. cuRAND
#' cannot export its state, so the generator records its requests, and repeats them at its first use
#' after loading. That takes as long as they took. The record grows by 24 bytes whenever a request
#' differs from the one before.
#'
#' @param kind `"xorwow"`, `"mrg32k3a"`, `"mtgp32"`, `"mt19937"` or `"philox"`.
#' @param seed A whole number from 0 to 2^53.
#' @param offset The same, for `curandSetGeneratorOffset()`. It counts the generator's raw outputs,
#'   of which a double may take two. `"mtgp32"` and `"mt19937"` allow only 0.
#' @return An object of class `gpu_generator`.
#' @export
#' @examples
#' tryCatch(
#'   {
#'     generator <- gpu_generator("xorwow", seed = 1234)
#'     print(gpu_rnorm(3, generator = generator))
#'     generator
#'   },
#'   gpuvec_unsupported = conditionMessage
#' )
gpu_generator <- function(kind, seed, offset = 0) {
  call <- sys.call()
  if (missing(kind)) abort_missing("kind", call)
  if (missing(seed)) abort_missing("seed", call)
  can_jump <- c(xorwow = TRUE, mrg32k3a = TRUE, mtgp32 = FALSE, mt19937 = FALSE, philox = TRUE)
  if (!is.character(kind) || length(kind) != 1 || !kind %in% names(can_jump)) {
    abort_argument("kind", kind, paste("one of", toString(dQuote(names(can_jump), FALSE))), call)
  }
  seed <- check_whole(seed, "seed", call, "from 0 to 2^53", 0, 2^53)
  offset <- check_whole(offset, "offset", call, "from 0 to 2^53", 0, 2^53)
  if (offset > 0 && !can_jump[[kind]]) {
    abort_argument("offset", offset, sprintf('0 for "%s"', kind), call)
  }
  structure(list(cpp_generator(kind, seed, offset, call)), class = "gpu_generator")
}

#' @export
print.gpu_generator <- function(x, ...) {
  state <- cpp_describe_generator(x, sys.call())
  cat(sprintf(
    "<gpu_generator: %s, seed %.0f, offset %.0f, %s drawn>\n",
    state$kind, state$seed, state$offset, format_count(state$drawn)
  ))
  invisible(x)
}
