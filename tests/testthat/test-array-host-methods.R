test_that("every generic with a method for plain numbers has one for gpu_array", {
  implicit <- "[.](matrix|array|numeric|double|integer|logical|complex)$"
  for (package in c("base", "stats", "utils", "graphics", "grDevices")) {
    home <- asNamespace(package)
    registered <- ls(home[[".__S3MethodsTable__."]], all.names = TRUE)
    methods <- grep(implicit, c(ls(home), registered), value = TRUE)
    generics <- Filter(function(name) {
      generic <- get0(name, home, mode = "function", inherits = FALSE)
      !is.null(generic) && "UseMethod" %in% all.names(body(generic))
    }, unique(sub(implicit, "", methods)))
    lacking <- Filter(function(name) {
      is.null(getS3method(name, "gpu_array", optional = TRUE, envir = home))
    }, generics)
    expect_same(lacking, character(), info = package)
    if (package == "base") expect_true(all(c("unique", "subset") %in% generics))
  }
})

test_that("generics treat a matrix as a matrix", {
  values <- matrix(c(1, 1, 2, 3, 3, 4, 0.5, 0.5, 1), 3, dimnames = list(NULL, c("a", "b", "c")))
  wanted <- "b"
  calls <- list(
    unique, duplicated, anyDuplicated, summary, det, isSymmetric, t, aperm, as.data.frame, diff,
    as.matrix, function(x) data.frame(x), function(x) subset(x, x[, 1] < 2, select = wanted),
    function(x) subset(x, select = a:b), function(x) boxplot(x, plot = FALSE),
    function(x) as.raster(x / 4), function(x) all.equal(x, values), rowSums, scale,
    function(x) apply(x, 1, max)
  )
  for (f in calls) expect_like_base(f, values, info = deparse1(f))
})

test_that("calls with no device version give R's answers, and leave the array on the device", {
  values <- c(a = 2.5, b = -1, c = NA, d = 2.5, e = 7)
  calls <- list(
    function(x) x == "7", function(x) c(x, "z"), as.character, as.list, toString,
    function(x) data.frame(x), as.table,
    function(x) cut(x, 2), function(x) split(x, 1:5 > 2),
    function(x) as.Date(x, origin = "2000-01-01")
  )
  for (f in calls) {
    x <- as_gpu(values)
    profile <- gpu_profile(outcome(f(x)))
    expect_same(profile$value, outcome(f(values)), info = deparse1(f))
    expect_gt(nrow(profile$fallbacks), 0)
    expect_same(cpp_state(x), "stored", info = deparse1(f))
  }
})

test_that("arrays come back to the device, and summaries do not", {
  x <- as_gpu(c(3, 1, 2))
  expect_true(all(vapply(list(cumsum(x), sort(x), c(x, x), t(x), subset(x, TRUE)), is_gpu, NA)))
  expect_false(any(vapply(list(max(x), median(x), range(x), any(x > 1)), is_gpu, NA)))
})

test_that("R's errors and warnings are classed, and name the user's call", {
  x <- as_gpu(c(-1, 1))
  warning <- expect_warning(cbind(x, 1:3), "multiple", class = "gpuvec_warning")
  expect_same(conditionCall(warning), quote(cbind(x, 1:3)))
  error <- expect_gpuvec_error(rep(x, times = -1), "bad_argument", "times")
  expect_same(conditionCall(error), quote(rep(x, times = -1)))
})
