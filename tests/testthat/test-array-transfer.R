test_that("every type and length survives a round trip", {
  withr::local_seed(1)
  for (type in names(awkward)) {
    for (n in awkward_lengths) {
      values <- sample(awkward[[type]], n, replace = TRUE)
      x <- as_gpu(values)
      expect_same(list(typeof(x), length(x), as_host(x)), list(type, length(values), values))
    }
  }
})

test_that("transfers of many chunks keep every element in its place", {
  withr::local_seed(2)
  for (n in c(2^19 + 1, 5e6 + 3)) {
    values <- runif(n)
    expect_same(as_host(as_gpu(values)), values)
    expect_same(as_host(as_gpu(values, "single")), to_single(values))
  }
})

test_that("a compact sequence is uploaded without being expanded", {
  values <- seq_len(3e6)
  x <- as_gpu(values)
  expect_match(capture.output(.Internal(inspect(values)))[1], "compact")
  expect_same(as_host(x), values)
})

test_that("names, dim and dimnames are kept, and other attributes are not", {
  for (values in list(precip, state.x77, unclass(Titanic), array(1:3, 3, list(letters[1:3])))) {
    expect_same(as_host(as_gpu(values)), values)
  }
  expect_same(as_host(as_gpu(structure(1:2, unit = "m"))), 1:2)
})

test_that("a data frame becomes a matrix and a time series its values", {
  expect_same(as_host(as_gpu(mtcars)), as.matrix(mtcars))
  expect_same(as_host(as_gpu(Nile)), as.vector(Nile))
  expect_same(colnames(as_gpu(EuStockMarkets)), colnames(EuStockMarkets))
})

test_that("as_gpu() names what it refuses", {
  expect_gpuvec_error(as_gpu("a"), "bad_argument", '`x` must be .* not "a"')
  expect_gpuvec_error(as_gpu(letters), "bad_argument", "a character vector of length 26")
  expect_gpuvec_error(as_gpu(factor(1:3)), "bad_argument", "class factor")
  expect_gpuvec_error(as_gpu(Sys.Date()), "bad_argument", "class Date")
  expect_gpuvec_error(as_gpu(list(1, 2)), "bad_argument", "a list of length 2")
  expect_gpuvec_error(as_gpu(NULL), "bad_argument", "not NULL")
  expect_gpuvec_error(as_gpu(as.raw(1)), "bad_argument", "raw")
  expect_gpuvec_error(as_gpu(sum), "bad_argument", "a function")
  expect_gpuvec_error(as_gpu(iris), "bad_argument", "`x\\$Species` .* factor")
  expect_gpuvec_error(as_gpu(1, "half"), "bad_argument", '`precision` .* "half"')
  expect_gpuvec_error(as_gpu(1, NA_character_), "bad_argument", "`precision`")
})

test_that("as_host() goes through lists and leaves the rest", {
  nested <- function(f) list(a = f(1:3), b = list(f(2.5), "text", NULL), c = mean)
  expect_same(as_host(nested(as_gpu)), nested(identity))
  frame <- cars
  frame$speed <- as_gpu(cars$speed)
  expect_same(as_host(frame), cars)
  for (other in list(NULL, letters, iris, quote(a + b), as.POSIXlt("2020-01-01"), globalenv())) {
    expect_same(as_host(other), other)
  }
})

test_that("is_gpu() follows the class", {
  x <- as_gpu(1:3)
  expect_same(
    c(is_gpu(x), is_gpu(1:3), is_gpu(list(x)), is_gpu(unclass(x))), c(TRUE, FALSE, FALSE, FALSE)
  )
})

test_that("gpu_eval() stores once, and returns its argument invisibly", {
  x <- gpu_seq(1000) / 2
  expect_same(counts_of(expect_invisible(gpu_eval(list(x, "other"))), "launches"), c(launches = 1))
  expect_same(cpp_state(x), "stored")
  expect_same(counts_of(gpu_eval(x), "launches"), c(launches = 0))
  expect_same(gpu_eval(1:3), 1:3)
})

test_that("a freed array is an error under every name, and its results live on", {
  x <- as_gpu(as.double(1:100))
  alias <- x
  derived <- list(x + 1, as_gpu(x), `dim<-`(x, c(10, 10)), `names<-`(x, 1:100), as.double(x))
  gpu_free(x)
  expect_null(gpu_free(x))
  uses <- list(
    as_host, as_gpu, gpu_eval, gpu_precision, sum, mean, print, is.na, as.integer, sqrt, var, c,
    function(x) x + 1, function(x) -x, function(x) x[1], function(x) x[[1]],
    function(x) .subset2(x, 1), function(x) gpu_runif(2, x), function(x) serialize(x, NULL)
  )
  for (use in uses) expect_gpuvec_error(use(alias), "freed")
  expect_gpuvec_error(gpu_vecadd(1:100, x), "freed", "`b`")
  expect_same(vapply(derived, sum, 0), c(5150, 5050, 5050, 5050, 5050))
  expect_gpuvec_error(gpu_free(1:3), "bad_argument", "`x`")
})

test_that("as_host() keeps every class but gpu_array", {
  expect_same(as_host(I(as_gpu(1:2))), I(1:2))
  for (classes in list(c("mine", "gpu_array"), c("mine", "gpu_array", "yours"))) {
    x <- structure(as_gpu(c(1, 2)), class = classes)
    expect_same(as_host(x * 2), structure(c(2, 4), class = setdiff(classes, "gpu_array")))
  }
})
