test_that("R exits cleanly with arrays, generators, kernels and work in flight", {
  child <- in_new_r(env = c(GPUVEC_BACKEND = gpu_info()$backend), {
    stored <- gpu_eval(gpu_runif(1e6))
    lazy <- stored + 1:1e6
    if (gpu_available()) {
      generator <- gpu_generator("mt19937", 1)
      spin <- gpu_kernel("__global__ void spin(int* x, long long cycles) {
        for (const long long start = clock64(); clock64() - start < cycles;) {}
      }")
      spin(0L, 0)
      running <- list(spin(0L, 1e9), gpu_runif(1e6, generator = generator), cumsum(stored))
      running <- spin(0L, 1e9)
    }
    reg.finalizer(globalenv(), onexit = TRUE, function(e) {
      rm(list = ls(e), envir = e)
      gc()
    })
    length(lazy)
  })
  expect_same(child, list(value = 1000000L, output = character(), status = 0L))
})

test_that("arrays outlive unloading the package, and work once it is loaded again", {
  child <- in_new_r({
    stored <- as_gpu(as.double(1:100))
    lazy <- stored + 1
    garbage <- gpu_eval(stored * 2)
    unloadNamespace("gpuvec")
    rm(garbage)
    gc()
    unloaded <- length(lazy)
    suppressPackageStartupMessages(library(gpuvec))
    list(unloaded, sum(lazy * 2), as_host(with_gpu(ifelse(stored > 99, 1, 0)))[99:100])
  })
  expect_same(child$value, list(100L, 10300, c(0, 1)))
})

test_that("R survives a tool that unloads the shared object too", {
  child <- in_new_r({
    garbage <- gpu_eval(gpu_runif(1e6))
    home <- system.file(package = "gpuvec")
    unloadNamespace("gpuvec")
    library.dynam.unload("gpuvec", home)
    rm(garbage)
    gc()
    sum(gpuvec::gpu_seq(4))
  })
  expect_same(child$value, 10L)
})

test_that("a child forked after the start is refused on a GPU, and works on the CPU", {
  child <- in_new_r(env = c(GPUVEC_THREADS = NA, `_R_CHECK_PACKAGE_NAME_` = NA), {
    x <- as_gpu(rep(1, 1e6))
    garbage <- as_gpu(rep(2, 1e6))
    work <- function(i) {
      garbage <<- NULL
      gc()
      tryCatch(c(sum(x), gpu_info()$threads), gpuvec_forked = conditionMessage)
    }
    list(parallel::mclapply(1:2, work, mc.cores = 2)[[2]], sum(x))
  })
  in_fork <- child$value[[1]]
  if (on_gpu()) expect_match(in_fork, "mirai") else expect_same(in_fork, c(1e6, 1))
  expect_same(child$value[[2]], 1e6)
})

test_that("a child forked before the start has its own back end", {
  child <- in_new_r(env = c(GPUVEC_THREADS = NA, `_R_CHECK_PACKAGE_NAME_` = NA), {
    work <- function(i) list(sum(gpu_seq(100)), gpu_info()$backend, gpu_info()$threads)
    parallel::mclapply(1:2, work, mc.cores = 2)
  })
  expect_same(child$value, rep(list(list(5050L, gpu_info()$backend, 1L)), 2))
})

test_that("a forked child leaves its parent's kernels and generators alone", {
  skip_without_gpu()
  child <- in_new_r({
    held <- list(gpu_kernel(.(axpy_code)), gpu_generator("xorwow", 1), as_gpu(diag(2)))
    use <- function() {
      sum(held[[1]](1, 2, 3, 1)$y, gpu_runif(2, 1, 1, generator = held[[2]]), solve(held[[3]]))
    }
    before <- use()
    in_fork <- parallel::mclapply(1:2, mc.cores = 2, function(i) {
      refused <- tryCatch(use(), error = function(e) class(e)[1])
      held <<- NULL
      gc()
      refused
    })
    list(before, in_fork[[2]], use())
  })
  expect_same(child$value, list(11, "gpuvec_forked", 11))
})

