test_that("every record names one of R's functions, and its fields can be made", {
  for (record in as.list(records)) {
    is_missing_here <- record$host_method && is.null(record$version)
    if (!is_missing_here) expect_true(is.function(r_function(record$name)), info = record$name)
    fields <- mget(c("method", "version", "batch", "lookup"), record)
    expect_true(
      all(vapply(fields, function(f) is.null(f) || is.function(f), NA)), info = record$name
    )
    whens <- c("resident", "later", "within", "mixed", "always")
    expect_true(record$when %in% whens, info = record$name)
    expect_true(record$otherwise %in% c("host", "placing", "R"), info = record$name)
  }
})

test_that("gpu_functions() says where each function runs, and what it says holds", {
  functions <- gpu_functions()
  expect_named(functions, c("name", "package", "alone", "masks", "batches", "loops", "gradients"))
  row <- function(name) unlist(functions[functions$name == name, 3:5], use.names = FALSE)
  expect_same(list(row("sum"), row("pnorm"), row("svd")), list(
    c(TRUE, TRUE, TRUE), c(FALSE, TRUE, TRUE), c(FALSE, TRUE, FALSE)
  ))
  expect_false(any(c("loess", "kernapply", "get", "as.character") %in% functions$name))
  expect_same(anyDuplicated(functions$name), 0L)

  # Each function that takes one matrix is tried as its row says.
  values <- matrix(c(0.9, 0.2, 0.2, 0.7), 2)
  tried <- 0
  for (k in seq_len(nrow(functions))) {
    f <- r_function(functions$name[k])
    works <- tryCatch(is.atomic(suppressWarnings(f(values))), error = function(e) FALSE)
    if (!works || grepl("^r[a-z]+$|^(ns|poly|sample|seq)$", functions$name[k])) next
    tried <- tried + 1
    f <- if (functions$alone[k]) get(functions$name[k]) else gpu_function(f)
    profile <- suppressWarnings(gpu_profile(f(as_gpu(values))))
    expect_same(profile$fallbacks$reason, character(), functions$name[k])
  }
  expect_gt(tried, 100)
})

test_that("a function is known by what it is, and not by its name", {
  expect_same(record_of(stats::pnorm, "renamed")$name, "pnorm")
  expect_null(record_of(function(q) q, "pnorm"))
  expect_null(record_of(stats::loess, "pnorm"))
})

test_that("an outcome must be a value, unless the test declares otherwise", {
  expect_error(outcome(stop("by mistake")), "by mistake")
  expect_same(must_fail(outcome(stop("on purpose"))), list(error = TRUE))
  expect_error(must_fail(outcome(1)), "gave a value")
  expect_error(may_fail(outcome(mistyped(1))), "mistyped")
})
