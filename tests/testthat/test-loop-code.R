# Random bodies in base R, in the interpreter or the kernel, and as their text under g++.

# Which of NA and NaN an operation on both gives is not defined.
without_nan <- function(values) {
  rapply(values, function(x) replace(x, is.na(x), NA), how = "replace")
}

compiled_values <- function(f) {
  withr::local_options(gpuvec.min_length = 1)
  suppressWarnings(gpu_run(lapply(1:24, f)))
}

test_that("random bodies give R's values, with R's types", {
  # NVRTC takes seconds over each of these.
  usual <- if (gpu_info()$backend == "cuda") 6 else 10
  seeds <- seq_len(as.integer(Sys.getenv("GPUVEC_TEST_BODIES", usual)))
  done <- compiled_iterations(for (seed in seeds) {
    f <- random_body(seed)
    expect_identical(
      without_nan(compiled_values(f)), without_nan(suppressWarnings(lapply(1:24, f))),
      label = paste("body", seed)
    )
  })
  expect_gt(done, 0.75 * 24 * length(seeds))
})

skip_without_gxx <- function() {
  testthat::skip_on_cran()
  testthat::skip_if(gpu_info()$backend != "cpu", "the CPU back end only")
  testthat::skip_if(!nzchar(Sys.which("g++")) || .Platform$OS.type != "unix", "needs g++")
}

drawing <- function(i) {
  x <- sort(rnorm(i + 3))
  walk <- 0
  while (abs(walk) < 20) walk <- walk + runif(1, -1, 1)
  list(walk, t.test(x)$conf.int[1], rgamma(1, 2), solve(diag(2) + x[1:4] / 9), sample(5))
}

# The body with which run(f) ends.
latest_body <- function(f, run) {
  run(f)
  entries <- list()
  utils::maphash(gpuvec:::the$entries, function(key, entry) {
    if (identical(key[[1]][[2]], body(f)) && key[[2]] == "own") entries <<- c(entries, entry)
  })
  entries[[1]]$translations[[1]]$body
}

test_that("a body's text gives the interpreter's bits under g++, also when it pauses", {
  skip_without_gxx()
  withr::local_options(gpuvec.min_length = 1)
  environment(drawing) <- globalenv()
  functions <- c(lapply(c(2, 5, 6, 7), random_body), drawing)
  run <- function(f) withr::with_seed(1, suppressWarnings(gpu_run(lapply(1:24, f), draws = "gpu")))
  interpreted <- lapply(functions, run)
  bodies <- lapply(functions, latest_body, run)
  cases <- expand.grid(k = seq_along(bodies), may_pause = c(FALSE, TRUE))
  texts <- Map(cases$k, cases$may_pause, seq_len(nrow(cases)), f = function(k, may_pause, n) {
    c(gsub(
      "\\bBody\\b", paste0("Body", n), cpp_loop_source(bodies[[k]], may_pause, FALSE)
    ), sprintf(paste(
      'extern "C" int run%d(const gpuvec::Slot* slots, gpuvec::LoopThread& thread,',
      "long long i, int& resume)",
      "{ return gpuvec::Body%d::run(slots, thread, i, resume); }"
    ), n, n))
  })
  library <- built_library(unlist(texts))
  for (n in seq_len(nrow(cases))) {
    cpp_attach_native_body(
      bodies[[cases$k[n]]], cases$may_pause[n],
      getNativeSymbolInfo(paste0("run", n), library)$address
    )
  }
  expect_identical(lapply(lapply(functions, run), without_nan), lapply(interpreted, without_nan))
  cpp_limit_launches(1)
  withr::defer(cpp_limit_launches(0))
  expect_identical(run(drawing), interpreted[[5]])
})

test_that("NVRTC compiles both kinds of a body's kernel", {
  skip_without_toolkit()
  body <- latest_body(drawing, function(f) gpu_map(f, 1:24))
  for (may_pause in c(FALSE, TRUE)) {
    expect_gt(length(cpp_compile_source(cpp_loop_source(body, may_pause, TRUE), 90)), 1000)
  }
})

test_that("a fused kernel's text gives the engine's bits under g++", {
  skip_without_gxx()
  x <- as_gpu(c(-2.5, 0, NA, 1e300, sin(1:60)))
  k <- as_gpu(c(NA, -31:31))
  arrays <- with_gpu(list(
    exp(-x^2) / (1 + abs(x)), ifelse(x > 0, k, -x) %% 3, rev(x) * k[c(2, 1)],
    pgamma(abs(x), 2) + qt(0.9, abs(k) + 1), gpu_rnorm(64) + round(x, 1), Mod(sqrt(x + 1i))
  ))
  passes <- lapply(arrays, function(array) cpp_explain(array, NULL)[[1]])
  texts <- Map(passes, seq_along(passes), f = function(pass, n) {
    body <- sub("(?s).*(struct Body \\{.*\\n\\};).*", "\\1", pass$source, perl = TRUE)
    sprintf(paste(
      "namespace gpuvec::cuda { %s }",
      'extern "C" void run%d(const unsigned char* words, double* out) {',
      "  gpuvec::cuda::Body%d body; memcpy(&body, words, sizeof(body)); gpuvec::u64 warned = 0;",
      "  for (int i = 0; i < 64; ++i) out[i] = body.element(i, warned); }", sep = "\n"
    ), sub("Body", paste0("Body", n), body), n, n)
  })
  library <- built_library(c(
    '#include "core/graph/instruction.h"', "#define __device__", "namespace gpuvec::cuda {",
    "template <class T> T argument(const u64* words, int k) { return read_as<T>(words + k); }",
    "template <class... T> void load_pair(T&&...) {}",
    "template <class... T> void prefetch(T...) {} }", unlist(texts)
  ))
  for (n in seq_along(passes)) {
    found <- .C(
      getNativeSymbolInfo(paste0("run", n), library), passes[[n]]$arguments, numeric(64)
    )[[2]]
    expect_identical(found, suppressWarnings(as_host(arrays[[n]])))
  }
})
