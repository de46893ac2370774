test_that("gpu_check() passes only on a GPU, and leaves the seed alone", {
  withr::local_seed(1)
  seed <- .Random.seed
  lines <- capture.output(passed <- gpu_check())
  expect_same(passed, on_gpu())
  expect_same(sum(startsWith(lines, "ok")), if (on_gpu()) 9L else 2L)
  expect_same(any(grepl("nvidia-smi", lines)), !on_gpu())
  expect_same(.Random.seed, seed)
})

test_that("gpu_check()'s work for each library comes out right on this back end", {
  skip_without_curand()
  for (name in names(library_checks)) expect_true(library_checks[[name]](), info = name)
})

test_that("gpu_check() says when a card is slow at doubles", {
  expect_match(paste(remark_on_doubles(64L), collapse = " "), "^note .*64 times as slow.*single")
  expect_length(remark_on_doubles(2L), 0)
  expect_same(gpu_info()$double_slowdown %in% 2:128, on_gpu())
})
