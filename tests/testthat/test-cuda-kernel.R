skip_without_toolkit()
axpy <- gpu_kernel(axpy_code)

test_that("a kernel is a function of its parameters", {
  expect_named(formals(axpy), c("y", "x", "scale", "n", "...", ".n", ".grid", ".block", ".shared"))
  expect_output(print(axpy), "axpy(double* y, const double* x, double scale, int n)", fixed = TRUE)
  needs_gpu_for(axpy(0.2, 0.1, 1.5, 1))
  y <- gpu_eval(gpu_fill(0.2, 1000))
  x <- gpu_fill(0.1, 1000)
  found <- axpy(n = 1000, y, x, 1.5)
  expect_true(is_gpu(found$y))
  expect_same(as_host(found), list(y = rep(0.2 + 0.1 * 1.5, 1000)))
  expect_equal(found$y[[1]], 0.35)
  expect_same(as_host(y), rep(0.2, 1000))
})

test_that("a loop of calls moves nothing and compiles nothing", {
  skip_without_gpu()
  y <- as_gpu(numeric(1e4))
  x <- as_gpu(rep(2, 1e4))
  loop <- function() {
    for (step in 1:100) y <- axpy(y, x, 1.5, length(y))$y
    y
  }
  for (f in list(loop, gpu_function(loop))) {
    profile <- gpu_profile(f())
    counts <- unlist(profile[c("bytes_up", "bytes_down", "compiles", "launches")])
    expect_same(unname(counts), c(0, 0, 0, 200))
    expect_same(range(profile$value), c(300, 300))
  }
})

test_that("arguments keep value semantics, names and dimensions", {
  skip_without_gpu()
  m <- matrix(c(1, NA, 3, 4), 2, dimnames = list(c("a", "b"), NULL))
  x <- as_gpu(m)
  expect_same(as_host(axpy(x, x, 2, 4)$y), 3 * m)
  expect_same(as_host(list(axpy(m, x + 1, 1, 4)$y, x)), list(2 * m + 1, m))
  expect_same(as_host(axpy(numeric(), numeric(), 1, 0)$y), numeric())
  # The second assignment works in place.
  x[1] <- 5
  before <- x
  after <- axpy(gpu_fill(0, 4), x, 1, 4)$y
  x[1] <- 6
  expect_same(c(after[[1]], axpy(before, before, 0, 4)$y[[1]]), c(5, 5))
})

test_that("calls that are still waiting keep their own arguments, at any size and shape", {
  swap <- gpu_kernel("__global__ void swap(double* a, int* b, int n, long long pause) {
    for (const long long start = clock64(); clock64() - start < pause;) {}
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { const int kept = b[i]; b[i] = a[i]; a[i] = kept; }
  }")
  skip_without_gpu()
  lengths <- rep(c(2, 1000, 0, 3, 131072, 131073, 257), 5)
  plain <- lapply(lengths, function(n) list(a = -as.double(seq_len(n)), b = seq_len(n + 2) + 0L))
  given <- lapply(plain, lapply, as_gpu)
  found <- Map(function(x, block) {
    swap(x$a, x$b, length(x$a), 1e5, .block = block, .n = length(x$a), .shared = 50 * block)
  }, given, rep_len(c(32, 1024), length(given)))
  expect_same(as_host(found), lapply(plain, function(x) {
    list(a = 0 - x$a, b = replace(x$b, seq_along(x$a), as.integer(x$a)))
  }))
  expect_same(as_host(given), plain)
})

test_that("a wrong call is a classed error, on either back end", {
  refuses(axpy(1:2, c(1, 2), 1, 2), "`y` must hold double values, not integer")
  refuses(axpy(1, as_gpu(1, "single"), 1, 1), "`x` must hold double values, not single")
  refuses(axpy(1, "1", 1, 1), "`x` must be a double")
  refuses(axpy(1, 1, 1:2, 1), "`scale` must be one real number")
  for (n in list(1.5, 2^31, -2^31, NA, NULL, "1")) refuses(axpy(1, 1, 1, n), "`n` must be a whole")
  error <- refuses(axpy(1, 1, n = 1), "`scale` is missing")
  expect_same(conditionCall(error), quote(axpy(1, 1, n = 1)))
  refuses(axpy(1, 1, 1, 1, 5), "Unused argument: `5`")
  refuses(axpy(1, 1, 1, 1, block = 5), "`block = 5`")
  freed <- as_gpu(c(1, 2))
  gpu_free(freed)
  expect_gpuvec_error(axpy(freed, c(1, 2), 1, 2), "freed", "`y`")
})

