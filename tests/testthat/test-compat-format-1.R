# It goes through every kind of wrapper and mask.
everything <- function(x, frame) {
  spread <- function(v) max(v) - min(v)
  frame[1, ]$dist <- 0
  long <- 1:1e5
  long[] <- rep_len(stats::pnorm(apply(x, 1, spread), 1e5, 1e5), 1e5)
  square <- crossprod(x[, 1:2])
  diag(square) <- 1
  list(
    ifelse(long > 0.5, long, 0), c(1, x[1, ]), square, frame[2:1, ], unlist(list(x[, 1], 2)),
    vapply(1:2, function(k) x[, k], numeric(nrow(x))), sapply(1:2, function(k) x[, k]), sd(x)
  )
}
environment(everything) <- globalenv()

use_functions <- function(functions, x = gpuvec::as_gpu(state.x77)) {
  list(functions$whole(x, cars), functions$front(0, x), functions$inner(x))
}
environment(use_functions) <- globalenv()

expected <- use_functions(list(whole = everything, front = max, inner = colMeans), state.x77)

test_that("functions that are saved now are small, and need only the names that must stay", {
  lasting <- c("dispatch_object", "forward_call", "masked_binding")
  code <- sprintf("%1$s <- gpuvec:::%1$s", lasting)
  routine <- ".onLoad <- function(...) assign('%1$s', gpuvec:::`%1$s`, topenv())"
  code <- c(code, sprintf(routine, "_gpuvec_cpp_look_up"))
  library <- local_package("future", "gpuvec", lasting, code)
  functions <- list(
    whole = compiler::cmpfun(gpu_function(everything)), front = gpu_function(max),
    inner = evalq(with_gpu(function(x) colMeans(x)), globalenv()),
    generic = gpu_function(as.function(alist(x = NULL, UseMethod("toString")), globalenv())),
    compare = gpu_function(all.equal)
  )
  size <- function(f) length(serialize(utils::removeSource(f), NULL))
  before <- vapply(functions[-1], size, 0)
  use_functions(functions)
  expect_lt(max(before, vapply(functions[-1], size, 0)), 20000)
  # In this format a string follows its length. All that names gpuvec will name that package.
  text <- rawToChar(serialize(functions, NULL, ascii = TRUE))
  file <- withr::local_tempfile()
  writeLines(gsub("\n6\ngpuvec\n", "\n6\nfuture\n", text, fixed = TRUE), file)
  child <- in_new_r({
    loadNamespace("future", .(library))
    functions <- readRDS(.(file))
    profile <- gpu_profile(.(use_functions)(functions))
    asked <- list(functions$generic(as_gpu(1:2)), functions$compare(1, as_gpu(1)))
    list(as_host(profile$value), profile$fallbacks$call, asked)
  })
  expect_equal(child$value, list(expected, character(), list("1, 2", TRUE)))
})

test_that("a fit keeps no mask, and opens without gpuvec", {
  fit <- quote(lm(dist ~ pmax(speed, 10), cars[-1, ]))
  users <- function(body) as.function(list(body), globalenv())
  fits <- list(
    users(call("with_gpu", fit))(), gpu_function(users(fit))(),
    eval(call("with_gpu", fit), globalenv()),
    gpu_function(users(bquote(lapply(1, function(k) .(fit))[[1]])))()
  )
  for (made in fits) {
    expect_length(grepRaw("gpuvec", serialize(made, NULL)), 0)
    expect_equal(predict(made, cars), predict(eval(fit), cars))
  }
})

test_that("functions saved in format 1 still run on the device", {
  profile <- gpu_profile(use_functions(readRDS(test_path("fixtures", "functions-format-1.rds"))))
  expect_equal(as_host(profile$value), expected)
  expect_same(profile$fallbacks$call, character())
})

test_that("closures and models that with_gpu() made in format 1 still run", {
  saved <- readRDS(test_path("fixtures", "masked-format-1.rds"))
  assign("kind.matrix", function(x) "matrix", environment())
  x <- as_gpu(state.x77)
  profile <- gpu_profile(list(
    saved$closure(x), saved$product(x), saved$factory(2)(x), saved$filling(x), saved$generic(x),
    saved$density(x, log = TRUE)
  ))
  expect_equal(as_host(profile$value), list(
    2 * pnorm(apply(state.x77, 1, function(v) diff(range(v))), 1e5, 1e5), rowSums(state.x77) * 3,
    rowSums(state.x77) * 2, sum(rep_len(colMeans(state.x77), 1e5)) + 1e5, "matrix",
    dnorm(state.x77, log = TRUE)
  ))
  expect_same(profile$fallbacks$call, character())

  model <- lm(dist ~ pmax(speed, 10), cars[1:40, ])
  expect_equal(predict(saved$model, cars), predict(model, cars))
  expect_equal(coef(update(saved$model, data = cars)), coef(update(model, data = cars)))
  model <- glm(am ~ pmin(wt, 4), binomial, mtcars[-1, ])
  expect_equal(predict(saved$top_model, mtcars), predict(model, mtcars))
})

test_that("functions saved in format 2 still run on the device", {
  saved <- readRDS(test_path("fixtures", "masked-format-2.rds"))
  assign("kind.matrix", function(x) "matrix", environment())
  x <- as_gpu(state.x77)
  profile <- gpu_profile(list(
    saved$whole(x), saved$closure(x), saved$generic(x), saved$density(x), saved$wrappers[[1]](0, x),
    saved$wrappers[[2]](x), saved$wrappers[[2]](1:3)
  ))
  expect_equal(as_host(profile$value), list(
    pnorm(apply(state.x77, 1, function(v) diff(range(v))), 1e5, 1e5), rowSums(state.x77)[1:2],
    "matrix", dnorm(state.x77), max(state.x77), sd(state.x77), 1
  ))
  expect_same(profile$fallbacks$call, character())
})
