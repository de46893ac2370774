test_that("at top level the code, its helpers and its formulas share the global variables", {
  child <- in_new_r({
    x <- as_gpu(c(0.5, 1))
    helper <- function() mean(pnorm(x * k))
    original <- helper
    path <- search()
    script <- tempfile()
    writeLines("later <- function() sum(dnorm(x))", script)
    profile <- gpu_profile(with_gpu({
      k <- 2
      first <- helper()
      stopifnot(identical(environment(y ~ z), globalenv()), identical(search(), path))
      long <- as.double(1:1e5)
      wide <- rep_len(x, 1e5)
      for (i in 1:2) long[wide > 0.7] <- max(0, (1:2)[x > 0.7])
      library(splines)
      source(script)
      with_gpu(later())
    }))
    failed <- try(silent = TRUE, with_gpu({
      left <- helper()
      stop("no")
    }))
    list(
      c(first, profile$value, left), profile$fallbacks$call, identical(helper, original),
      setdiff(search(), path), environmentName(environment(pnorm))
    )
  })
  values <- c(mean(pnorm(1:2)), sum(dnorm(c(0.5, 1))), mean(pnorm(1:2)))
  expect_equal(child$value, list(values, character(), TRUE, "package:splines", "stats"))
  expect_same(grep("masked", child$output, value = TRUE), character())
})

test_that("the frame has its own parent again after an error, and a package's is left alone", {
  home <- environment()
  f <- function() {
    try(with_gpu(stop(max(1, 2))), silent = TRUE)
    parent.env(environment())
  }
  expect_same(f(), home)
  code <- as.call(list(with_gpu, bquote(max(0, .(as_gpu(3))))))
  for (frame in list(baseenv(), asNamespace("tools"))) expect_no_fallback(eval(code, frame))
})

test_that("code of a thousand nested terms works", {
  skip_if(grepl("asan", Sys.getenv("LD_PRELOAD")), "AddressSanitizer takes more of the stack")
  nest <- function(code, first, depth = 1000) {
    Reduce(function(inner, k) do.call(substitute, list(code, list(. = inner))), 1:depth, first)
  }
  programs <- list(
    nest(quote(. + x), quote(x)), nest(quote(c(.)), quote(x)), nest(quote(.[1]), quote(x)),
    nest(quote(max(0, .)), quote(x)), nest(quote(if (FALSE) 0 else .), quote(max(0, x))),
    call("all.vars", call("~", quote(y), nest(quote(. + v), 1))),
    nest(quote(ifelse(x < 0, 0, .)), 7, depth = 400)
  )
  file <- withr::local_tempfile()
  saveRDS(programs, file)
  # A process of its own has the whole stack.
  child <- in_new_r(lapply(list(1, as_gpu(1)), function(x) {
    lapply(readRDS(.(file)), function(code) {
      as_host(list(eval(call("with_gpu", code)), gpu_function(as.function(list(code)))()))
    })
  }))
  expected <- lapply(list(1001, 1, 1, 1, 1, c("y", "v"), 7), function(value) list(value, value))
  expect_same(child$value, list(expected, expected))
})