test_that("an impossible launch is refused, and the next call works", {
  launch <- function(...) axpy(1, 1, 1, 1, ...)
  for (block in list(0, 1025, c(32, 33), c(1, 1, 65), 1:4, 1.5, NA, "a")) {
    refuses(launch(.block = block), "`.block")
  }
  for (grid in list(-1, 2^31, c(1, 65536), numeric())) refuses(launch(.grid = grid), "`.grid")
  refuses(launch(.n = -1), "`.n`")
  refuses(launch(.n = 1, .grid = 1), "`.n` must be NULL")
  refuses(launch(.shared = -1), "`.shared`")
  refuses(gpu_kernel("__global__ void idle(int n) {}")(1), "`.n` must be given")
  skip_without_gpu()
  refuses(launch(.shared = 1e6), "at most .* bytes on this GPU")
  refuses(launch(.n = 2^50), "at most .* threads")
  narrow <- gpu_kernel("__global__ void __launch_bounds__(64) k(int* x) { *x = blockDim.x; }")
  refuses(narrow(0L, .block = 128), "at most 64 threads for this kernel")
  expect_same(as_host(list(narrow(0L)$x, launch()$y)), list(64L, 2))
})

test_that("the launch has the shape that was asked for", {
  shape <- gpu_kernel("__global__ void shape(int* x, int last) {
    extern __shared__ char shared[];
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z > 0) return;
    if (last > 0) static_cast<volatile char*>(shared)[last] = 1;
    x[0] = gridDim.x; x[1] = gridDim.y; x[2] = gridDim.z;
    x[3] = blockDim.x; x[4] = blockDim.y; x[5] = blockDim.z;
  }")
  skip_without_gpu()
  found <- function(..., last = 0) as.double(as_host(shape(integer(600), last, ...)$x)[1:6])
  expect_same(found(), c(3, 1, 1, 256, 1, 1))
  expect_same(found(.n = 1e4, .block = 100), c(100, 1, 1, 100, 1, 1))
  expect_same(found(.grid = 2:4, .block = as_gpu(5:7)), c(2, 3, 4, 5, 6, 7))
  expect_same(found(.n = 0), numeric(6))
  expect_same(found(.shared = 6e4, last = 6e4 - 1), found())
})

test_that("the compiler's types count, behind typedefs, templates and macros", {
  code <- "
    #include <math.h>
    #include <stdint.h>
    #include <cuComplex.h>
    typedef float real;
    #define INPUT(T) const T* __restrict__
    namespace ns {
    template <class T> __global__ void mix(T* __restrict__ out, INPUT(real) x, cuDoubleComplex* z,
        int* flags, real a, double2 b, size_t big, short small, bool on, int64_t list) {
      out[0] = x[0] * a; out[1] = big; out[2] = small; out[3] = on; out[4] = list; out[5] = M_PI;
      z[0] = b; flags[0] = 7;
    } }
    #define MAKE(name) extern \"C\" __global__ void name(int* x, int by) { *x += by; }
    MAKE(made)"
  mix <- gpu_kernel(code, "ns::mix<double>")
  made <- gpu_kernel(code, "made")
  expect_named(formals(made)[1:2], c("arg1", "arg2"))
  call_mix <- function(small = -3, ...) {
    x <- as_gpu(3, "single")
    mix(numeric(6), x, 0i, c(FALSE, NA), 0.5, 1 + 2i, 2^40, small, TRUE, ..., .n = 1)
  }
  refuses(call_mix(2^15, list = 1), "from -32768 to 32767")
  refuses(call_mix(), "`list` is missing")
  needs_gpu_for(call_mix(list = -2^53))
  expect_same(as_host(call_mix(list = -2^53, .block = 1)), list(
    out = c(1.5, 2^40, -3, 1, -2^53, pi), z = 1 + 2i, flags = c(TRUE, NA)
  ))
  expect_same(as_host(made(1L, 2, .block = 1)), list(arg1 = 3L))
})

