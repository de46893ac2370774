test_that("assignment never changes another name's array", {
  x <- as_gpu(as.double(1:100))
  y <- x
  y[1] <- 0
  y[[2]] <- -1
  expect_s3_class(y, "gpu_array")
  expect_same(as_host(x), as.double(1:100))
  expect_same(as_host(y), c(0, -1, 3:100))
})

test_that("random assignments give R's values, attributes, warnings and errors", {
  withr::local_seed(33)
  for (case in seq_len(700)) {
    x <- random_array()
    value <- awkward_vector(one_of(c(0, 1, 1, 1, 2, 3, 4)))
    subscripts <- random_subscripts(x)
    arguments <- subscript_case("[<-", x, subscripts, value = value)
    may_fail(do.call(expect_on_device, c(arguments, observe = observer_for(subscripts))))
  }
})

test_that("[[ and [[<- follow R", {
  withr::local_seed(34)
  single <- function(n) one_of(list(1, 2.5, n, n + 2, 0, "a", "new", TRUE, 1:2, NA_real_))
  for (case in seq_len(200)) {
    x <- random_array()
    subscripts <- lapply(if (is.array(x) && runif(1) < 0.7) dim(x) else length(x), single)
    value <- awkward_vector(one_of(c(0, 1, 1, 1, 1, 2)))
    may_fail(do.call(expect_on_device, c(subscript_case("[[", x, subscripts), tidy = blur_missing)))
    may_fail(do.call(expect_on_device, subscript_case("[[<-", x, subscripts, value = value)))
  }
})

test_that("a factor subscripts by its codes", {
  expect_on_device(replace, 7, factor(c("p", "q")), 1)
})

test_that("the value need not be named", {
  expect_on_device(`[<-`, 1:3, 2, 9L)
  expect_on_device(`[[<-`, 1:3, 2, 9L)
  expect_on_device(`[<-`, 1:3, 0.5)
  expect_gpuvec_error(`[<-`(as_gpu(1:3)), "bad_argument", "`value`")
})

test_that("length<- follows R", {
  for (x in list(c(a = 1, b = 2), matrix(1:4, 2), logical(), 1i)) {
    for (n in list(0, 1, 2.9, 4, 7, -1, NA, 1:2)) may_fail(expect_on_device(`length<-`, x, n))
  }
})

test_that("assignment keeps other attributes, and takes text and lists through the host", {
  x <- as_gpu(1:3)
  attr(x, "unit") <- "m"
  x[5] <- 2.5
  expect_same(as_host(x), structure(c(1, 2, 3, NA, 2.5), unit = "m"))
  expect_like_base(function(x) replace(x, 1, "a"), 1:4)
  expect_like_base(function(x) replace(x, 1, list(NULL)), 1:4)
  must_fail(expect_on_device(function(x) replace(x, 1, NULL), 1:4))
})

test_that("of repeated subscripts the last wins, at every length", {
  withr::local_seed(35)
  in_each_mode(for (n in c(awkward_lengths[-1], 1e6 + 1)) {
    i <- sample(ceiling(n / 8), n, replace = TRUE)
    expect_on_device(replace, numeric(n), i, seq_len(n), info = n)
  })
})

test_that("a refused assignment leaves the array as it was", {
  m <- gpu_fill(0, c(100, 100))
  m[1] <- 1
  before <- as_host(m)
  expect_gpuvec_error(m[101, ] <- 1, "bad_argument", "out of bounds")
  expect_gpuvec_error(m[, 1] <- 1:3, "bad_argument", "multiple")
  expect_gpuvec_error(m[as_gpu(c(1, NA))] <- 1:2, "bad_argument", "NAs")
  expect_gpuvec_error(m[1e19] <- 1, "bad_argument", "longest")
  expect_gpuvec_error(m[1e15] <- 1, "out_of_memory")
  expect_same(as_host(m), before)
})

test_that("assigning a number under a mask fuses", {
  x <- gpu_eval(gpu_runif(1000))
  expect_same(counts_of(sum(replace(x, x < 0.5, 0))), c(launches = 1, uploads = 0, downloads = 0))
})

test_that("a loop that fills a matrix, and reads what it wrote, does not copy it", {
  fill <- function(paths) {
    for (j in 2:200) paths[, j] <- paths[, j - 1] * 0.5 + j
    paths
  }
  start <- matrix(runif(2e5), 1000)
  on_device <- as_gpu(start)
  # One copy, the values that it replaced, and the columns that were read.
  expect_lte(peak_of(paths <- fill(on_device)), 3 * 8 * length(start))
  expect_same(as_host(paths), fill(start))
  expect_same(as_host(on_device), start)
})

test_that("every earlier version of an array stays readable", {
  withr::local_seed(36)
  in_each_mode({
    plain <- list(as.double(1:20000))
    versions <- list(as_gpu(plain[[1]]))
    doubled <- list()
    for (step in 1:80) {
      from <- if (runif(1) < 0.9) step else sample(step, 1)
      i <- sample(20000, one_of(c(1, 5, 300)), replace = TRUE)
      value <- runif(one_of(c(1, length(i))))
      plain[[step + 1]] <- replace(plain[[from]], i, value)
      versions[[step + 1]] <- replace(versions[[from]], i, value)
      if (step %% 16 == 0) doubled <- c(doubled, list(2 * versions[[step + 1]]))
    }
    expect_gt(sum(vapply(versions, cpp_state, "") == "lazy"), 40)
    gpu_free(versions[[81]])
    readers <- list(
      as_host, function(x) as_host(gpu_eval(x)), function(x) as_host(x + 0),
      function(x) as_host(unserialize(serialize(x, NULL))), function(x) .subset(x, 1:20000)
    )
    for (k in sample(80)) expect_same(one_of(readers)(versions[[k]]), plain[[k]], info = k)
    expect_same(as_host(doubled), lapply(plain[1:5 * 16 + 1], `*`, 2))
  })
})

test_that("an array can be assigned into itself", {
  shuffle <- function(x) {
    x[1] <- 7
    x[2:1001] <- x[1:1000]
    x[length(x):1] <- x # nolint: seq_linter.
    x[x[1:5]] <- x[6:10]
    x
  }
  expect_on_device(shuffle, as.double(1:5000))
})

test_that("lazy readers of an earlier version force no copy, and keep their values", {
  m <- as_gpu(matrix(0, 1000, 200))
  m[, 1] <- 1
  readers <- list()
  peak <- peak_of(for (j in 2:40) {
    m[, j] <- j
    expect_same(sum((m * 2)[, j]), 2000 * j)
    readers[[j]] <- m + 1
  })
  expect_lt(peak, 2 * 8 * length(m))
  for (j in c(40, 2, 17)) expect_same(sum(readers[[j]]), 1000 * (200 + sum(1:j)))
  expect_same(sum(m), 1000 * sum(1:40))
})
