grid <- matrix(sin((1:240)^2), 12)
site <- factor(rep(c("west", "east", "north", "east"), 5), c("west", "east", "north", "south"))
used <- droplevels(site)
town <- as.character(site)

test_that("table() counts numbers, text and factors in R's order", {
  expect_bodies(before = alist(x <- round(2 * grid[i, ]), some <- c(i, i + 1, 3, 20)), alist(
    as.vector(table(x)), max(table(x > 0)), as.vector(table(site[some])), dim(table(x)),
    as.vector(table(town[some])), as.vector(table(factor(x, -3:3))), nrow(table(x)),
    as.vector(table(x > 0, used)), dim(table(x, town)), table(x)[[2]], sum(diag(table(x, x))),
    as.vector(sort(table(x), decreasing = TRUE)), as.vector(table(x) / length(x))
  ))
  expect_compiled(count = 2, lapply(1:12, function(i) as.vector(table(factor(used[i + 0:2])))))
  expect_compiled(
    count = 2, lapply(1:12, function(i) as.vector(table(c(1, max(i, 9) / 3, NA^(i > 10)))))
  )
})

test_that("tapply() gives R's values", {
  expect_bodies(before = alist(x <- grid[i, ]), alist(
    as.vector(tapply(x, used, mean)), var(tapply(sample(x), town, sum)),
    as.vector(tapply(x, x > 0, function(v, by) length(v) * by, 2L)),
    as.vector(diff(tapply(x, sample(town), quantile, 0.3))), tapply(x, used, max)[[2]]
  ))
})

test_that("a result that keeps a table's attributes is left to R", {
  for (kept in alist(
    table(x), unname(table(x)), unname(table(x, x)), table(x)[1], table(x)["TRUE"]
  )) {
    eval(bquote(expect_left_to_r(reason = "names|attributes", lapply(1:12, function(i) {
      x <- grid[i, ] > 0
      .(kept)
    }))))
  }
})
