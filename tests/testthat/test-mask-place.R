set.seed(7)
x <- rnorm(1000)
m <- matrix(rnorm(2000), 200, dimnames = list(NULL, letters[1:10]))
d <- as.data.frame(m)

test_that("calls on long plain data run on the device, and give plain R's objects", {
  group <- gl(10, 100)
  expect_placed(mean(exp(-x^2 / 2) * (x > 0)))
  expect_placed(list(sort(x), order(x), cumsum(x), quantile(x), summary(x), rank(x)))
  expect_placed(list(solve(crossprod(m), t(m) %*% m[, 1]), qr.coef(qr(m), x[1:200])))
  expect_placed(list(scale(m), sweep(m, 2, 1:10), apply(m, 1, function(v) v / sum(abs(v)))))
  expect_placed(list(tapply(x, group, mean), table(group, x > 0), ave(x, group), split(x, group)))
  expect_placed(list(ifelse(x > 0, 1L, x), ifelse(x > 9, "a", 0), ifelse(x * NA > 0, 1, 2)))
  expect_placed(list(cbind(x, y = 2 * x), rbind(x, x + 1), do.call(cbind, list(x + 1, x))))
  expect_placed(list(outer(1:20, 1:30), outer(1:20, 1:30, function(a, b) paste(a, class(b + 1)))))
  expect_placed(list(as.matrix(dist(m[1:30, ])), cutree(hclust(dist(m)), 3)))
  expect_placed(list(svd(m), svd(m, 2, 0), svd(m[, 1]), svd(cbind(m, m))$d), tolerance = 1e-9)
  expect_placed(sapply(1:3, function(k) x * k))
  expect_placed(sapply(list(a = x, b = x), sd))
  expect_placed(sum(matrix(0.5, 30, 30) + rep(1:3, 300) + seq(0, 1, length.out = 900)))
  expect_placed({
    y <- x
    y[y < 0] <- 0
    y[3] <- NA
    z <- m * 2
    z[, 2] <- z[, 1] + 1
    list(y, x, z, z[5, ], head(z, 2), y[-1][1:3])
  })
})

test_that("a numeric data frame works where R takes it for a matrix", {
  some <- d[seq(1, 200, 2), ]
  for (frame in list(d, some, transform(d, a = seq_along(a)))) {
    for (f in alist(cor, var, rowMeans, colSums, scale, as.matrix, t, dist, complete.cases)) {
      eval(bquote(expect_placed(.(f)(frame))))
    }
    expect_placed(apply(frame, 1, max))
    expect_placed(prcomp(frame), tolerance = 1e-9)
  }
  expect_placed(within(d, ratio <- a / b)$ratio)
  expect_placed(d$a * d[["b"]] + list(m = m)$m[, 1])
  expect_as_plain(as.matrix(iris))
  must_fail(expect_as_plain(rowSums(iris)))
})

test_that("warnings and errors are R's own conditions", {
  whole <- rep(.Machine$integer.max, 200)
  expect_placed(log(x))
  expect_placed(whole + 1L)
  expect_placed(dnorm(x, sd = -1))
  expect_as_plain((function() as.integer(x * 1e10))())
  expect_as_plain(x + 1:7)
  expect_as_plain(dpois(abs(x[1:101]), 2))
  expect_as_plain(apply(m, 2, function(v) log(v)))
  expect_as_plain(cor(cbind(1, x)))
  expect_as_plain(max(x[x > 9]))
  expect_as_plain(cumsum(whole))
  must_fail({
    expect_as_plain(m + t(m))
    expect_as_plain(solve(matrix(1, 20, 20)))
    expect_as_plain((m * 2)[, 11])
    expect_as_plain(x + "a")
    expect_as_plain((function() x * stop("mine"))())
  })
  expect_as_plain(tryCatch(apply(m, 1, `+`, stop("mine")), error = conditionMessage))
  expect_placed(apply(m, 1, function(v, k) sum(v), k = stop("unused")))
})

test_that("with no handler, a warning comes once, by the end of the run", {
  withr::local_options(gpuvec.min_length = 100)
  child <- in_new_r({
    options(gpuvec.min_length = 100)
    x <- seq(-1, 1, length.out = 500)
    gpu_run({
      first <- log(x)[500]
      unused <- sqrt(x)
      quiet <- suppressWarnings(sum(unused, acos(2 * x)))
      twice <- log1p(2 * x) + 1:7
    })
    gpuvec:::cpp_call_unheard(function() invokeRestart("abort"))
    vapply(warnings(), deparse1, "", USE.NAMES = FALSE)
  })
  expect_setequal(child$value, c("log(x)", "sqrt(x)", "log1p(2 * x)", "log1p(2 * x) + 1:7"))
  expect_length(child$value, 4)
})

test_that("Matrix's own methods still run", {
  skip_if_not_installed("Matrix")
  expect_as_plain(class(m %*% Matrix::Diagonal(10)))
})

test_that("a method of the user's for plain numbers still runs", {
  expect_as_plain({
    rev.numeric <- function(x) "mine"
    rev(x * 2)
  })
})

test_that("nothing has the class, unless the user gave it", {
  withr::local_options(gpuvec.min_length = 100, gpuvec.fallback = "error")
  y <- gpu_run(runif(1e5) + 1)
  expect_null(attributes(y))
  expect_identical(cpp_state(y), "lazy")
  expect_false(is_gpu(with_gpu(pnorm(y))) || is_gpu(gpu_vecadd(y, y)))
  expect_identical(unserialize(serialize(y, NULL)), y)
  own <- as_gpu(x, "single")
  expect_identical(gpu_precision(gpu_run(pnorm(own) * 2)), "single")
  expect_true(is_gpu(gpu_run(own + (x + 1))))
})

