test_that("row subscripts give R's rows, row names and attributes", {
  d <- mixed_frame(gaps = 5)
  d$pair <- cbind(a = d$x, b = d$z)
  d$time <- as.POSIXct(d$day)
  attr(d, "note") <- "kept"
  picks <- withr::with_seed(1, sample(300, 400, TRUE))
  expect_objects(data = list(d = d, e = d[-14], picks = picks), alist(
    d[d$z > 0.3, ], e[e$x > -1, ], d[picks, ], d[-(1:150), c("x", "g")], d[300:1, 2],
    d[order(d$g, -d$z), ], e[c(picks, NA, 500, 0), ], d[d$z > -1, ],
    d[d$z > 0.3, "g", drop = FALSE],
    d[picks, ][picks, ], d[d$z > 0.1, ][d$z[d$z > 0.1] > 0.2, -1],
    d[order(d$day, d$s), c(TRUE, FALSE)],
    d[sample(nrow(d), replace = TRUE), ], d$g[picks], d$day[d$z > 0.2], d$o[-(1:120)]
  ))
  expect_objects(data = list(d = d), on_device = FALSE, alist(
    d[d$z > 2, ], d[5, ], d[c(TRUE, FALSE), ], d[d$z == max(d$z), 1:2, drop = TRUE], d["7", ],
    d[, 2],
    head(d), d[1:3], d[d$z > 0.5, NULL]
  ))
  must_fail(expect_objects(data = list(d = d), on_device = FALSE, alist(
    d[d$z > 0.5, c("x", "absent")], d[c(-1, 2:200), ], d[201:400, ]
  )))
})

test_that("rows with names of their own keep them", {
  d <- mixed_frame()
  row.names(d) <- paste0("row", 1:300)
  expect_objects(alist(d[d$z > 0.3, ], d[rep(1:150, 2), ], na.omit(d)), list(d = d))
})

test_that("the functions that choose rows and add columns give R's frames", {
  expect_objects(data = list(d = mixed_frame(gaps = 5), limit = 0.2), alist(
    subset(d, x > -1 & g != "a"), subset(d, z > limit, c(x, g:s)), na.omit(d), na.exclude(d),
    sum(complete.cases(d)), sum(complete.cases(d$x, d$g)), with(d, sum(x * z, na.rm = TRUE)),
    sum(transform(d, r = log(z) + limit, x = x * 2)$r), sum(within(d, r <- z^2)$r)
  ))
  expect_objects(data = list(d = mixed_frame(gaps = 5)), on_device = FALSE, alist(
    transform(d, r = log(z), x = x * 2), within(d, {
      r <- z^2
      x[z > 0.5] <- 0
      rm(k)
    }),
    complete.cases(d), na.omit(d[c("y", "z")])
  ))
})

test_that("names that nothing reads are never made, and those that are read are R's", {
  d <- as_gpu_frame(data.frame(x = 1:2000 / 2))
  picks <- as_gpu(rep(1:1000, 2))
  expect_same(gpu_profile(e <- with_gpu(d[picks, , drop = FALSE]))$downloads, 0)
  gpu_free(picks)
  expected <- as_host(d)[rep(1:1000, 2), , drop = FALSE]
  expect_same(as_host(unserialize(serialize(e, NULL))), expected)
  changed <- row.names(e)
  changed[1] <- "first"
  expect_same(c(changed[1:2], row.names(e)[1]), c("first", "2", "1"))
})

test_that("a declined subscript is evaluated once, and its error shows the user's call", {
  d <- mixed_frame()
  count <- 0
  rows <- function() {
    count <<- count + 1
    d$z > 0.5
  }
  withr::local_options(gpuvec.min_length = 100)
  error <- tryCatch(gpu_run(d[rows(), "absent", drop = FALSE]), error = identity)
  expect_same(conditionCall(error), quote(`[.data.frame`(d, rows(), "absent", drop = FALSE)))
  expect_same(count, 1)
  `[.factor` <- function(x, ...) "the user's"
  expect_same(gpu_run(d$g[d$z > 0.1]), "the user's")
})
