c_client <- dyn.load(build_client("client.c"))
cpp_library <- build_client("client.cpp")
cpp_client <- dyn.load(cpp_library)

repeat_columns <- function(x, times, version = 1, needs = 1) {
  .Call(c_client$repeat_columns, x, times, version, needs)
}
cleanups <- function() .Call(c_client$count_cleanups)
client <- function(name, ...) {
  .Call(getNativeSymbolInfo(paste0("call_", name), cpp_client), list(...))
}

test_that("a C client reads and makes arrays where they lie", {
  values <- c(1.5, NA, NaN, -0, runif(100))
  x <- as_gpu(values)
  profile <- gpu_profile(repeat_columns(x * 2, 3))
  expect_true(is_gpu(profile$value))
  expect_same(as_host(profile$value), matrix(values * 2, length(values), 3))
  expect_same(c(profile$uploads, profile$downloads), c(0, 0))
  expect_same(as_host(repeat_columns(values, 1L)), matrix(values))
  expect_same(as_host(repeat_columns(2, 0)), matrix(0, 1, 0))
  expect_same(as_host(repeat_columns(numeric(), 2)), matrix(0, 0, 2))
})

test_that("no error, interrupt or handler jumps over a client, and nothing leaks", {
  x <- as_gpu(runif(1e6))
  before <- c(cleanups(), gpu_gc()$used)
  error <- refuses(repeat_columns(1:2, 1), "`x` must hold double values, not integer")
  expect_same(conditionCall(error), quote(repeat_columns(1:2, 1)))
  refuses(repeat_columns(x, 0.5), "`times` must be a whole number")
  refuses(repeat_columns(x, -1), "extent must be from 0")
  expect_gpuvec_error(repeat_columns(x, 2e9), "out_of_memory")
  expect_same(tryCatch(repeat_columns(sqrt(-x), 1), warning = conditionMessage), "NaNs produced")
  expect_error(
    {
      setTimeLimit(elapsed = 0.2, transient = TRUE)
      .Call(c_client$run_until_interrupted)
    },
    "time limit"
  )
  setTimeLimit()
  rm(error)
  expect_same(c(cleanups(), gpu_gc()$used) - before, c(6, 0))
})

test_that("a client's first failure is the one raised, in its class", {
  kinds <- c("user_error", "bad_argument", "unsupported", "out_of_memory", "user_error")
  for (k in seq_along(kinds)) {
    expect_gpuvec_error(.Call(c_client$fail_as, k - 1), kinds[k], "^first, 100%s$")
  }
})

test_that("a client of a later API, or one that needs a missing GPU, is refused", {
  expect_gpuvec_error(repeat_columns(1, 1, version = 2), "unsupported", "version 2 .* version 1")
  needs_gpu_for(repeat_columns(1, 1, needs = 0))
  expect_same(as_host(repeat_columns(1, 1, needs = 0)), matrix(1))
})

test_that("plain values cross to C++ and back, and only those that fit", {
  good <- list(NA_real_, 0.5, -7, 255L, 2^53, TRUE, "caf\u00e9", 1 + 2i)
  expect_same(do.call(client, c("echo", good)), list(
    real = NA_real_, single = 0.5, whole = -7L, byte = 255L, size = 2^53, flag = TRUE,
    text = "caf\u00e9", z = 1 + 2i, vector = c(1L, NA)
  ))
  expect_same(do.call(client, c("echo", replace(good, 1, list(gpu_seq(1) / 4))))$real, 0.25)
  bad <- list(
    list(1i, 1:2, "1"), list(1e39), list(1.5, 2^31, NA), list(256, -1), list(-1, 2^53 + 2, Inf),
    list(NA, 1), list(NA_character_, 1, NULL), list(factor(1))
  )
  for (k in seq_along(bad)) {
    for (value in bad[[k]]) {
      error <- refuses(do.call(client, c("echo", replace(good, k, list(value)))), "must be")
      expect_same(error$argument, letters[k])
    }
  }
})

