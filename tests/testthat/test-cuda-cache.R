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

test_that("an entry with any damage is a miss, and is then replaced", {
  withr::local_seed(1)
  folder <- withr::local_tempdir()
  use_cache(folder, 1e6, "the key", "the value")
  entry <- list.files(folder, full.names = TRUE)
  whole <- readBin(entry, "raw", 1000)
  noise <- function(n) as.raw(sample(0:255, n, TRUE))
  damages <- list(
    function(at) whole[seq_len(at - 1)], function(at) whole[-at], function(at) noise(at),
    function(at) append(whole, noise(1), at),
    function(at) replace(whole, at, xor(whole[at], as.raw(sample(255, 1))))
  )
  for (damage in damages) {
    for (at in seq_along(whole)) {
      writeBin(damage(at), entry)
      expect_null(use_cache(folder, 1e6, "the key", NULL))
    }
    expect_same(use_cache(folder, 1e6, "the key", "the value"), "the value")
  }
})

test_that("entries are private, and one that another user could have written is not used", {
  folder <- file.path(withr::local_tempdir(), "cache")
  use_cache(folder, 1e6, "key", "value")
  entry <- list.files(folder, full.names = TRUE)
  expect_same(format(file.mode(c(folder, entry))), c("700", "600"))
  elsewhere <- withr::local_tempfile()
  tamperings <- list(
    function() Sys.chmod(entry, "666", use_umask = FALSE),
    function() file.rename(entry, elsewhere) && file.symlink(elsewhere, entry),
    function() file.remove(entry) && system2("mkfifo", shQuote(entry)) == 0
  )
  if (Sys.info()[["effective_user"]] == "root") {
    tamperings <- c(tamperings, function() system2("chown", c("1", shQuote(entry))) == 0)
  }
  for (tamper in tamperings) {
    expect_true(tamper())
    expect_null(use_cache(folder, 1e6, "key", NULL))
    expect_same(use_cache(folder, 1e6, "key", "value"), "value")
  }
})

test_that("a disk that fills during a write is no error, and keeps no part of it", {
  folder <- withr::local_tempdir()
  code <- sprintf('cat(is.null(gpuvec:::cpp_use_cache("%s", "key", raw(1e6))))', folder)
  command <- c("trap '' XFSZ; ulimit -f 100;", shQuote(file.path(R.home("bin"), "Rscript")))
  withr::local_envvar(child_variables())
  output <- system(paste(c(command, "--vanilla -e", shQuote(code)), collapse = " "), intern = TRUE)
  expect_same(list(output, list.files(folder)), list("TRUE", character()))
  expect_null(use_cache("/proc/self", 1e6, "key", "value"))
})

test_that("processes that share a cache see whole entries or none", {
  folder <- withr::local_tempdir()
  cluster <- local_cluster(3, c(GPUVEC_CACHE = folder, GPUVEC_COMPILE = "always"))
  found <- parallel::clusterCall(cluster, for_workers(function(folder) {
    # Room for three of the six, so that they are also evicted all the time.
    right <- vapply(1:300, function(round) {
      key <- sample(6, 1)
      value <- rep(as.raw(key), 1e5)
      held <- gpuvec:::cpp_use_cache(folder, format(key), if (round %% 2 == 0) value, 3.5e5)
      if (is.null(held)) NA else identical(held, value)
    }, NA)
    list(unique(right[!is.na(right)]), vapply(1:4, function(k) sum(gpuvec::gpu_seq(9)^k %/% k), 0))
  }), folder)
  expect_same(found, rep(list(list(TRUE, vapply(1:4, function(k) sum((1:9)^k %/% k), 0))), 3))
})
