elf_magic <- as.raw(c(0x7f, 0x45, 0x4c, 0x46))

test_that("NVRTC compiles every operation", {
  skip_without_toolkit()
  for (x in expressions_of_every_operation(complex_math)) {
    expect_same(cpp_compile(x, "", 90)[1:4], elf_magic)
  }
})

test_that("NVRTC compiles every loop", {
  skip_without_toolkit()
  loops <- list(
    integer = c(
      "reduce IntegerSum", "reduce Tally", "scan RunningIntegerSum", "scan RunningIntegerMaximum",
      "scan RunningIntegerMinimum", "compact", "scatter"
    ),
    double = c(
      "reduce RealSum", "reduce Extremes", "reduce Product", "reduce FirstMaximum", "maxima",
      "scan RunningSum", "scan ScaledProduct", "scan RunningMaximum", "scan RunningMinimum",
      "strands MarginSum", "strands MarginRoundedSum", "strands MarginMaximum", "reduce Sums"
    ),
    complex = c(
      "reduce ComplexSum", "reduce ScaledComplexProduct", "scan RunningComplexSum",
      "scan ScaledComplexProduct", "scan SumByRuns", "scan ProductByRuns", "scan MaximumByRuns"
    )
  )
  for (type in names(loops)) {
    x <- -as_gpu(vector(type, 2))
    images <- lapply(c("map", loops[[type]]), function(loop) cpp_compile(x, loop, 75))
    for (image in images) expect_same(image[1:4], elf_magic)
    expect_same(anyDuplicated(images), 0L)
  }
})

# cpp_compile() fails if the assembler says that it ignores a bound.
test_that("launch bounds suit desktop cards too", {
  skip_without_toolkit()
  x <- -as_gpu(c(1, 2))
  for (architecture in c(75, 86, 89, 120)) {
    for (loop in c("map", "reduce RealSum", "scan RunningSum", "strands MarginSum", "maxima")) {
      expect_gt(length(cpp_compile(x, loop, architecture)), 0)
    }
  }
})

test_that("a scan prefetches each array that it reads, on Hopper alone", {
  skip_without_toolkit()
  x <- as_gpu(c(1, 2))
  y <- as_gpu(c(3, 4))
  # An architecture that NVRTC does not know gets the PTX of the one before it.
  prefetches <- function(values, architecture) {
    image <- cpp_compile(values, "scan RunningSum", architecture)
    ptx <- strsplit(rawToChar(image[image != 0]), "\n")[[1]]
    sum(grepl("prefetch", ptx, fixed = TRUE))
  }
  expect_gt(prefetches(-x, 91), 0)
  expect_same(prefetches(x * y, 91), 2L * prefetches(-x, 91))
  expect_same(prefetches(gpu_seq(2) / 2, 91), 0L)
  expect_same(prefetches(-x, 81), 0L)
})

test_that("a GPU newer than NVRTC gets PTX, with no fused multiply-add", {
  skip_without_toolkit()
  x <- as_gpu(c(1, 2))
  image <- cpp_compile(x * x + x, "", 990)
  ptx <- rawToChar(image[image != 0])
  expect_match(ptx, "mul.rn.f64", fixed = TRUE)
  expect_no_match(ptx, "fma.", fixed = TRUE)
})

test_that("scalars and lengths are arguments, not part of a kernel", {
  skip_without_toolkit()
  kernel <- function(n, k) cpp_compile(gpu_runif(n) * k, "reduce RealSum", 90)
  expect_same(kernel(10, 3), kernel(1e9, 0.5))
})

test_that("NVRTC compiles a pass that keeps some of its values", {
  skip_without_toolkit()
  x <- as_gpu(c(1, 2, 3))
  parts <- list(gamma(x), sqrt(x * 1i), gamma(x) > 1)
  for (part in parts) sum(part)
  whole <- parts[[1]] * Re(parts[[2]]) * parts[[3]] * rev(x)
  expect_false(identical(cpp_compile(whole, "", 90, TRUE), cpp_compile(whole, "", 90)))
  expect_same(cpp_compile(whole, "strands MarginSum", 75, TRUE)[1:4], elf_magic)
})
