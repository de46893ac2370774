test_that("arrays keep their values, shape and precision through saving", {
  file <- withr::local_tempfile()
  arrays <- c(
    lapply(awkward, as_gpu),
    list(
      as_gpu(state.x77, "single"), gpu_runif(100) + 1, structure(gpu_seq(100), a = 1),
      as_gpu(numeric())
    )
  )
  saveRDS(arrays, file)
  for (copy in list(readRDS(file), unserialize(serialize(arrays, NULL, xdr = FALSE)))) {
    expect_same(as_host(copy), as_host(arrays))
    expect_same(lapply(copy, gpu_precision), lapply(arrays, gpu_precision))
    expect_true(all(vapply(copy, is_gpu, NA)))
    expect_same(gpu_precision(copy[[5]] * 2), "single")
  }
})

test_that("saving is no fallback, and leaves the array on the device", {
  withr::local_options(gpuvec.fallback = "error")
  file <- withr::local_tempfile()
  x <- gpu_eval(gpu_runif(2e5))
  y <- as_gpu(1:100)
  savers <- list(
    function() saveRDS(list(x, y, x), file, compress = FALSE),
    function() save(x, y, file = file, compress = FALSE), function() serialize(list(x, y), NULL)
  )
  for (saver in savers) {
    expect_no_fallback(saver())
    expect_same(c(cpp_state(x), cpp_state(y)), c("stored", "stored"))
  }
  tabulate(y, 1)
  expect_same(cpp_state(y), "exposed")
})

# A released version wrote each fixture, and every later one must open it. Never regenerate one.
test_that("what version 0.1.0 saved opens whole", {
  saved <- new.env()
  load(test_path("fixtures", "saved-0.1.0.RData"), saved)
  expect_same(as_host(saved$arrays), list(
    double = c(a = 1.5, b = NA, c = NaN), integer = matrix(1:100, 10), logical = c(TRUE, NA),
    complex = 1 - 2i, single = to_single(c(0.1, 0.2))
  ))
  expect_true(all(vapply(saved$arrays, is_gpu, NA)))
  expect_same(gpu_precision(saved$arrays$single), "single")
  expect_gpuvec_error(sum(saved$freed), "freed")
})

test_that("the older format works too", {
  x <- gpu_seq(100) / 2
  expect_same(as_host(unserialize(serialize(x, NULL, version = 2))), 1:100 / 2)
})

test_that("a workspace with a freed array can be saved", {
  file <- withr::local_tempfile()
  gone <- as_gpu(1:3)
  kept <- gone + 1L
  gpu_free(gone)
  save(gone, kept, file = file)
  restored <- new.env()
  load(file, restored)
  expect_same(as_host(restored$kept), 2:4)
  expect_gpuvec_error(sum(restored$gone), "freed")
})

test_that("a saved array opens as its values without gpuvec", {
  file <- withr::local_tempfile()
  saveRDS(list(as_gpu(state.x77) * 2, structure(gpu_seq(100), a = 1)), file)
  child <- in_new_r(attach = FALSE, env = c(R_LIBS = ""), {
    arrays <- readRDS(.(file))
    list(lapply(arrays, unclass), isNamespaceLoaded("gpuvec"))
  })
  expect_same(child$value, list(list(state.x77 * 2, structure(1:100, a = 1)), FALSE))
})

test_that("arrays make the trip to another process and back", {
  sent <- serialize(as_gpu(c(1.5, NA), "single"), NULL)
  result <- in_new_r(unserialize(.(sent)) * 2)$value
  expect_same(
    list(is.na(as_host(result)), result[[1]], gpu_precision(result)),
    list(c(FALSE, TRUE), 3, "single")
  )
})

test_that("a workspace of every kind of object opens on the other back end, both ways", {
  skip_without_curand()
  skip_without_toolkit()
  skip_if_not_installed("Matrix")
  file <- withr::local_tempfile()
  use <- quote(as_host(list(
    x * 2L, gpu_precision(single), single, sparse %*% c(1, 2), gpu_runif(3, generator = generator),
    halve(x), names(formals(axpy)), if (gpu_available()) axpy(1, 2, 3, 1)$y else 7
  )))
  for (backends in unique(list(c(gpu_info()$backend, "cpu"), c("cpu", gpu_info()$backend)))) {
    saver <- in_new_r(env = c(GPUVEC_BACKEND = backends[1]), {
      x <- as_gpu(c(a = 1L, b = NA)) + 1L
      single <- as_gpu(c(0.1, NA, 1i), "single")
      sparse <- as_gpu(Matrix::sparseMatrix(1:2, 2:1, x = c(3, 4)))
      generator <- gpu_generator("mrg32k3a", 7)
      gpu_runif(5, generator = generator)
      halve <- gpu_function(function(v) ifelse(v > 1, v / 2, v))
      axpy <- gpu_kernel(.(axpy_code))
      save.image(.(file))
      .(use)
    })
    opener <- in_new_r(env = c(GPUVEC_BACKEND = backends[2]), {
      load(.(file))
      .(use)
    })
    expect_same(opener$value, saver$value)
    expect_same(opener$value[c(1, 2, 4)], list(c(a = 4L, b = NA), "single", matrix(c(6, 4))))
  }
})
