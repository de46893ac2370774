test_that("a lazy array's passes are shown, and nothing is computed", {
  x <- as_gpu(1:10 / 2)
  y <- exp(-x^2) + x
  profile <- gpu_profile(output <- capture.output(source <- gpu_explain(y)))
  expect_identical(profile$launches, 0)
  expect_identical(
    output, "Pass 1 writes 10 elements, and reads 1 array: square, negate, exp, add."
  )
  expect_match(source, "__global__.*gpuvec_fused")
  expect_output(expect_identical(gpu_explain(x), character()), "No pass")
  expect_error(gpu_explain(1:3), "`x` must be", class = "gpuvec_bad_argument")

  for (k in 1:70) y <- sqrt(y)
  expect_output(expect_gt(length(gpu_explain(y)), 1), "Pass 2")
  expect_identical(gpu_profile(gpu_eval(y))$launches, 2)
})

test_that("a loop's pass, or its reason, is shown, and it draws and changes nothing", {
  set.seed(1)
  seed <- .Random.seed
  out <- numeric(100)
  total <- 0
  secret_name <- 3
  expect_snapshot({
    source <- gpu_explain(replicate(1e5, median(rnorm(15, secret_name))))
    gpu_explain(gpu_replicate(10, rexp(1)))
    gpu_explain(for (i in 1:100) {
      out[i] <- rexp(1)
      total <- total + i / 3
    })
    gpu_explain(for (i in 2:100) out[i] <- out[i - 1])
    gpu_explain(sapply(1:9, function(i) runif(i)))
  })
  expect_match(source, "__global__")
  expect_false(grepl("secret", source))
  expect_identical(list(.Random.seed, out, total), list(seed, numeric(100), 0))
})
