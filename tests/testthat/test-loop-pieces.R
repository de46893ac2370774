d <- data.frame(
  id = rep(1:20, 6:25), x = sin(1:310), k = 1:310 %% 7L, arm = gl(2, 1, 310, c("on", "off")),
  note = "text"
)
d$y <- d$x + cos((1:310)^2)
frames <- split(d, d$id)
vectors <- split(d$x, d$id)
wholes <- split(d$k, d$id)

test_that("a loop over a list of vectors or of data frames is compiled", {
  for (door in alist(gpu_run, with_gpu)) {
    for (code in alist(
      sapply(vectors, function(v) sd(v) / max(v)), lapply(unname(vectors), cumsum),
      vapply(wholes, range, integer(2)), mapply(cor, vectors, wholes),
      sapply(as.data.frame(matrix(d$x[1:300], 15)), median), sapply(as.list(1:20), sqrt),
      sapply(frames, function(s) coef(lm(y ~ x + arm, s))), sapply(frames, nrow),
      Map(function(s, by) s$k[s$arm == "on" & s$note == "text"] * by, frames, 1:20),
      sapply(c(vectors, list(numeric())), function(v) sum(v) + length(v)),
      sapply(frames, function(s) t.test(y ~ arm, s[-1, ])$p.value)
    )) {
      do.call(expect_compiled, list(code, 20, door = door))
    }
  }
})

test_that("the pieces of a long frame reach a loop", {
  long <- data.frame(id = 1:4000 %% 200, x = sin(1:4000))
  withr::local_options(gpuvec.min_length = 1000)
  for (code in alist(split(long, long$id), split(long$x, long$id))) {
    pieces <- eval(call("gpu_run", code))
    expect_identical(piece_sizes(pieces), rep(20L, 200))
  }
})

test_that("a list whose elements differ in kind is left to R", {
  others <- list(1:3, c(a = 1), NULL, list(1), matrix(1), d, sum, factor("a"))
  for (other in others) {
    mixed <- c(vectors, list(other))
    expect_left_to_r(lapply(mixed, function(v) length(v) + is.double(v)), "not alike")
  }
  relevelled <- c(frames, list(transform(d, arm = factor(arm, c("off", "on")))))
  expect_left_to_r(sapply(relevelled, function(s) coef(lm(y ~ arm, s))), "not alike")
  expect_left_to_r(sapply(c(frames, list(d[2:1])), function(s) sum(s[[1]])), "not alike")
})

test_that("an iteration may give a data frame, if its row names are sure", {
  for (code in alist(
    lapply(1:20, function(i) data.frame(i, mean = mean(rnorm(3)), kind = "a")),
    do.call(rbind, lapply(frames, function(s) data.frame(n = nrow(s), b = coef(lm(y ~ x, s))[2]))),
    lapply(vectors, function(v) data.frame(v = v[v > 0], size = 1)[c("size", "v")]),
    sapply(1:20, function(i) data.frame(a = i, b = 2))
  )) {
    do.call(expect_compiled, list(code, 15))
  }
  for (code in alist(
    lapply(frames, function(s) s), lapply(1:20, function(i) data.frame(a = i + 1:3)[2:3, , FALSE]),
    lapply(1:20, function(i) data.frame(a = c(u = i, v = 1))),
    lapply(1:20, function(i) if (i > 9) data.frame(a = i) else data.frame(a = c(u = i)))
  )) {
    do.call(expect_left_to_r, list(code, "not compiled"))
  }
})
