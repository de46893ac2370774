test_that("the interpreter and compiled kernels give the same bits", {
  skip_without_gpu()
  results <- function(policy) {
    withr::with_seed(18, with_compiling(policy, suppressWarnings({
      x <- gpu_runif(1e5 + 1) * 10
      powers <- list(x^(x - 5), (x * 1i)^x, sum(x^0.3))
      sheet <- with_gpu(matrix(x[-1], 1000))
      powers <- c(powers, with_gpu(list(rowSums(sheet), colSums(sheet), apply(sheet, 1, cumsum))))
      as_host(c(expressions_of_every_operation(complex_math), powers))
    })))
  }
  expect_same(results("always"), results("never"))
})

test_that("small, cold work never compiles, and a loop compiles once", {
  skip_without_gpu()
  child <- in_new_r(env = c(GPUVEC_CACHE = "off", GPUVEC_COMPILE = "auto"), {
    small <- gpu_runif(1e3)
    large <- gpu_runif(1e5)
    c(
      gpu_profile(for (k in 1:20) sum(small * k + small / 3))$compiles,
      gpu_profile(for (k in 1:20) sum(large * k + large / 3))$compiles
    )
  })
  expect_same(child$value, c(0, 1))
})

test_that("a kernel compiles once in the background, and results keep their bits on its arrival", {
  skip_without_gpu()
  cache <- withr::local_tempdir()
  child <- in_new_r(env = c(GPUVEC_CACHE = cache, GPUVEC_COMPILE = "auto"), {
    x <- gpu_eval(gpu_runif(1e6))
    handed_over <- gpuvec:::cpp_await_kernels()
    work <- function() sum(lgamma(x + 1) * cos(x) / (3 + x))
    cached <- function() length(list.files(.(cache)))
    before <- cached()
    early <- gpu_profile(c(work(), work()))
    handed_over <- gpuvec:::cpp_await_kernels() - handed_over
    late <- gpu_profile(c(work(), work()))
    list(c(early$compiles, handed_over, cached() - before, late$compiles), early$value, late$value)
  })
  expect_same(child$value[[1]], c(1, 1, 1, 0))
  expect_same(child$value[[2]], child$value[[3]])
})

test_that("a fork, an interrupt and an exit are safe while kernels compile", {
  skip_without_gpu()
  skip_on_os("windows")
  child <- in_new_r(env = c(GPUVEC_CACHE = "off", GPUVEC_COMPILE = "auto"), {
    x <- gpu_eval(gpu_runif(1e6))
    start <- function(functions) {
      gpu_profile(for (f in c(functions, functions)) sum(f(x) * f(x / 2)))$compiles
    }
    counts <- start(c(sin, cos, tan))
    forked <- unlist(parallel::mclapply(1:2, function(k) 2 * k, mc.cores = 2))
    counts <- c(counts, start(c(sinh, cosh, tanh)))
    stopped <- tryCatch(interrupt = function(condition) TRUE, {
      tools::pskill(Sys.getpid(), tools::SIGINT)
      Sys.sleep(10)
    })
    # More than there are threads for, so some are still waiting at exit.
    many <- c(exp, log, sqrt, asin, acos, atan, gamma, lgamma, digamma, log2, log10, expm1, log1p)
    list(c(counts, start(many)), forked, stopped)
  })
  expect_same(child$value, list(c(3, 3, 13), c(2, 4), TRUE))
  expect_same(child$output, character())
})
