test_that("an expression is lazy, and then one kernel with its reduction", {
  x <- as_gpu(runif(1e5))
  lazy <- counts_of({
    y <- (x - 0.5)^2 * gpu_runif(1e5) + gpu_seq(1e5) / gpu_fill(3, 1e5)
    NULL
  })
  expect_same(lazy, c(launches = 0, uploads = 0, downloads = 0))
  expect_same(counts_of(mean(y > 1)), c(launches = 1, uploads = 0, downloads = 0))
  expect_same(peak_of(sum(x * 2 + x / 3)), 0)
  expect_same(peak_of(gpu_eval(x * 2 + x / 3 - 1)), 8e5)
})

test_that("a host operand is captured when the operation is called", {
  values <- c(1, 2, 3)
  y <- as_gpu(c(10, 20, 30)) + values
  values[1] <- 100
  expect_same(as_host(y), c(11, 22, 33))
})

test_that("long chains, leaning either way, give R's bits in few kernels", {
  chain <- function(step) function(x) Reduce(function(y, i) step(y, x, i), 1:2000, x)
  left <- chain(function(y, x, i) y + x * i)
  right <- chain(function(y, x, i) x / i - y)
  values <- seq(0.1, 10, by = 0.1)
  expect_like_base(left, values)
  expect_like_base(right, values)
  expect_lt(counts_of(left(as_gpu(values)), "launches"), 40)
})

test_that("a value used twice at each step does not double the work", {
  expect_like_base(function(y) Reduce(function(y, i) (y + y) / 2 + 1, 1:300, y), c(1, 2, 3))
})

test_that("a loop of 1e5 steps finishes in bounded memory", {
  y <- as_gpu(numeric(10))
  expect_lt(peak_of(for (i in seq_len(1e5)) y <- y + 1), 1e6)
  expect_same(as_host(y), rep(1e5, 10))
})

test_that("expressions that outgrow a kernel's registers, arguments or warnings are split", {
  many_live <- function(x) {
    terms <- lapply(1:60, function(i) x + x * i)
    Reduce(`+`, terms) * Reduce(`-`, rev(terms))
  }
  few_nodes <- function(x) {
    terms <- Reduce(function(y, i) y + x, 1:60, x, accumulate = TRUE)
    Reduce(`-`, rev(terms))
  }
  complex_scalars <- function(x) Reduce(`+`, complex(real = 1:200, imaginary = -1), x)
  in_each_mode({
    expect_like_base(many_live, c(0.5, 2))
    expect_like_base(few_nodes, c(0.5, 2))
    expect_like_base(complex_scalars, c(1i, 2))
    expect_like_base(function(x) Reduce(`+`, rep(list(x), 100)), c(1L, 22000000L))
  })
})

test_that("a costly value is stored when it is used again, and a cheap one is not", {
  x <- as_gpu(runif(1000))
  costly <- x^1.7
  cheap <- x + 1
  first <- c(sum(costly), sum(cheap))
  expect_same(c(cpp_state(costly), cpp_state(cheap)), c("lazy", "lazy"))
  expect_same(c(sum(costly * 1), sum(cheap * 1)), first)
  expect_same(c(cpp_state(costly), cpp_state(cheap)), c("stored", "lazy"))
})

test_that("a cheap value of several arrays is stored at its third use, so iterations stay short", {
  x <- as_gpu(runif(1000))
  both <- x + as_gpu(runif(1000))
  one <- x + 1
  states <- replicate(3, {
    expect_same(c(sum(both), sum(one)) > 0, c(TRUE, TRUE))
    c(cpp_state(both), cpp_state(one))
  })
  expect_same(states, rbind(c("lazy", "lazy", "stored"), "lazy"))
})

test_that("storing a value that was summed does not store its parts too", {
  y <- as_gpu(runif(1000))^1.7 + 1
  sum(y)
  expect_same(peak_of(gpu_eval(y)), 8000)
})

test_that("random expressions agree with R", {
  withr::local_seed(17)
  grow <- function(depth) {
    if (depth == 0) {
      return(sample(list(quote(a), quote(b), quote(c), quote(a), 2L, 0.25), 1)[[1]])
    }
    operator <- sample(c("+", "-", "*", "/", "+", "*", "<", "==", ">="), 1)
    call(operator, grow(depth - 1), grow(sample(depth, 1) - 1))
  }
  for (trial in 1:30) {
    f <- function(a, b, c) NULL
    body(f) <- call("+", quote(a), grow(5))
    n <- sample(c(1, 6, 66, 2052, 6000), 1)
    a <- sample(awkward$double, n, replace = TRUE)
    b <- sample(awkward$integer, n, replace = TRUE)
    c <- rnorm(min(n, sample(3, 1)))
    expected <- blur_missing(outcome(f(a, b, c)))
    in_each_mode(expect_same(
      blur_missing(outcome(f(as_gpu(a), as_gpu(b), as_gpu(c)))), expected, deparse1(body(f))
    ))
  }
})
