test_that("a profile gives each statement's line, place and reason", {
  script <- withr::local_tempfile(lines = c(
    "# A comment", "x <- sort(rnorm(1e5))", "", "smooth <- runmed(x,", "  11)", "e <- rexp(1e5)",
    "total <- sum(e)", "for (i in 1:1e4) total <- total + i", "fit <- lowess(e[1:100])",
    "r <- mean(x * x) + mean(pt(x * 2, 3, ncp = 1))", "small <- 1 + 1"
  ))
  before <- ls(globalenv())
  withr::defer(rm(list = setdiff(ls(globalenv()), before), envir = globalenv()))
  lines <- gpu_profile(gpu_script(script))$lines
  expect_named(lines, c("line", "code", "seconds", "launches", "where", "reason"))
  expect_identical(lines$line, c(2L, 4L, 6:11))
  expect_identical(lines$launches > 0, lines$where != "host")
  expect_snapshot(writeLines(paste0(lines$code, "\n  ", lines$where, ": ", lines$reason)))
  printed <- utils::capture.output(returned <- gpu_script(script, profile = TRUE))
  expect_identical(returned$code, lines$code)
  expect_lte(max(nchar(printed)), 80)
})

test_that("blocks have lines under each door, and a door in a loop has one row for each", {
  x <- gpu_eval(gpu_runif(1000))
  block <- quote({
    total <- sum(x)
    text <- toString(x)
    NULL
  })
  for (code in list(block, call("with_gpu", block), call("gpu_run", block))) {
    expect_identical(eval(call("gpu_profile", code))$lines$where, c("device", "both", "host"))
  }
  lines <- gpu_profile(for (k in 1:3) with_gpu(sum(x)))$lines
  expect_identical(lines[c("code", "launches")], data.frame(code = "sum(x)", launches = 3))
  expect_identical(gpu_profile(sum(x))$lines$where, "device")
})

test_that("a loop that compiles is not said to have run in R", {
  m <- matrix(sin(1:4e5), ncol = 20)
  withr::local_options(gpuvec.min_length = 1)
  code <- quote(gpu_run(apply(m, 1, function(row) t.test(row)$p.value)))
  eval(code)
  lines <- eval(call("gpu_profile", code))$lines
  expect_identical(lines[c("where", "reason")], data.frame(where = "device", reason = ""))
})

test_that("lines print with the slowest first, in 80 columns", {
  lines <- data.frame(
    line = 1:3, code = c("a <- 1", strrep("long(", 30), "b <- 2"), seconds = c(0.001, 2, 0.5),
    launches = c(0, 1200, 0), where = c("host", "both", "host"),
    reason = c("Unsaid.", strrep("A reason. ", 12), "Another.")
  )
  expect_snapshot(print_lines(lines, Inf))
  expect_snapshot(print_lines(lines, 1))
})
