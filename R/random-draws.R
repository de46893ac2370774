#' Random numbers
#'
#' Draws from R's distributions, made inside the kernel that uses them. A simulation that ends in a
#' sum or mean can therefore be far larger than memory. Each function takes the arguments of its
#' namesake in stats.
#'
#' # Seeds
#'
#' Each call takes a 64-bit key from R's own generator, so [set.seed()] and parallel streams govern
#' it. The numbers differ from those of [runif()] or [rnorm()] under the same seed. Element `i`
#' depends on the key, `i` and its own parameters alone, through Philox4x32-10. So a draw is a
#' value: `x - x` is zero, and `x[77]` costs one draw.
#'
#' Uniform draws have the same bits on the GPU and on the CPU. Others can differ by rounding, and
#' very rarely by a rejection that the rounding decides.
#'
#' # Invalid parameters
#'
#' Parameters are valid where they are in stats. An invalid one gives `NaN`, or `NA` among integers,
#' in its own elements, and one [warning][gpuvec-differences]. The noncentral forms also warn
#' where stats gives `NaN` in silence.
#'
#' # The type of counts
#'
#' `gpu_rpois()`, `gpu_rbinom()`, `gpu_rgeom()` and `gpu_rnbinom(prob = )` give integers. R turns
#' to doubles once a count passes 2^31 - 1, but a lazy array must know its type beforehand. So
#' they give doubles if the parameters make such a count possible, to about one chance in 1e15.
#'
#' A parameter that is a `gpu_array` of several elements is not read for this. If it leads to such
#' a count, that element is `NA`, with a warning: ask for `precision = "double"`. As in stats,
#' `gpu_rnbinom(mu = )` always gives doubles.
#'
#' # Methods
#'
#' No sampler approximates its distribution, at any parameter.
#'
#' | Distribution | Method |
#' |---|---|
#' | uniform | 52 random bits, or 23 in single precision; never 0 or 1 |
#' | normal, log-normal | Box and Muller; the tails end at 8.5 standard deviations or later |
#' | exponential, Weibull, logistic, Cauchy, geometric | inversion |
#' | gamma, chi-squared, beta, t | Marsaglia and Tsang, with logarithms at shapes below 1 |
#' | Poisson, binomial | inversion below a mean of 30; from there, Hoermann's BTRS |
#' | negative binomial, noncentral chi-squared and beta | mixtures of the above |
#'
#' Nor is a uniform draw `min` or `max`, unless no number lies between them. In single precision the
#' uniform, normal and log-normal are computed in single; the rest are doubles, rounded.
#'
#' # Quality
#'
#' Of dieharder 3.31.1's 114 results on the top 32 bits of the uniform draws, 110 pass, 4 are weak
#' and none fails. A good generator gives a few weak results by chance. This code runs the tests.
#' It writes -2^31 as `NA`, which has the same bits.
#'
#' ```r
#' set.seed(1)
#' battery <- pipe("dieharder -g 200 -a", "wb")
#' repeat writeBin(as_host(as.integer(floor(gpu_runif(2^22) * 2^32) - 2^31)), battery)
#' ```
#'
#' The package's tests compare every distribution with R's own distribution function, over a grid
#' of parameters and out to tail probabilities of 1e-7. On a GPU each case has 1e8 draws.
#'
#' @param n The number of draws, up to 2^52; or a vector, whose length is taken.
#' @param min,max,mean,sd,meanlog,sdlog,location,scale,rate,shape,shape1,shape2 As in stats: see
#'   [Distributions]. All parameters are recycled, and may be [gpu_array]s.
#' @param df,ncp,lambda,size,prob,mu Further parameters, as in stats.
#' @param ... Must be empty.
#' @param precision `"double"` or `"single"`. `NULL` means double, or integers for counts.
#' @param generator `NULL` for R's generator, or a [gpu_generator()].
#' @return A [gpu_array] of length `n`.
#' @seealso [gpu_sample()], [gpu_sobol()], `vignette("simulation", "gpuvec")`
#' @references
#' Salmon, J. K., Moraes, M. A., Dror, R. O. and Shaw, D. E. (2011) Parallel random numbers: as
#' easy as 1, 2, 3. *Proceedings of SC11*. \doi{10.1145/2063384.2063405}
#'
#' Hoermann, W. (1993) The generation of binomial random variates. *Journal of Statistical
#' Computation and Simulation* 46, 101--110.
#' @name gpuvec-random
#' @examples
#' set.seed(1)
#' gpu_runif(3, min = -1)
#' gpu_rnorm(4, mean = c(0, 100))
#'
#' n <- 1e6
#' 4 * mean(gpu_runif(n)^2 + gpu_runif(n)^2 < 1)
#'
#' # One draw can be the parameter of another, in the same kernel.
#' mean(gpu_rpois(n, gpu_rgamma(n, shape = 2, rate = 0.5)) == 0)
NULL

