test_that("as_gpu_frame() moves what it can, and as_host() brings it back", {
  d <- mixed_frame(gaps = 3)
  d$items <- as.list(1:300)
  e <- as_gpu_frame(d)
  expect_same(names(which(!vapply(e, is_gpu, NA))), c("g", "o", "s", "day", "items"))
  expect_same(names(which(!vapply(e, has_node, NA))), c("s", "items"))
  expect_same(list(class(e$o), class(e$day)), list(c("ordered", "factor"), "Date"))
  expect_same(as_host(e), d)
  expect_false(any(vapply(as_host(e["g"]), has_node, NA)))
  expect_same(gpu_profile(as_gpu_frame(e))$uploads, 0)
  expect_same(as_host(as_gpu_frame(d[0, ])), d[0, ])
  expect_same(as_host(unserialize(serialize(e, NULL))), d)
  refuses(as_gpu_frame(1:3), "a data frame")
})

test_that("results keep their columns on the device, and R's own code reads them", {
  d <- mixed_frame(gaps = 3)
  e <- as_gpu_frame(d)
  results <- with_gpu(list(
    e[e$z > 0.5, ], subset(e, z > 0.5), na.omit(e), transform(e, y = -y), merge(e, e[1:2], "z")
  ))
  for (result in results) {
    expect_true(is_gpu(result$y) && has_node(result$g))
  }
  expect_same(as_host(e[e$z > 0.5, ]), d[d$z > 0.5, ])
  expect_same(capture.output(head(e)), capture.output(head(d)))
  expect_equal(summary(e), summary(d))
  expect_objects(
    alist(colMeans(d), cor(d), as.matrix(d)), list(d = d[c("z", "w", "y")]), doors = "with_gpu"
  )
})

test_that("dplyr and data.table give their usual results", {
  skip_if_not_installed("dplyr")
  skip_if_not_installed("data.table")
  calls <- alist(
    dplyr::summarise(dplyr::group_by(d[d$z > 0.2, ], g), m = mean(y), n = dplyr::n()),
    dplyr::arrange(dplyr::mutate(dplyr::filter(na.omit(d), x > 0), r = y / z), day, r),
    dplyr::left_join(d[rep(1:150, 2), ], aggregate(y ~ g, d, sum), by = "g"),
    as.data.frame(
      eval(
        quote(t[k > 2, list(m = sum(y)), by = g]),
        list(t = data.table::as.data.table(d[d$z > 0.2, ])), globalenv()
      )
    ),
    coef(lm(y ~ x + g, dplyr::as_tibble(d))), merge(dplyr::as_tibble(d[2:4]), d[1:9, 3:5])
  )
  expect_objects(calls, list(d = mixed_frame(gaps = 3)), on_device = FALSE)
})

test_that("short draws among a frame's columns are still R's own", {
  d <- mixed_frame()
  draw <- function(d) with_gpu(transform(subset(d, runif(nrow(d)) < 0.8), e = rnorm(length(z))))
  expect_same(as_host(withr::with_seed(1, draw(as_gpu_frame(d)))), withr::with_seed(1, draw(d)))
})
