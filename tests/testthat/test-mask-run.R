test_that("gpu_run() gives the value, its visibility and the variables, in the caller's frame", {
  expect_invisible(gpu_run(a <- 1))
  expect_visible(gpu_run({
    b <- a + 1
    b
  }))
  expect_same(b, 2)
  expect_null(gpu_run({})) # nolint: brace_linter.
  expect_same((function() gpu_run(return(3)) + 1)(), 3)
  expect_same(gpu_run(list(mean, mean(1:2))), list(mean, 1.5))
  expect_same(gpu_run(list(s = sum, f = stats::sd)), list(s = sum, f = sd))
  refuses(gpu_run(), "`expr` is missing")
})

test_that("it reaches functions, compiled ones too, methods and sourced files", {
  x <- runif(500)
  square <- compiler::cmpfun(function(v) v * v)
  outer_one <- compiler::cmpfun(function(v) square(v))
  listed <- list(inner = list(square))
  expect_placed(outer_one(x))
  expect_placed(listed$inner[[1]](x))
  expect_placed(sapply(list(x), square))
  expect_placed(stats::pnorm(x))
  expect_true(is_compiled(square) && is_compiled(listed$inner[[1]]))
  format.mine <- function(x, ...) sum(unclass(x)$v * 2)
  expect_placed(format(structure(list(v = x), class = "mine")))
  file <- withr::local_tempfile(lines = "sum(x * 2)")
  expect_placed(source(file, local = TRUE)$value)
})

test_that("it reaches a package's own functions from within that package", {
  library <- local_package("placer", "gpuvec, stats", "job", c(
    "twice <- function(v) v * 2", "job <- function(v) gpuvec::gpu_run(sum(twice(v)))"
  ))
  child <- in_new_r({
    loadNamespace("placer", .(library))
    gpu_profile(placer::job(rep(1, 1e5)))[c("value", "launches")]
  })
  expect_identical(child$value, list(value = 2e5, launches = 1))
})

test_that("no mask or setting outlives a run, however it ends", {
  state <- function() {
    list(search(), compiler::enableJIT(-1), options(), topenv(), the$run, the$loops, commandArgs())
  }
  chain <- function(e) if (!identical(e, globalenv())) c(e, chain(parent.env(e)))
  script <- withr::local_tempfile(lines = "for (i in 1:1e4) if (i == 5000) stop('late')")
  before <- list(state(), chain(environment()))
  made <- gpu_run(function(n) runif(n))
  expect_error(gpu_run(for (i in 1:1e4) if (i == 5000) stop("late")), "late")
  expect_error(gpu_run(sapply(1:1e4, function(i) if (i + 1 == 5000) stop("late"))), "late")
  expect_error(gpu_script(script), "late")
  rm("i", envir = globalenv())
  tryCatch(gpu_run(repeat signalCondition(simpleCondition("out"))), condition = identity)
  expect_identical(list(state(), chain(environment())), before)
  expect_same(counts_of(made(1e5), "launches"), c(launches = 0))
})

test_that("a time limit stops a run, on the device too", {
  withr::defer(setTimeLimit())
  x <- runif(1e5)
  setTimeLimit(elapsed = 0.5, transient = TRUE)
  expect_error(gpu_run(repeat median(x * 2)), "time limit")
})

test_that("long sums and deep recursion work", {
  x <- runif(200)
  sum_of_many <- str2lang(paste(rep("x", 1000), collapse = " + "))
  eval(bquote(expect_as_plain(.(sum_of_many))))
  eval(bquote(expect_as_plain(.(sum_of_many), door = quote(with_gpu))))
  depth <- function(n) if (n == 0) 0 else 1 + depth(n - 1)
  expect_as_plain(depth(400))
})

test_that("the back end does not start for code that has no use for it, and a slow run says so", {
  child <- in_new_r(env = c(GPUVEC_DEVICE = "not a number"), {
    value <- gpu_run({
      Sys.sleep(1.05)
      sum(sapply(1:1000, function(i) i * 2))
    })
    list(value, tryCatch(gpu_run(sort(rnorm(2e7))), error = class)[1])
  })
  expect_identical(child$value, list(1001000, "gpuvec_bad_setting"))
  expect_match(child$output, "nothing in this run went to the device. gpu_profile", all = FALSE)
})

test_that("a GPU starts only once there has been enough work for it", {
  skip_without_gpu()
  child <- in_new_r({
    is_started <- function() gpuvec:::cpp_describe_process("cpu", NULL)$started
    gpu_run(mean(rnorm(2e5)^2))
    early <- is_started()
    gpu_run(for (k in 1:100) mean(rnorm(2e5)^2))
    c(early, is_started())
  })
  expect_identical(child$value, c(FALSE, TRUE))
})

test_that("a loop that is sure to have enough work starts the GPU in its second turn", {
  skip_without_gpu()
  child <- in_new_r({
    is_started <- function() gpuvec:::cpp_describe_process("cpu", NULL)$started
    seen <- logical(100)
    gpu_run(for (k in 1:100) seen[k] <- mean(rnorm(2e5)^2) > 0 && is_started())
    seen[1:2]
  })
  expect_identical(child$value, c(FALSE, TRUE))
})

test_that("arrays that the user never asked for get in no other class's way", {
  for (door in alist(gpu_run, with_gpu)) {
    same <- function(code) {
      eval(substitute(expect_as_plain(code, draws = "R", door = door)), parent.frame())
    }
    same(sum(factor(rep(c(10, 20), 100)) == rep(10, 200)))
    same(as.Date("2020-01-01") + sample(365, 200, TRUE))
    same(runif(200) * as.difftime(2, units = "mins"))
    same(ts(1:200) / seq(1, 2, length.out = 200))
  }
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  expect_placed(dplyr::left_join(
    dplyr::tibble(k = sample(5, 200, TRUE)), dplyr::tibble(k = 1:5, v = 5:1),
    by = "k"
  ))
  expect_placed(data.table::fifelse(runif(200) > 0.5, rnorm(200), 0))
  expect_placed(as.list(rbind(data.table::data.table(a = runif(200)), list(a = numeric(200))))$a)
})
