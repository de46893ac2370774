test_that("equal rows are R's", {
  d <- mixed_frame(gaps = 5)
  d$zero <- rep(c(0, -0, NaN, NA), 75)
  expect_objects(data = list(d = d), alist(
    unique(d[c("g", "s", "k")]), which(duplicated(d[c("zero", "l", "day")])), unique(d["o"]),
    which(duplicated(d[c("k", "s")], fromLast = TRUE)), anyDuplicated(d[3:5]), anyDuplicated(d),
    split(d, d$g), split(d, list(d$g, d$l), drop = TRUE), split(d[1:3], d$s),
    split(d, factor(d$o, 0:4))
  ))
})
