test_that("memory limits are read in bytes, units and shares", {
  limit <- function(text) {
    withr::with_envvar(
      c(GPUVEC_MEMORY_LIMIT = text), unlist(read_memory_limit(), use.names = FALSE)
    )
  }
  expect_same(limit("1000"), c(1000, 1))
  expect_same(limit("512MB"), c(512e6, 1))
  expect_same(limit("1.5 gb"), c(1.5e9, 1))
  expect_same(limit("4GiB"), c(2^32, 1))
  expect_same(limit("1e9"), c(1e9, 1))
  expect_same(limit("50%"), c(Inf, 0.5))
  expect_same(limit(""), c(Inf, 1))
})

test_that("a malformed setting is an error that names it and its value", {
  malformed <- list(
    GPUVEC_BACKEND = c("gpu", "CUDA"), GPUVEC_COMPILE = "yes",
    GPUVEC_DEVICE = c("-1", "first", "1.5"),
    GPUVEC_THREADS = c("0", "many", "99999999999"),
    GPUVEC_MEMORY_LIMIT = c("lots", "0", "-1GB", "150%", "0%", "4XB", "GB")
  )
  for (name in names(malformed)) {
    for (value in malformed[[name]]) {
      withr::with_envvar(setNames(value, name), {
        expect_gpuvec_error(read_settings(), "bad_setting", sprintf('`%s` .* "%s"', name, value))
      })
    }
  }
})

test_that("the cache is the user's, unless it is moved, off, or under R CMD check", {
  withr::local_envvar(GPUVEC_CACHE = NA, GPUVEC_THREADS = NA, `_R_CHECK_PACKAGE_NAME_` = NA)
  expect_same(read_settings()$cache, tools::R_user_dir("gpuvec", "cache"))
  withr::with_envvar(c(GPUVEC_CACHE = "off"), expect_same(read_settings()$cache, ""))
  withr::with_envvar(
    c(GPUVEC_CACHE = "k"), expect_same(read_settings()$cache, file.path(getwd(), "k"))
  )
  withr::local_envvar(`_R_CHECK_PACKAGE_NAME_` = "any")
  expect_same(dirname(read_settings()$cache), tempdir())
  expect_same(read_settings()$threads, 2L)
})

test_that("loading reads no setting, and R carries on after a bad one", {
  child <- in_new_r(env = c(GPUVEC_THREADS = "many"), {
    first <- list(gpu_available(), tryCatch(gpu_runif(1), error = function(e) class(e)[1]))
    Sys.setenv(GPUVEC_THREADS = "3")
    c(first, gpu_info()$threads)
  })
  expect_same(child$value, list(FALSE, "gpuvec_bad_setting", 3L))
})

test_that("with no GPU, auto says why once, cuda is an error, and cpu is silent", {
  run <- function(backend) {
    in_new_r(env = c(GPUVEC_BACKEND = backend, CUDA_VISIBLE_DEVICES = "-1"), {
      list(
        gpu_available(),
        tryCatch(sum(gpu_seq(4)) + sum(gpu_seq(2)), error = function(e) class(e)[1])
      )
    })
  }
  auto <- run("auto")
  expect_same(auto$value, list(FALSE, 13L))
  expect_length(auto$output, 1)
  expect_match(auto$output, "using the CPU, because (no|gpuvec was built without)")
  expect_same(run("cuda")$value, list(FALSE, "gpuvec_no_device"))
  expect_same(run("cpu")[1:2], list(value = list(FALSE, 13L), output = character()))
})

test_that("a GPU that the host lacks is a bad setting", {
  skip_without_gpu()
  child <- in_new_r(env = c(GPUVEC_DEVICE = "99"), tryCatch(gpu_info(), error = identity))
  expect_s3_class(child$value, "gpuvec_bad_setting")
  expect_match(conditionMessage(child$value), '`GPUVEC_DEVICE` .* "99"')
})

test_that("results do not depend on the threads, nor draws on the back end", {
  run <- function(...) {
    in_new_r(env = c(...), {
      set.seed(1)
      x <- gpu_runif(3e5)
      list(as_host(x), sum((x - 0.5) * 1e30 + x^3))
    })$value
  }
  one <- run(GPUVEC_BACKEND = "cpu", GPUVEC_THREADS = "1")
  expect_same(run(GPUVEC_BACKEND = "cpu", GPUVEC_THREADS = "3"), one)
  expect_same(withr::with_seed(1, as_host(gpu_runif(3e5))), one[[1]])
})

test_that("any text in a setting is read or refused, with no other error and no warning", {
  withr::local_seed(1)
  pieces <- c(
    0:9, "0", "1", ".", "e", "E+", "-", " ", "%", "MB", "GiB", "b", "1e999", "NA", "Inf", "0x1",
    "\n", "\u00e9", "\xff", "~", "/", "off", "auto", strrep("9", 400)
  )
  pieces <- lapply(pieces, charToRaw)
  names <- c("BACKEND", "COMPILE", "DEVICE", "THREADS", "CACHE", rep("MEMORY_LIMIT", 3))
  for (name in rep(paste0("GPUVEC_", names), 100)) {
    text <- rawToChar(unlist(sample(pieces, sample(4, 1), TRUE)))
    read <- function() {
      found <- withr::with_envvar(setNames(text, name), read_settings())
      with(found, limit_bytes >= 1 && limit_share > 0 && limit_share <= 1 && threads <= 1024)
    }
    found <- tryCatch(read(), gpuvec_bad_setting = function(e) TRUE, condition = identity)
    expect_same(found, TRUE, info = c(name, deparse(text)))
  }
})
