test_that("gpu_memory() follows arrays, gpu_free() and the collector", {
  before <- gpu_gc()$used
  x <- as_gpu(numeric(1e6))
  y <- x + 1
  gpu_free(x)
  expect_same(gpu_memory()$used - before, 8e6)
  gpu_eval(y)
  memory <- gpu_memory()
  expect_named(memory, c("used", "reserved", "peak", "limit", "free"))
  expect_same(memory$used - before, 8e6)
  expect_gte(memory$peak - before, 16e6)
  expect_gte(memory$reserved, memory$used)
  rm(y)
  expect_same(expect_invisible(gpu_gc())$used, before)
})

test_that("gpu_gc() returns the pool's memory to the driver", {
  skip_without_gpu()
  gpu_free(gpu_eval(gpu_runif(1e8)))
  cached <- gpu_memory()
  expect_gte(cached$reserved - gpu_gc()$reserved, 7e8)
})

test_that("running out of memory is an error with figures, and loses nothing", {
  x <- as_gpu(1:10)
  huge <- gpu_runif(1e14)
  error <- expect_gpuvec_error(gpu_eval(huge), "out_of_memory", "800 TB asked for")
  expect_same(c(error$asked, error$limit), c(8e14, gpu_memory()$limit))
  expect_gte(error$used, 40)
  expect_match(conditionMessage(error), "B in use, .*B allowed")
  expect_same(sum(x), 55L)
  expect_length(head(huge), 6)
})

test_that("the device itself running out is the same error", {
  skip_without_gpu()
  gpu_gc()
  memory <- gpu_memory()
  expect_gpuvec_error(gpu_eval(gpu_fill(0, (memory$limit - memory$used) %/% 8)), "out_of_memory")
  expect_same(sum(gpu_eval(gpu_fill(1, 1e6))), 1e6)
})

test_that("under a limit, loops run without the user collecting", {
  child <- in_new_r(env = c(GPUVEC_MEMORY_LIMIT = "100MB"), {
    x <- as_gpu(numeric(1e6))
    for (i in 1:1000) x <- gpu_eval(x + 1)
    total <- 0
    for (i in 1:100) total <- total + as_gpu(rep(as.double(i), 1e6))
    gpu_eval(total)
    held <- lapply(1:8, function(i) gpu_eval(x * i))
    refused <- tryCatch(gpu_eval(gpu_runif(5e6)), gpuvec_out_of_memory = function(e) e$asked)
    streamed <- sum(as_host(gpu_fill(1, 2e7) * 2))
    rm(held)
    c(mean(x), mean(total), refused, streamed, length(gpu_eval(gpu_runif(8e6))), gpu_memory()$limit)
  })
  expect_same(child$value, c(1000, 5050, 4e7, 4e7, 8e6, 1e8))
})

test_that("with no limit, a loop's garbage stays within the allowance, and is seldom collected", {
  rounds <- if (on_gpu()) 5000 else 300
  child <- in_new_r(env = c(GPUVEC_MEMORY_LIMIT = ""), {
    x <- as_gpu(numeric(1e6))
    for (i in seq_len(.(rounds))) x <- gpu_eval(x + 1)
    c(mean = mean(x), unlist(gpu_memory()), gpuvec:::cpp_collections())
  })
  found <- as.list(child$value)
  allowance <- min(8e9, found$limit / 4)
  if (!on_gpu()) allowance <- min(allowance, 512e6)
  expect_same(found$mean, rounds)
  expect_lt(found$peak, 3 * 8e6 + 2 * allowance)
  expect_lte(found$count, rounds * 8e6 / (allowance / if (on_gpu()) 2 else 8) + 1)
})

test_that("a stored array past 2^32 elements is whole", {
  skip_without_gigabytes(22)
  n <- 2^32 + 3
  x <- gpu_eval(gpu_seq(1, n) > 2^32 + 1)
  expect_same(list(sum(x), as_host(tail(x, 3))), list(2L, c(FALSE, TRUE, TRUE)))
  gpu_free(x)
})

test_that("lazy values that alone keep large inputs are stored before memory runs out", {
  child <- in_new_r(env = c(GPUVEC_MEMORY_LIMIT = "100MB"), {
    stored <- function(value, length) gpu_eval(gpu_fill(value, length))
    parts <- list()
    for (i in 1:30) parts[[i]] <- stored(i + 0, 1.25e6)[seq(1, 1.25e6, 50)]
    means <- vapply(parts, mean, 0)
    total <- 0
    for (i in 1:30) total <- total + stored(i + 0, 2.5e6)
    c(means, mean(total))
  })
  expect_same(child$value, c(1:30, 465))
})

test_that("an array too long for the host does not hide a bad argument", {
  x <- gpu_seq(1e13)
  refuses(round(x, "a"), "non-numeric")
  refuses(log(x, "a"), "non-numeric")
  refuses(x + "a", "must be a double")
  refuses(sum(x, "a"), "invalid 'type'")
  refuses(with_gpu(pnorm(x, "a")), "[Nn]on-numeric")
  expect_gpuvec_error(toString(x), "out_of_memory")
})

test_that("on a card that another process nearly fills, each first use makes room or says so", {
  local_small_card()
  child <- in_new_r(env = c(GPUVEC_COMPILE = "always", GPUVEC_CACHE = "off"), {
    x <- as_gpu(c(3, 1, 2))
    uses <- c(gpuvec:::library_checks, list(
      sort = function() identical(as_host(sort(x)), c(1, 2, 3)),
      compile = function() abs(sum(sin(x) * 3) - sum(sin(1:3) * 3)) < 1e-12,
      transfer = function() identical(as_host(as_gpu(sqrt(1:5e6))), sqrt(1:5e6))
    ))
    fill_device <- function() {
      arrays <- list()
      for (length in 2^c(25, 21, 17)) {
        repeat {
          array <- tryCatch(gpu_eval(gpu_fill(0, length)), gpuvec_out_of_memory = function(e) NULL)
          if (is.null(array)) break
          arrays <- c(arrays, list(array))
        }
      }
      arrays
    }
    t(vapply(uses, function(use) {
      held <- fill_device()
      bytes <- gpu_memory()$used
      while_full <- tryCatch(use(), gpuvec_out_of_memory = function(e) TRUE)
      rm(held)
      c(bytes < 4e9, while_full, use())
    }, logical(3)))
  })
  expect_true(all(child$value), info = toString(which(!child$value)))
})
