test_that("gpu_profile() counts kernels and bytes, and computes the value", {
  values <- runif(1000)
  profile <- gpu_profile(y <- as_gpu(values) + 1:1000)
  expect_named(profile, c(
    "value", "seconds", "launches", "compiles", "uploads", "downloads", "bytes_up", "bytes_down",
    "fallbacks", "lines", "waits"
  ))
  expect_same(unlist(profile[c(3, 5:8)], use.names = FALSE), c(1, 2, 0, 12000, 0))
  expect_same(cpp_state(profile$value), "stored")
  expect_same(
    counts_of(as_host(y), c("downloads", "bytes_down")), c(downloads = 1, bytes_down = 8000)
  )
  expect_output(print(profile), "uploads: +2 \\(12 kB\\)")
})

test_that("a fallback is named by the call that the user wrote", {
  x <- as_gpu(runif(100))
  profile <- gpu_profile(list(cut(x, 2), c(x, "a"), x == "a", toString(x), sd(x), fft(x + 1)))
  expect_same(unique(profile$fallbacks$fun), c("cut", "c", "==", "toString", "sd", "fft"))
  expect_same(
    profile$fallbacks[1, ],
    data.frame(
      call = "cut(x, 2)", fun = "cut", cause = "cut(x, 2)", direction = "down", bytes = 800,
      reason = "`cut()` runs on the device only where with_gpu() or gpu_function() reaches it."
    )
  )
  expect_match(profile$fallbacks$cause[5], "^var\\(")
  expect_output(print(profile), "cut(x, 2)", fixed = TRUE)
})

test_that("profiles nest, and survive an error", {
  x <- as_gpu(c(2, 1))
  outer <- gpu_profile({
    inner <- gpu_profile(toString(x))
    try(gpu_profile(stop("no")), silent = TRUE)
    xtfrm(x)
  })
  expect_same(inner$fallbacks$fun, "toString")
  expect_same(outer$fallbacks$fun, c("toString", "xtfrm"))
  expect_null(the$fallbacks)
})

test_that("a large fallback gives one note for each function, or an error if asked", {
  the$noted <- NULL
  large <- gpu_runif(1e5)
  withr::local_options(gpuvec.fallback = NULL)
  expect_silent(xtfrm(gpu_runif(10)))
  expect_message(xtfrm(large), "`xtfrm` pulled an array of 800 kB", class = "gpuvec_note")
  expect_silent(xtfrm(large))
  expect_message(var(large + 1), "`var`")
  expect_silent(as_host(large))

  options(gpuvec.fallback = "error")
  expect_gpuvec_error(xtfrm(large), "fallback_error", "`xtfrm`")
  expect_gpuvec_error(var(large), "fallback_error", "`var`")
  expect_same(cpp_state(large), "lazy")

  options(gpuvec.fallback = "never")
  expect_gpuvec_error(xtfrm(large), "bad_setting", 'gpuvec.fallback.* "never"')
})
