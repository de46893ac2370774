# The examples of R's own help pages run twice: as they are, and with every call of a function that
# has a device version made on the device too. Each such pair of calls must agree.

help_examples <- function(names) {
  pages <- c(tools::Rd_db("base"), tools::Rd_db("stats"))
  tagged <- function(page, tag) unlist(page[vapply(page, attr, "", "Rd_tag") == tag])
  wanted <- Filter(function(page) any(tagged(page, "\\alias") %in% names), pages)
  lapply(wanted, function(page) {
    file <- withr::local_tempfile()
    tools::Rd2ex(page, file, commentDonttest = TRUE)
    if (file.exists(file)) parse(file, encoding = "UTF-8")
  })
}

# `value` with its numbers in one vector, and the rest beside them.
numbers_and_form <- function(value) {
  if (is.list(value)) {
    parts <- lapply(unclass(value), numbers_and_form)
    numbers <- unlist(lapply(parts, `[[`, "numbers"), use.names = FALSE)
    return(list(numbers = numbers, form = list(attributes(value), lapply(parts, `[[`, "form"))))
  }
  if (!is.double(value) && !is.complex(value)) {
    return(list(form = value))
  }
  found <- attributes(value)
  scaled <- startsWith(c(names(found), character()), "scaled:")
  form <- found[!scaled & names(found) != "call"]
  list(numbers = c(as.vector(value), unlist(found[scaled])), form = form[sort(names(form))])
}

agrees_with <- function(found, expected) {
  found <- numbers_and_form(found)
  expected <- numbers_and_form(expected)
  a <- c(found$numbers, 0)
  b <- c(expected$numbers, 0)
  scale <- 1e-4 * max(abs(b[is.finite(b)]))
  identical(found$form, expected$form) && identical(is.na(a), is.na(b)) &&
    all(a == b | abs(a - b) <= 1e-9 * pmax(abs(b), scale), na.rm = TRUE)
}

# The order in which `f` evaluates those of its arguments that could be draws.
order_of_evaluation <- function(f, values, frame) {
  seen <- integer()
  note <- function(k) {
    seen <<- c(seen, k)
    values[[k]]
  }
  arguments <- values
  for (k in which(!cpp_gaps(values))) arguments[[k]] <- as.call(list(note, k))
  try(do.call(f, arguments, envir = frame), silent = TRUE)
  seen[vapply(values[seen], function(x) is.numeric(x) || is.factor(x) || is.list(x), NA)]
}

# R's function `name`, which also makes each call with the numbers on the device.
comparing <- function(name, record) {
  f <- r_function(name)
  on_device <- gpu_function(f)
  function(...) {
    seed <- globalenv()$.Random.seed
    expected <- call_with(f, list(), environment(), parent.frame())
    values <- arguments(...)
    is_data <- vapply(values, function(x) is_numbers(x) && (length(x) > 1 || is.double(x)), NA)
    # Calls that draw, or that call a function with effects, cannot be made twice.
    if (any(is_data) && identical(seed, globalenv()$.Random.seed) && !record$busy) {
      record$busy <- TRUE
      on.exit(record$busy <- FALSE)
      orders <- lapply(list(f, on_device), order_of_evaluation, values, parent.frame())
      # seq() has only dots, which a wrapper evaluates as they were written.
      is_in_order <- name == "seq" || identical(orders[[1]], intersect(orders[[2]], orders[[1]]))
      if (!is_in_order) record$wrong <- c(record$wrong, paste("order:", deparse1(sys.call())))
      moved <- which(is_data & (lengths(values) > 1 | seq_along(values) == which.max(is_data)))
      values[moved] <- lapply(values[moved], function(x) with_attributes_of(as_gpu(x), x))
      found <- try(as_host(do.call(on_device, values, envir = parent.frame())), silent = TRUE)
      record$count[name] <- sum(record$count[name], 1, na.rm = TRUE)
      if (!agrees_with(found, expected)) record$wrong <- c(record$wrong, deparse1(sys.call()))
    }
    expected
  }
}

test_that("the examples of R's help pages give the same answers on the device", {
  topics <- c("Joining results", "Linear algebra", "Types and shapes")
  versions <- Filter(function(record) !is.null(record$version), as.list(records))
  listed <- Filter(function(record) isFALSE(record$topic %in% topics), versions)
  # These read their arguments' code, draw, or give components whose signs are arbitrary.
  left_out <- c("[", "[<-", "c", "table", "prcomp", "sample", "sample.int", "identical")
  names <- setdiff(names(listed), left_out)
  examples <- help_examples(names)
  skip_if(length(examples) == 0, "this R has no help pages")
  record <- list2env(list(busy = FALSE, count = numeric(), wrong = character()))
  compared <- list2env(sapply(names, comparing, record), parent = globalenv())
  withr::local_pdf(NULL)
  withr::local_options(options())
  withr::local_options(try.outFile = withr::local_tempfile())
  withr::local_seed(84)
  for (example in examples) {
    scope <- new.env(parent = compared)
    run <- function(line) suppressMessages(suppressWarnings(try(eval(line, scope), silent = TRUE)))
    utils::capture.output(for (line in example) run(line))
  }
  # Where the distribution is all at one end, some versions of R say that none lies up to there.
  faults_of_r <- if (any(pbeta(0:1, 0:1, 1:0) != 1)) "pbeta(x, a, b)"
  expect_same(setdiff(record$wrong, faults_of_r), character())
  expect_gt(length(record$count), 70)
  expect_gt(sum(record$count), 400)
})
