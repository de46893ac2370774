corpus <- source(test_path("fixtures", "corpus.R"), keep.source = FALSE)$value

for (name in names(corpus)) {
  test_that(sprintf("masked code behaves as in plain R: %s", name), {
    for (package in corpus[[name]]$packages) skip_if_not_installed(package)
    doors <- c("with_gpu", "gpu_function", "gpu_run")
    compiled <- group_differences(corpus[[name]], observe_compiled, "gpu_function")
    interpreted <- group_differences(corpus[[name]], observe_in_function, doors)
    for (differences in c(interpreted, compiled)) {
      expect(length(differences) == 0, paste(c(differences, ""), collapse = "\n"))
    }
  })
}

test_that("masked code behaves as in plain R at top level", {
  child <- in_new_r(local({
    options(gpuvec.fallback = "allow")
    source(.(test_path("helper-corpus.R")), local = TRUE)
    corpus <- source(.(test_path("fixtures", "corpus.R")))$value
    can_run <- function(group) {
      is_installed <- vapply(group$packages, requireNamespace, NA, quietly = TRUE)
      is.null(group$in_function) && all(is_installed)
    }
    doors <- c("with_gpu", "gpu_run")
    do.call(c, lapply(Filter(can_run, corpus), group_differences, observe_at_top, doors))
  }))
  expect_gt(length(child$value), 100)
  for (differences in child$value) {
    expect(length(differences) == 0, paste(c(differences, ""), collapse = "\n"))
  }
})

test_that("the comparison notices each kind of difference, and a case that fails by mistake", {
  differ <- function(code, fails = FALSE) {
    corpus_differences(code, NULL, fails, observe_in_function, "with_gpu")
  }
  expect_match(differ(quote(is_gpu(g(1)))), "value")
  expect_match(differ(quote(is_gpu(rnorm(1e5)) && FALSE)), "seed")
  expect_match(differ(quote(if (is_gpu(g(1))) warning("w") else "w")), "warnings", all = FALSE)
  expect_match(differ(quote((left <- is_gpu(g(1))) && FALSE)), "variables")
  expect_match(differ(quote(stop(is_gpu(g(1)))), fails = TRUE), "error")
  expect_match(differ(quote(mistyped(1))), "in plain R")
  expect_match(differ(1, fails = TRUE), "in plain R")
})
