# Random programs over awkward values, against base R.

real_type <- function() one_of(c("logical", "integer", "double", "double"))

test_that("random programs give R's values, attributes, warnings and errors", {
  withr::local_seed(56)
  with_compiling("never", for (case in seq_len(600)) {
    x <- random_array(one_of(c(0, 0, 0, 2)), real_type())
    y <- if (runif(1) < 0.5) x[] * 1L else random_array(0, real_type())
    may_fail(expect_program_like_base(random_program(one_of(1:4)), x, y))
  })
})

test_that("random programs work at awkward lengths, in both kinds of kernel", {
  withr::local_seed(57)
  for (n in c(awkward_lengths, awkward_lengths, 1e6 + 1, 3e6 + 1)) {
    program <- random_program(if (n > 1e6) 2 else 3)
    x <- awkward_vector(n, real_type())
    y <- awkward_vector(n, real_type())
    in_each_mode(expect_program_like_base(program, x, y))
  }
})

test_that("a stencil that a loop feeds its own result does bounded work", {
  diffuse <- function(u) {
    n <- length(u)
    for (step in 1:60) u <- c(0, (u[-c(1, 2)] + u[-c(n - 1, n)]) / 2, 0)
    u
  }
  start <- runif(1000)
  profile <- gpu_profile(diffuse(as_gpu(start)))
  expect_same(as_host(profile$value), diffuse(start))
  expect_lte(profile$launches, 60)
})

test_that("a long loop of assignments to elements finishes in bounded memory", {
  count_up <- function(x) {
    for (k in 2:3000) x[k] <- x[k - 1] + 1
    x
  }
  x <- gpu_fill(0, 1e6)
  expect_lt(peak_of(result <- count_up(x)), 5 * 8e6)
  expect_same(as_host(result), count_up(numeric(1e6)))
})
