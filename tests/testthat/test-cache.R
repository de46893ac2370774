use_cache <- function(folder, capacity, key, value) {
  found <- cpp_use_cache(folder, key, if (!is.null(value)) charToRaw(value), capacity)
  if (!is.null(found)) rawToChar(found)
}

test_that("a later process takes kernels from the cache, unless they are damaged", {
  skip_without_gpu()
  folder <- withr::local_tempdir()
  compiles <- function(cache) {
    child <- in_new_r(env = c(GPUVEC_CACHE = cache, GPUVEC_COMPILE = "always"), {
      unlist(gpu_profile(sum(gpu_seq(100) * 2))[c("value", "compiles")])
    })
    expect_same(child$value[["value"]], 10100)
    child$value[["compiles"]]
  }
  expect_same(c(compiles(folder), compiles(folder)), c(1, 0))
  entry <- list.files(folder, full.names = TRUE)
  writeBin(readBin(entry, "raw", file.size(entry) - 100), entry)
  expect_same(c(compiles(folder), compiles(file.path(entry, "unwritable"))), c(1, 1))
})

test_that("the cache returns only whole entries for the same key", {
  folder <- file.path(withr::local_tempdir(), "new", "folder")
  expect_null(use_cache(folder, 1e6, "key", NULL))
  expect_same(use_cache(folder, 1e6, "key", "value"), "value")
  expect_null(use_cache(folder, 1e6, "other key", NULL))
  entry <- list.files(folder, full.names = TRUE)
  expect_length(entry, 1)
  writeChar(sub("value", "valve", readChar(entry, 1000)), entry, eos = NULL)
  expect_null(use_cache(folder, 1e6, "key", NULL))
  expect_null(use_cache(file.path(entry, "unwritable"), 1e6, "key", "value"))
  expect_null(use_cache("", 1e6, "key", "value"))
})

test_that("a full cache drops what was used longest ago, and only its own files", {
  folder <- withr::local_tempdir()
  value <- strrep("x", 1000)
  writeLines(strrep("y", 5000), file.path(folder, "notes.txt"))
  for (key in c("a", "b")) use_cache(folder, 2500, key, value)
  Sys.setFileTime(list.files(folder, full.names = TRUE), Sys.time() - 3600)
  use_cache(folder, 2500, "a", NULL)
  use_cache(folder, 2500, "c", value)
  held <- lapply(c("a", "b", "c"), function(key) use_cache(folder, 2500, key, NULL))
  expect_same(held, list(value, NULL, value))
  expect_true(file.exists(file.path(folder, "notes.txt")))
})