test_that("a time limit stops long work, and leaves the package usable", {
  # This sum would take minutes on a GPU.
  child <- in_new_r({
    used <- gpu_gc()$used
    setTimeLimit(elapsed = 1, transient = TRUE)
    limited <- tryCatch(sum(gpu_rnorm(1e14)), error = conditionMessage)
    setTimeLimit()
    list(limited, sum(gpu_seq(10)), gpu_gc()$used - used)
  })
  expect_match(child$value[[1]], "time limit")
  expect_same(child$value[-1], list(55L, 0))
})

test_that("Ctrl-C stops long work, and leaves the package usable", {
  skip_under_sanitizer("the child does not stop there")
  child <- in_new_r({
    used <- gpu_gc()$used
    system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
    pressed <- tryCatch(sum(gpu_rnorm(1e14)), interrupt = function(condition) "interrupted")
    list(pressed, sum(gpu_seq(10)), gpu_gc()$used - used)
  })
  expect_same(child$value, list("interrupted", 55L, 0))
})

test_that("work is right under gctorture()", {
  work <- function(x, m) {
    x[2:3] <- c(NA, 9)
    list(
      sort(x * 2L + m[, 1]), m[-1, , drop = FALSE] %*% t(m), cumsum(x[x > 2 & !is.na(x)]),
      c(x, k = 1), unserialize(serialize(x, NULL)), tryCatch(m + t(m), error = function(e) "no")
    )
  }
  environment(work) <- globalenv()
  plain <- list(c(a = 4, b = 3, c = 2, d = 1), matrix(1:8, 4, dimnames = list(NULL, c("p", "q"))))
  child <- in_new_r(env = c(R_ENABLE_JIT = "0"), {
    run <- function() as_host(do.call(.(work), lapply(.(plain), as_gpu)))
    run()  # It loads the code, which would take minutes under torture.
    gctorture2(5)
    found <- run()
    gctorture(FALSE)
    found
  })
  expect_same(child$value, do.call(work, plain))
})

test_that("long work shows its progress if asked to, and clears it when it is stopped", {
  run <- function(...) {
    in_new_r(env = c(GPUVEC_BACKEND = cpp_backend(NULL)), {
      options(.(list(...)))
      describe <- gpuvec:::describe_progress
      updates <- 0
      stop_at_third <- function(state) {
        if ((updates <<- updates + 1) < 3) describe(state) else stop("enough")
      }
      assignInNamespace("describe_progress", stop_at_third, "gpuvec")
      tryCatch(sum(gpu_rnorm(1e14)), error = function(e) NULL)
    })$output
  }
  shown <- run(gpuvec.progress = TRUE)
  expect_match(shown, "^(\rgpuvec: \\d+% done, about \\d+ \\w+ left *)+\r +\r$")
  expect_same(run(), character())
  withr::local_options(gpuvec.progress = TRUE)
  expect_same(describe_progress(c(0.25, 100)), "gpuvec: 25% done, about 5 minutes left")
})

test_that("a script loads only the CUDA libraries that it uses", {
  skip_if_not(file.exists("/proc/self/maps"))
  skip_under_sanitizer("it loads the driver itself")
  child <- in_new_r(env = c(GPUVEC_COMPILE = "auto", GPUVEC_BACKEND = cpp_backend(NULL)), {
    loaded <- function() {
      maps <- readLines("/proc/self/maps")
      found <- regexpr("lib(cuda|nvrtc|cublas|cufft|curand|cusolver|cusparse)[.]so", maps)
      sort(unique(regmatches(maps, found)))
    }
    list(loaded(), median(gpu_runif(1e4) * 2), loaded(), with_gpu(fft(as_gpu(1:4))), loaded())
  })
  expect_same(child$value[c(1, 3, 5)], list(
    character(), "libcuda.so"[on_gpu()], c("libcuda.so", "libcufft.so")[on_gpu()]
  ))
})