test_that("C++ borrows const arrays, and copies the others with their names", {
  x <- as_gpu(matrix(1:6, 2))
  y <- as_gpu(c(p = 1, q = 2), "single")
  found <- client("describe", x, y, as_gpu(1i, "single"))
  expect_same(as_host(found[1:4]), list(
    x = matrix(1:6, 2), y = c(p = 1, q = 2), shape = c(6, 2, 3, 2), type = 5L
  ))
  expect_same(list(typeof(found$like), dim(found$like)), list("logical", 2:3))
  gpu_free(y)
  expect_same(list(gpu_precision(found$y), sum(found$y)), list("single", 3))
  expect_same(client("describe", TRUE, found$y, "text")$type, 0L)
  expect_gpuvec_error(client("describe", x, y, NULL), "freed", "`b`")
  refuses(client("describe", x, c(1, 2), NULL), 'as_gpu\\(as.double\\(b\\), "single"\\)')
})

test_that("R owns a C++ object until the collector or gpu_free() destroys it", {
  before <- gpu_gc()$used
  first <- client("new_counter", 10)
  second <- client("new_counter", 5)
  expect_type(first, "externalptr")
  expect_output(print(first), "Counter$")
  expect_same(c(client("advance", first, NULL), client("advance", first, second)), c(11L, 16L))
  expect_same(c(client("count_living"), gpu_gc()$used - before), c(2, 16000))

  refuses(client("advance", client("new_other"), NULL), "point to .*Counter, not to .*Other")
  refuses(client("advance", 1, NULL), "must be a pointer to")
  expect_gpuvec_error(client("advance", unserialize(serialize(first, NULL)), NULL), "freed")
  gpu_free(first)
  gpu_free(first)
  expect_output(print(first), "freed")
  expect_gpuvec_error(client("advance", first, NULL), "freed")
  expect_same(client("count_living"), 1L)
  rm(second)
  expect_same(c(gpu_gc()$used - before, client("count_living")), c(0, 0))
})

test_that("an object outlives the unloading of its library, and no other library takes it", {
  copy <- withr::local_tempfile(fileext = ".so")
  file.copy(cpp_library, copy)
  counter <- .Call(dyn.load(copy)$call_new_counter, list(1))
  refuses(client("advance", counter, NULL), "another build")
  used <- gpu_gc()$used
  dyn.unload(copy)
  rm(counter)
  expect_same(used - gpu_gc()$used, 8000)
})

test_that("exceptions unwind the C++ and become classed errors", {
  kinds <- list(
    runtime = c("user_error", "^It broke.$"), argument = c("bad_argument", "^Not that.$"),
    number = c("user_error", "something other"), status = c("user_error", "cuThing.*status 7"),
    memory = c("out_of_memory", "PB asked"), overflow = c("out_of_memory", "bad_alloc"),
    extent = c("bad_argument", "not -1")
  )
  for (what in names(kinds)) {
    expect_gpuvec_error(client("throw_as", what), kinds[[what]][1], kinds[[what]][2])
  }
  expect_null(client("throw_as", "nothing"))
  expect_same(client("count_living"), 0L)
  expect_gpuvec_error(client("use_hoard", client("hoard", 1)), "user_error", "kept after its call")
})

test_that("a client's draws are gpuvec's", {
  expect_same(withr::with_seed(1, client("draw", 4)), withr::with_seed(1, gpu_runif(5)[[5]]))
})

test_that("the API protects what it lends", {
  x <- as_gpu(matrix(1:6, 2))
  y <- as_gpu(c(p = 1), "single")
  gctorture(TRUE)
  on.exit(gctorture(FALSE))
  found <- client("describe", x, y, NULL)
  gctorture(FALSE)
  expect_same(as_host(found[2:4]), list(y = c(p = 1), shape = c(6, 2, 3, 2), type = 0L))
})
