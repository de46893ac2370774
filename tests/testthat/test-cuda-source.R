test_that("bad arguments are refused before anything is built", {
  refuses(gpu_source(), "either `file` or `code`")
  refuses(gpu_source("a.cu", "code"), "either `file` or `code`")
  refuses(gpu_source(tempfile()), "a file that can be read")
  refuses(gpu_source(tempdir()), "a file that can be read")
  refuses(gpu_source(code = "", env = 1), "`env`")
  for (libs in list("a; touch b", "$(id)", "-o/tmp/x", "m\n", "", NA, "/no/such/lib.so")) {
    refuses(gpu_source(code = "", libs = libs), "`libs`")
  }
  twice <- rep(c("// [[gpuvec::export]]", "void f() {}"), 2)
  refuses(gpu_source(code = twice), "Two exported functions are named `f`")
})

test_that("without the toolkit, compiling is unsupported", {
  has_toolkit <- tryCatch(is.list(cpp_toolkit(NULL)), gpuvec_unsupported = function(e) FALSE)
  skip_if(has_toolkit, "needs a build without CUDA")
  expect_gpuvec_error(gpu_source(code = ""), "unsupported", "built without CUDA")
  expect_gpuvec_error(gpu_kernel(axpy_code), "unsupported", "built without CUDA")
})

skip_without_nvcc()

test_that("a compile error shows the user's file and line", {
  file <- withr::local_tempfile(fileext = ".cu", lines = c("", "int f() {", "  return oops;", "}"))
  before <- getwd()
  expect_gpuvec_error(gpu_source(file), "compile_error", paste0(basename(file), "\\(3\\).*oops"))
  expect_same(getwd(), before)
  unlinked <- "int absent(); __attribute__((used)) int f() { return absent(); }"
  expect_gpuvec_error(gpu_source(code = unlinked), "compile_error", "missing from `libs`.*absent")
})

test_that("odd paths reach no shell, and only a change builds again", {
  folder <- file.path(withr::local_tempdir(), "a b'c\"d $(touch hit) `touch hit`,e")
  dir.create(folder)
  withr::local_dir(folder)
  file <- file.path(folder, "it's \"$(touch hit)\".cu")
  writeLines(con = file, c(
    '#include "the step.h"', 'extern "C" int extra();', "// [[gpuvec::export]]",
    "int next(int x = 1) { return x + STEP + extra(); }"
  ))
  writeLines("#define STEP 10", "the step.h")
  writeLines("int extra(void) { return 100; }", "extra.c")
  compiler <- find_program(toolkit(NULL)$cuda_host_compiler, NULL)
  system2(compiler, "-x c -shared -fPIC extra.c -o libextra.so")
  load <- function() gpu_source(file, libs = file.path(folder, "libextra.so"), env = NULL)$`next`
  builds <- function() length(the$modules)

  first <- load()
  count <- builds()
  Sys.setFileTime(file, Sys.time() + 10)
  expect_same(environment(load())$.module$entries, environment(first)$.module$entries)
  writeLines("#define STEP 20", "the step.h")
  second <- load()
  expect_same(builds(), count + 1L)
  expect_same(list.files(c(tempdir(), folder), "^hit$", recursive = TRUE), character())
  expect_output(print(first), "next(int x)", fixed = TRUE)
  refuses(first(y = 1), "Unused argument")

  # Another process finds it in the cache: it has no compiler to build with.
  saved <- withr::local_tempfile()
  saveRDS(second, saved)
  child <- in_new_r(env = c(NVCC_APPEND_FLAGS = "--no-such-option"), {
    tryCatch(readRDS(.(saved))(), gpuvec_unsupported = function(e) "no GPU")
  })
  expect_same(child$value, if (on_gpu()) 121L else "no GPU")
  needs_gpu_for(first())
  expect_same(c(first(), second(2)), c(111L, 122L))
})

test_that("host code launches kernels in any stream, and its failures are errors", {
  gpu_source(code = "
    #include <gpuvec.hpp>
    __global__ void add(double* x, long long n, gpuvec::Random random) {
      const int step = blockDim.x * gridDim.x;
      for (long long i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
        x[i] += random.uniform(i);
      }
    }
    // [[gpuvec::export]]
    gpuvec::Array<double> jitter(gpuvec::Array<double> x, int threads = 256) {
      if (threads == 0) throw std::runtime_error(\"No threads.\");
      add<<<512, threads>>>(x.data(), x.size(), gpuvec::make_random());
      return x;
    }
    // [[gpuvec::export]]
    bool has_solver() { return gpuvec::cusolver() != nullptr; }")
  needs_gpu_for(jitter(1))
  # The input is still being computed when the kernel is launched in the default stream.
  x <- lgamma(gpu_seq(2e7) + 0)
  found <- withr::with_seed(1, jitter(x))
  expect_true(all(found == x + withr::with_seed(1, gpu_runif(2e7))))
  expect_gpuvec_error(jitter(1, 0), "user_error", "^No threads.$")
  refuses(jitter(), "`x` is missing")
  expect_true(has_solver())
})

test_that("a function saved in format 1 is built at its first call", {
  half <- readRDS(test_path("fixtures", "source-format-1.rds"))
  refuses(half(), "`x` is missing")
  needs_gpu_for(half(3))
  expect_same(half(3), 1.5)
})
