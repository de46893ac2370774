test_that("merge() gives R's rows in R's order", {
  d <- mixed_frame(gaps = 3)[c("x", "k", "g", "s", "day")]
  e <- mixed_frame(120, 2, seed = 5)[c("z", "k", "g", "s", "day", "x")]
  e$k <- e$k + 2
  e$g <- factor(c("a", "b", "d"))[e$g]
  lookup <- data.frame(id = 14:3, name = month.name, when = as.Date("2021-01-01") + 1:12)
  expect_objects(data = list(d = d, e = e, lookup = lookup), alist(
    merge(d, e, "k"), merge(d, e, "k", all = TRUE), merge(d, e, "k", all.x = TRUE, sort = FALSE),
    merge(d, e, "g", all.y = TRUE), merge(d, e, "g"), merge(d, e, "s", suffixes = c("1", "2")),
    merge(d, e, c("k", "g")), merge(d, e, c("s", "k", "day"), all = TRUE),
    merge(d, e, "day", all.x = TRUE),
    merge(d, lookup, by.x = "k", by.y = "id"), merge(lookup, d, by.x = 1, by.y = 2, all = TRUE),
    merge(d, e, "s", all = TRUE), merge(d[1:2], lookup, NULL), merge(d[2:3], e[2:3], sort = FALSE),
    merge(d, e, by.x = "g", by.y = "g", all = TRUE, sort = FALSE)
  ))
  expect_objects(data = list(d = d, e = e), on_device = FALSE, alist(
    merge(d, e, by.x = "x", by.y = "z"), merge(d, e, "row.names"),
    merge(d, e, "k", incomparables = NA),
    merge(d, e[0, ], "k", all = TRUE), merge(d, e, by.x = "s", by.y = "g", all = TRUE)
  ))
  must_fail(expect_objects(alist(merge(d, e, "absent")), list(d = d, e = e), on_device = FALSE))
})

test_that("random joins are R's", {
  withr::local_seed(7)
  for (case in 1:6) {
    side <- function(rows) {
      data.frame(k = sample(c(1:sample(2:80, 1), NA, NaN), rows, TRUE), v = seq_len(rows))
    }
    code <- bquote(
      merge(d, e, "k", all.x = .(case %% 2 == 0), all.y = .(case %% 3 == 0), sort = .(case < 5))
    )
    expect_objects(
      list(code), list(d = side(sample(100:400, 1)), e = side(sample(1:60, 1))), doors = "gpu_run"
    )
  }
})

test_that("a join that is too large is an error that gives its size, and loses nothing", {
  d <- data.frame(k = rep(1L, 1e5), v = 1:1e5 / 2)
  expect_gpuvec_error(
    gpu_run(merge(d, d, "k")), "out_of_memory", "10,000,000,000 rows and take 1?[0-9]+ GB"
  )
  e <- as_gpu_frame(d)
  expect_gpuvec_error(with_gpu(merge(e, e, NULL)), "out_of_memory", "10,000,000,000 rows")
  expect_same(as_host(e), d)
})