test_that("a vector is uploaded when that pays, and once", {
  uploads <- function(code) eval.parent(substitute(expect_as_plain(code, least = 500)))$uploads
  expect_same(uploads(sum(x)), 0)
  expect_same(uploads(for (k in 1:5) sum(x)), 1)
  expect_same(uploads(x[1] + x[2:3]), 0)
  expect_same(uploads(sum((1:1000) / 2)), 0)
  expect_same(uploads(for (k in 1:5) mean(x * k)), 1)
  expect_same(uploads(optimize(function(mu) sum((x - mu)^2), c(-1, 1))$objective), 1)
  expect_same(uploads({
    a <- sum(x * 2)
    a + sum(x * 3)
  }), 1)
  expect_same(uploads(for (k in 1:5) mean(x * withr::with_options(list(), k))), 5)
  wide <- as.data.frame(outer(x, 1:40))
  expect_same(uploads(for (k in 1:3) for (column in wide) mean(column * k)), 40)
  # A loop can be sealed within a statement that is not.
  expect_lte(uploads((function() {
    withr::with_options(list(), 1)
    for (k in 1:9) mean(x * k)
  })()), 2)
})

test_that("a vector that changes is never stale", {
  expect_placed({
    y <- x + 0:1
    y <- y[seq_along(y)]
    vapply(1:20, function(k) {
      y[k * 7] <<- 100 * k
      sum(y * 2)
    }, 0)
  })
  skip_if_not_installed("data.table")
  # data.table's syntax works only outside packages that do not import it.
  home <- new.env(parent = globalenv())
  evalq(envir = home, {
    set_cell <- data.table::set
    helpers <- list(change = function(table, k) set_cell(table, 777L, "v", k))
  })
  for (change in alist(
    data.table::set(table, 777L, "v", k), set_cell(table, 777L, "v", k), table[777L, v := k],
    do.call(paste0("set", "_cell"), list(table, 777L, "v", k)),
    eval(str2lang('set_cell(table, 777L, "v", k)')), helpers$change(table, k),
    set_cell(table, 777L, "v", sum(column * 3))
  )) {
    eval(bquote(expect_placed(frame = home, {
      table <- data.table::data.table(v = as.double(1:5000))
      column <- table$v
      total <- sum(column * 2)
      for (k in c(1, 2, 3)) {
        .(change)
        total <- c(total, sum(column * 2))
      }
      total
    })))
  }
})

test_that("work goes on in R when the device is full, and the user's arrays come first", {
  child <- in_new_r(env = c(GPUVEC_MEMORY_LIMIT = "20MB"), {
    gpu_memory()
    job <- quote({
      set.seed(1)
      kept <- lapply(1:6, function(k) sort(runif(5e5) + k))
      c(sapply(kept, mean), mean(sort(rnorm(4e6))), runif(1))
    })
    found <- eval(call("gpu_run", job))
    placed <- gpu_run(lapply(1:4, function(k) cumsum(rep(k, 5e5) / 2)))
    own <- gpu_eval(gpu_fill(1, 2e6) + 1)
    refused <- tryCatch(gpu_run(gpu_eval(gpu_runif(1e7))), error = class)
    list(all.equal(found, eval(job)), sapply(placed, max), sum(own), refused[1])
  })
  expect_identical(child$value, list(TRUE, 1:4 * 2.5e5, 4e6, "gpuvec_out_of_memory"))
  expect_match(child$output, "the work went on in R. Out of", all = FALSE)
})

test_that("an attempt that runs out of memory at any step changes nothing", {
  for (first in 1:12) {
    cpp_sabotage_memory(first, 1e6)
    suppressMessages(expect_as_plain({
      y <- rnorm(500)
      y[sample(500, 300, TRUE)] <- 1
      c(median(y), sum(sort(y) * 1:500))
    }))
    cpp_sabotage_memory(0, 0)
  }
})

test_that("a forked child reads what was placed", {
  skip_on_os("windows")
  child <- in_new_r(gpu_run({
    set.seed(1)
    options(gpuvec.min_length = 1)
    v <- runif(1e5) + 1
    c(sum(v), unlist(parallel::mclapply(1:2, function(k) sum(v * k) / k, mc.cores = 2)))
  }))
  expect_equal(child$value, rep(child$value[1], 3))
})

test_that("R's own code reads a host copy without a further download, and may write to it", {
  y <- gpu_run(runif(1e5) + 1)
  plain <- as_host(y)
  expect_same(gpu_profile(list(rev(y), is.na(y), y[c(NA, 5:500, 2e5)]))$downloads, 1)
  expect_identical(y[c(NA, 5:500, 2e5)], plain[c(NA, 5:500, 2e5)])
  other <- y
  other[2] <- 0
  expect_identical(list(y, other), list(plain, replace(plain, 2, 0)))
})

test_that("what rounding would decide is left to R", {
  x <- seq(0, 2, length.out = 200)
  y <- 3 * exp(-x) + sin(50 * x) / 100
  fit <- expect_as_plain(nls(y ~ a * exp(-b * x), start = c(a = 1, b = 2))$convInfo, tolerance = 0)
  expect_match(fit$lines$reason, "numericDeriv\\(\\) magnifies")

  columns <- cbind(x, x^2, x + 3 * x^2 + 3e-7 * sin(50 * x))
  nearly <- expect_as_plain(chol(m), least = 1, tolerance = 0, frame = list2env(list(
    m = crossprod(columns)
  )))
  expect_match(nearly$lines$reason, "nearly singular")

  expect_match(expect_as_plain(svd(matrix(y, 16, 25)), tolerance = 0)$lines$reason, "own signs")
})
