# These make the GPU fail on purpose, so a sanitizer would object to them.
skip_without_gpu()

wild_code <- "__global__ void wild(double* x, long long at) { x[at] = 1; }"

test_that("after a fault on the GPU, every call says to restart, and R still exits cleanly", {
  child <- in_new_r({
    x <- as_gpu(c(1, 2))
    failure <- function(expr) tryCatch(expr, gpuvec_cuda_error = conditionMessage)
    list(failure(gpuvec:::cpp_provoke_fault(x)), failure(x + 1), gpu_available())
  })
  expect_match(child$value[[1]], "restarted.*illegal")
  expect_same(child$value[2:3], list(child$value[[1]], FALSE))
})

test_that("an illegal address names the kernel, at its first launch or a later one", {
  for (earlier in 0:1) {
    child <- in_new_r({
      gpu_kernel(.(axpy_code))(1, 1, 1, 1)
      wild <- gpu_kernel(.(wild_code))
      for (launch in seq_len(.(earlier))) wild(0, 0)
      tryCatch(
        {
          result <- wild(0, 2^44)
          if (.(earlier) > 0) sum(result$x)
        },
        gpuvec_cuda_error = conditionMessage
      )
    })
    expect_match(child$value, "restarted.*illegal.*cause is `wild`[.]$")
  }
})

test_that("host code's refused launch is survived, and its illegal address is named", {
  skip_without_nvcc()
  code <- c(
    "#include <gpuvec.hpp>", wild_code, "struct Held { gpuvec::Buffer<int> memory{10}; };",
    "// [[gpuvec::export]]", "std::unique_ptr<Held> hold() { return std::make_unique<Held>(); }",
    "// [[gpuvec::export]]", "void poke(gpuvec::Array<double> x, long long at, int threads) {",
    "  wild<<<1, threads, 0, gpuvec::stream()>>>(x.data(), at);", "}"
  )
  child <- in_new_r({
    gpu_source(code = .(code))
    held <- hold()
    failure <- function(expr) tryCatch(expr, gpuvec_cuda_error = conditionMessage)
    list(failure(poke(0, 0, 5000)), poke(0, 0, 1), failure(poke(0, 2^44, 1)), gpu_free(held))
  })
  expect_match(child$value[[1]], "^CUDA failed while running `poke`: invalid")
  expect_match(child$value[[3]], "restarted.*`poke`.*illegal")
})
