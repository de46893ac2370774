test_that("each fallback has a reason in the user's terms", {
  x <- as_gpu(c(2, 1, 4, 3))
  m <- as_gpu(matrix(c(2, 1, 4, 3), 2))
  calls <- alist(
    lowess(x), toString(x), pnorm(x + 1), cut(x, 2), for (value in x + 1) NULL, x == "a",
    c(x, list(1)), chol(crossprod(m), pivot = TRUE), with_gpu(eigen(m)),
    with_gpu(pt(x, 1, ncp = 1)),
    with_gpu(cor(x, x, method = "kendall")), with_gpu(dist(m, "binary")), with_gpu(symnum(x > 1)),
    with_gpu(ifelse(x > 2, "a", "b")), with_gpu(match(x, "1")), with_gpu(sd(as.complex(x))),
    with_gpu(apply(m, 1, toString)), with_gpu(apply(m, 1, function(v) sum(v) + rnorm(1))),
    with_gpu(apply(m, 1, function(v) if (v[1] > 1) 1 else 2)), with_gpu(apply(m, 1, mean, 0.3)),
    with_gpu(tapply(x, c(1, 1, 2, 2), function(v) 1)), with_gpu(list(1, 2)[x[2]]), {
      exposed <- x + 0
      .bincode(exposed, 1:2)
      sum(exposed)
    }
  )
  reasons <- lapply(calls, function(call) {
    profile <- suppressWarnings(gpu_profile(eval(call, list(x = x, m = m), globalenv())))
    unique(profile$fallbacks$reason)
  })
  expect_true(all(lengths(reasons) > 0))
  expect_snapshot(writeLines(unlist(Map(function(call, reasons) {
    c(strtrim(deparse1(call), 80), paste0("  ", reasons))
  }, calls, reasons))))
})

test_that("the profile and the note give the reason", {
  x <- gpu_eval(gpu_seq(1e5) / 2)
  profile <- gpu_profile(with_gpu({
    for (k in 1:3) pt(x[1:10], 1, ncp = 1)
    nchar(toString(x))
  }))
  profile[c("seconds", "launches", "compiles", "waits")] <- 0
  profile$lines[c("line", "seconds", "launches")] <- list(1:2, 2:1, 0)
  the$noted <- NULL
  withr::local_options(gpuvec.fallback = "note")
  expect_snapshot({
    profile
    cat(tryCatch(xtfrm(x), gpuvec_note = conditionMessage))
  })
})

test_that("a fallback within R's own code under masks is named by the user's call", {
  z <- as_gpu(c(1i, 2))
  expect_same(unique(suppressWarnings(gpu_profile(with_gpu(sd(z))))$fallbacks$call), "sd(z)")
  expect_same(unique(gpu_profile(with_gpu(z %in% 2))$fallbacks$call), "z %in% 2")
})

test_that("the record of a read leaves the digits of the text that R is making", {
  written <- function(write) utils::capture.output(write)
  readers <- alist(
    written(utils::write.csv(list2DF(list(x = x)))), paste(x), paste0(x), as.character(x),
    sprintf("%s", x), format(x, digits = 12), format.info(x, 12), deparse(x),
    written(print.default(x, digits = 3)), toString(x),
    as.vector(x, "character"), c(x, "")
  )
  # A long array is read by pages at first.
  for (plain in list(sin(1:50), sin(1:17000))) {
    for (reader in readers) {
      expected <- eval(reader, list(x = plain))
      for (x in list(cpp_as_placed(plain, NULL), unclass(as_gpu(plain)))) {
        profile <- gpu_profile(as.vector(eval(reader, list(x = x))))
        expect_identical(profile$value, as.vector(expected), info = deparse1(reader))
        expect_gt(nrow(profile$fallbacks), 0)
      }
    }
  }
})