# Draws for the function that calls it, from those of its arguments that `parameters` names.
draw <- function(distribution, parameters) {
  frame <- parent.frame()
  call <- if (is.null(frame$.ctx)) sys.call(sys.parent()) else frame$.ctx
  check_dots_empty(frame, call)
  .Call(
    `_gpuvec_cpp_draw`, distribution, mget(c("n", parameters), frame), frame$precision,
    frame$generator, call
  )
}

#' @rdname gpuvec-random
#' @export
gpu_runif <- function(n, min = 0, max = 1, ..., precision = NULL, generator = NULL) {
  # draw(), spelt out: its few microseconds would show beside so quick a kernel.
  if (missing(n)) abort_missing("n", sys.call())
  if (...length() > 0) check_dots_empty(environment(), sys.call())
  .Call(
    `_gpuvec_cpp_draw`, "unif", list(n = n, min = min, max = max), precision, generator, sys.call()
  )
}

#' @rdname gpuvec-random
#' @export
gpu_rnorm <- function(n, mean = 0, sd = 1, ..., precision = NULL, generator = NULL) {
  draw("norm", c("mean", "sd"))
}

#' @rdname gpuvec-random
#' @export
gpu_rlnorm <- function(n, meanlog = 0, sdlog = 1, ..., precision = NULL, generator = NULL) {
  draw("lnorm", c("meanlog", "sdlog"))
}

#' @rdname gpuvec-random
#' @export
gpu_rexp <- function(n, rate = 1, ..., precision = NULL, generator = NULL) {
  draw("exp", "rate")
}

#' @rdname gpuvec-random
#' @export
gpu_rgamma <- function(n, shape, rate = 1, scale = 1 / rate, ..., precision = NULL,
                       generator = NULL) {
  if (missing(scale)) {
    return(draw("gamma rate", c("shape", "rate")))
  }
  if (!missing(rate)) object_to_rate_and_scale(rate, scale, sys.call())
  draw("gamma scale", c("shape", "scale"))
}

object_to_rate_and_scale <- function(rate, scale, call) {
  text <- "specify 'rate' or 'scale' but not both"
  agree <- is_real(rate) && is_real(scale) && isTRUE(all(abs(rate * scale - 1) < 1e-15))
  if (agree) warn(text, call) else abort("bad_argument", text, call)
}

#' @rdname gpuvec-random
#' @export
gpu_rbeta <- function(n, shape1, shape2, ncp = 0, ..., precision = NULL, generator = NULL) {
  if (missing(ncp)) {
    draw("beta", c("shape1", "shape2"))
  } else {
    draw("beta ncp", c("shape1", "shape2", "ncp"))
  }
}

#' @rdname gpuvec-random
#' @export
gpu_rchisq <- function(n, df, ncp = 0, ..., precision = NULL, generator = NULL) {
  if (missing(ncp)) draw("chisq", "df") else draw("chisq ncp", c("df", "ncp"))
}

#' @rdname gpuvec-random
#' @export
gpu_rt <- function(n, df, ncp, ..., precision = NULL, generator = NULL) {
  if (missing(ncp)) draw("t", "df") else draw("t ncp", c("df", "ncp"))
}

#' @rdname gpuvec-random
#' @export
gpu_rweibull <- function(n, shape, scale = 1, ..., precision = NULL, generator = NULL) {
  draw("weibull", c("shape", "scale"))
}

#' @rdname gpuvec-random
#' @export
gpu_rcauchy <- function(n, location = 0, scale = 1, ..., precision = NULL, generator = NULL) {
  draw("cauchy", c("location", "scale"))
}

#' @rdname gpuvec-random
#' @export
gpu_rlogis <- function(n, location = 0, scale = 1, ..., precision = NULL, generator = NULL) {
  draw("logis", c("location", "scale"))
}

#' @rdname gpuvec-random
#' @export
gpu_rpois <- function(n, lambda, ..., precision = NULL, generator = NULL) {
  draw("pois", "lambda")
}

#' @rdname gpuvec-random
#' @export
gpu_rbinom <- function(n, size, prob, ..., precision = NULL, generator = NULL) {
  draw("binom", c("size", "prob"))
}

#' @rdname gpuvec-random
#' @export
gpu_rgeom <- function(n, prob, ..., precision = NULL, generator = NULL) {
  draw("geom", "prob")
}

#' @rdname gpuvec-random
#' @export
gpu_rnbinom <- function(n, size, prob, mu, ..., precision = NULL, generator = NULL) {
  if (missing(mu)) {
    return(draw("nbinom prob", c("size", "prob")))
  }
  if (!missing(prob)) abort("bad_argument", "'prob' and 'mu' both specified", sys.call())
  draw("nbinom mu", c("size", "mu"))
}
