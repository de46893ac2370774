test_that("factors and dates are compared and matched by their codes", {
  d <- mixed_frame(gaps = 5)
  d$time <- as.POSIXct(d$day)
  counted <- function(code) call("table", call("+", call("*", code, 2), quote(d$hit)))
  expect_objects(data = list(d = d), lapply(FUN = counted, alist(
    d$g == "a", "b" != d$g, d$o >= "3", d$g == rev(d$g), d$o < rev(d$o), d$g %in% c("a", NA),
    match(d$g, c("b", "c")), is.na(d$g), as.integer(d$g), d$day > "2020-01-20",
    d$day <= as.Date("2020-01-09"), d$time > rev(d$time), as.numeric(d$day - rev(d$day)),
    d$day %in% as.Date(c("2020-01-05", "2020-01-07")), duplicated(d$day)
  )))
})

test_that("functions of factors and dates give R's objects", {
  d <- mixed_frame(gaps = 5)
  expect_objects(data = list(d = d), alist(
    sort(d$day + 1), sort(d$day - rev(d$day)), range(d$day, na.rm = TRUE), max(d$day),
    sort(d$o, TRUE),
    unique(d$g), unique(d$day), factor(d$g, c("a", "b")), droplevels(d$g[d$g != "a"]),
    factor(d$day),
    d$o[d$o > 1][, drop = TRUE], table(d$g, d$o), table(d$day), table(d$g, d$o, useNA = "ifany"),
    table(factor(d$g, exclude = NULL), d$k, useNA = "always"), table(d[c("g", "s", "l")]),
    order(d$g, d$day), anyNA(d$day),
    tapply(d$y, d$g, mean), factor(d$k), cut(d$z, 4), as.factor(d$day), anyDuplicated(d$o)
  ))
  expect_objects(data = list(d = d), on_device = FALSE, alist(
    d$g < "b", d$g + 1, d$g == d$s, d$day + as.difftime(1, units = "weeks"), format(d$day)
  ))
  must_fail(expect_objects(alist(d$day + d$day, max(d$g)), list(d = d), on_device = FALSE))
})
