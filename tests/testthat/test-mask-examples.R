# tools/compare-examples.R runs all the pages, and ?gpu_run names those that differ.

test_that("a sample of R's and MASS's examples gives R's results under gpu_run()", {
  skip_if_not_installed("MASS")
  skip_under_sanitizer("it is too long")
  files <- tryCatch(
    write_pages(c("base", "stats", "MASS"), withr::local_tempdir(), share = 1 / 10),
    error = function(error) skip("this R has no help pages")
  )
  skip_if(length(files) == 0, "this R has no help pages")
  observe <- function(mode) observe_in_new_r(files, mode, test_path("helper-examples.R"))
  expected <- observe("plain")
  again <- observe("plain")
  for (mode in c("heard", "unheard")) {
    found <- observe(mode)
    differences <- page_differences(found, expected, again)
    unknown <- differences[!names(differences) %in% names(known_differences)]
    expect_same(paste(names(unknown), unknown), character())
    expect_gt(attr(found, "launches"), 200)
  }
  expect_gt(length(expected), 60)
})

test_that("the comparison notices each kind of difference", {
  statement <- function(value = 1, text = "[1] 1.5", warnings = character(), seed = 1) {
    list(list(list(
      code = "f()", value = digest_of(value), text = text, warnings = warnings, seed = seed
    )))
  }
  differ <- function(...) page_differences(statement(...), statement(), statement())
  expect_length(differ(value = 1 + 1e-12, text = "[1]  1.5000001"), 0)
  for (value in list(1.001, 1L, c(a = 1), NA_real_)) expect_identical(differ(value), "f() (value)")
  for (text in c("[1] 1.6", "[1] 1.5 a")) expect_identical(differ(text = text), "f() (text)")
  expect_identical(differ(warnings = "w", seed = 2), "f() (warnings, seed)")
})
