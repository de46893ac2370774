test_that("a script prints what it prints under Rscript, and fails alike", {
  inner <- withr::local_tempfile(lines = c(
    'cat(sys.nframe(), is.character(sys.frame(1)$ofile), "\\n")', "z <- sum(runif(1000) > 0.5)"
  ))
  expect_like_rscript(args = c("p", "--q"), status = 1L, c(
    "set.seed(1)", "x <- rnorm(1000)", "summary(x); invisible(2); .Last.value",
    "f <- function() c(sys.nframe(), length(sys.calls()), sys.parent())", "1 + f(); sys.nframe()",
    "g <- function() eval(quote(v), sys.parent())", "(function(v) 1 + g())(5)",
    "commandArgs(TRUE)", 'evalq(commandArgs(TRUE), asNamespace("utils"))',
    'warning("top")', 'as.integer("a") + 1', "y <- log(x)", 'cat("after\\n")',
    "for (i in 1:12) warning(i)", "warnings()[1]", "h <- function(x) { # a comment", "x + 1 }", "h",
    sprintf("source(%s); z", deparse(inner)), "library(tools); search()[1:3]",
    'setClass("P", representation(x = "numeric"))',
    'setMethod("+", c("P", "P"), function(e1, e2) new("P", x = e1@x + e2@x))',
    'new("P", x = 1) + new("P", x = 2)', "try(1 + nothing)", "options(keep.source = TRUE)",
    "h <- function(x)   x # kept", "h", "a <- function() sapply(1, function(i) b() + 1)",
    'b <- function() for (i in 1:2) stop("failed at ", max(sqrt(x), na.rm = TRUE) > 0)', "a()", "2"
  ))
})

test_that("statements run up to an error of syntax, or of the top level", {
  scripts <- list(
    c("1", "if (TRUE) {", " a <- 1", " b c", "}"), "1; y z", c("1", "f <- function() {"),
    c("1", "1 + nothing")
  )
  for (script in scripts) expect_like_rscript(script, status = 1L)
  going_on <- c("options(error = expression(NULL))", 'stop("a")', "2", "q(status = 3)")
  expect_like_rscript(going_on, status = 3L)
})

test_that("line ends, a byte-order mark and accents do what they do under Rscript", {
  text <- charToRaw(enc2utf8('x <- "\u00e9t\u00e9\r\nb"\r\nnchar(x, "bytes")\r\ncat(x, "\\n")'))
  expect_like_rscript(text)
  outputs <- both_outputs(c(as.raw(c(0xef, 0xbb, 0xbf)), text))
  expect_identical(outputs$found, outputs$expected)
})

test_that("an interrupt ends a script as it ends Rscript", {
  skip_on_os("windows")
  script <- c("1", "x <- runif(1000) + 1", "{ tools::pskill(Sys.getpid(), 2); Sys.sleep(9) }", "2")
  expect_like_rscript(script, status = 1L)
})

test_that("data.table prints as it does at the top level", {
  skip_if_not_installed("data.table")
  expect_like_rscript(c("library(data.table)", "d <- data.table(a = 1:2)", "d[, b := 2]", "d"))
})

test_that("within R, handlers hear a script's conditions", {
  script <- withr::local_tempfile(lines = c('warning("first")', 'stop("second")'))
  expect_warning(error <- expect_error(gpu_script(script), "^second$"), "^first$")
  expect_null(conditionCall(error))
  refuses(gpu_script("no such.R"), "cannot open file 'no such.R': No such file or directory")
  refuses(gpu_script(tempdir()), "it is a directory")
  refuses(gpu_script(script, args = 1), "`args` must be text")
  refuses(gpu_script(c(script, script)), "one file")
})