test_that("kernels have R's NA tests, and gpuvec's draws", {
  code <- "
    #include <gpuvec_device.h>
    using namespace gpuvec;
    __global__ void kinds(const double* x, const int* k, int* kind, double* missing, int n) {
      const int i = threadIdx.x;
      if (i >= n) return;
      kind[i] = is_na(x[i]) + 2 * is_nan(x[i]) + 4 * is_finite(x[i]) + 8 * is_na(k[i]);
      missing[i] = na<double>();
    }
    __global__ void draw(double* x, Random r, int which, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n) return;
      const double draws[] = {r.uniform(i), r.normal(i), r.exponential(i, 3), r.gamma(i, 0.5, 2),
          r.beta(i, 2, 3), r.poisson(i, 40), r.binomial(i, 9, 0.3), r.stream(0).uniform(i)};
      x[i] = draws[which - 1];
    }"
  kinds <- gpu_kernel(code, "kinds")
  draw <- gpu_kernel(code, "draw")
  expect_named(formals(draw)[1:3], c("x", "which", "n"))
  skip_without_gpu()
  x <- c(1, NA, NaN, Inf)
  k <- c(1L, 1L, NA, 1L)
  expect_same(as_host(kinds(x, k, integer(4), numeric(4), 4)), list(
    kind = is.na(x) + 2L * is.nan(x) + 4L * is.finite(x) + 8L * is.na(k), missing = rep(NA_real_, 4)
  ))
  n <- 1e4
  ours <- function(which) withr::with_seed(1, as_host(draw(gpu_fill(0, n), which, n)$x))
  theirs <- expression(
    gpu_runif(n), gpu_rnorm(n), gpu_rexp(n, 3), gpu_rgamma(n, 0.5, 2), gpu_rbeta(n, 2, 3),
    gpu_rpois(n, 40), gpu_rbinom(n, 9, 0.3)
  )
  for (which in seq_along(theirs)) {
    expect_same(ours(which), withr::with_seed(1, as.double(as_host(eval(theirs[[which]])))))
  }
  expect_gt(ks.test(ours(8), "punif")$p.value, 1e-3)
  expect_lt(abs(cor(ours(8), ours(1))), 0.04)
  expect_false(draw(0, 1, 1)$x[[1]] == draw(0, 1, 1)$x[[1]])
})

test_that("the toolkit's device headers can be included", {
  skip_if_not(any(file.exists(file.path(toolkit(NULL)$include_folders, "cooperative_groups.h"))))
  size <- gpu_kernel("#include <stdint.h>\n#include <cooperative_groups.h>
    __global__ void k(int* x) { *x = cooperative_groups::this_thread_block().size(); }")
  needs_gpu_for(size(0L))
  expect_same(as_host(size(0L)$x), 256L)
})

test_that("the compiler's messages have the user's line numbers", {
  broken <- c("#include <gpuvec_device.h>", "__global__ void k(int* x) {", "  *x = oops;", "}")
  error <- expect_gpuvec_error(gpu_kernel(broken), "compile_error", "kernel.cu\\(3\\).*oops")
  expect_match(error$log, "undefined")
  expect_message(gpu_kernel("__global__ void k() {\n int idle;\n}"), "kernel.cu\\(2\\).*idle")
  expect_gpuvec_error(gpu_kernel("__global__ void k(int* x {}", "k"), "compile_error")
})

test_that("bad code and names are refused", {
  two <- "__global__ void a() {} __global__ void b(char* text) {}"
  refuses(gpu_kernel(two), 'one of "a", "b"')
  refuses(gpu_kernel(two, "c"), 'one of "a", "b"')
  refuses(gpu_kernel(two, "b"), "cannot pass `char\\* text`")
  refuses(gpu_kernel("__device__ void f() {}"), "no __global__ function")
  for (code in list(1, NA_character_, character(), NULL)) refuses(gpu_kernel(code), "`code`")
  refuses(gpu_kernel(), "`code` is missing")
  refuses(gpu_kernel(strrep(" ", 4e6 + 1)), "limit is 4 MB")
})

test_that("a kernel is compiled once, unless it includes a file that may change", {
  code <- sprintf("// %s\n__global__ void k(int* x) { *x = 1; }", tempfile())
  expect_same(c(counts_of(gpu_kernel(code), "compiles")), c(compiles = 1))
  expect_same(c(counts_of(gpu_kernel(code), "compiles")), c(compiles = 0))
  header <- withr::local_tempfile(fileext = ".h", lines = "using T = int;")
  code <- sprintf('#include "%s"\n__global__ void k(T* x) {}', header)
  refuses(gpu_kernel(code)(1), "integer values")
  writeLines("using T = double;", header)
  refuses(gpu_kernel(code)(1L), "double values")
})

test_that("a saved kernel works in another process, and so does one saved in format 1", {
  file <- withr::local_tempfile()
  saveRDS(axpy, file)
  for (saved in c(file, normalizePath(test_path("fixtures", "kernel-format-1.rds")))) {
    child <- in_new_r(attach = FALSE, {
      axpy <- readRDS(.(saved))
      failure <- function(...) tryCatch(gpuvec::as_host(axpy(...)), error = function(e) class(e)[1])
      list(failure(1), failure(1L, 1, 1, 1), failure(1, 2, 3, 1))
    })
    last <- if (on_gpu()) list(y = 7) else "gpuvec_unsupported"
    expect_same(child$value, list("gpuvec_bad_argument", "gpuvec_bad_argument", last))
  }
})
