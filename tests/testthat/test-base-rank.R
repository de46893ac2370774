test_that("rank() is R's for each way with ties and missing values", {
  set.seed(71)
  for (x in keys_to_rank()) {
    for (ties in ties_methods) {
      for (na.last in list(TRUE, FALSE, NA, "keep")) {
        if (all(is.na(x))) next
        expect_plain_code(function(x) withr::with_seed(1, rank(x, na.last, ties)), x)
      }
    }
  }
  ranks <- as_host(with_gpu(rank(gpu_fill(1, 1e5), ties.method = "random")))
  expect_same(sort(ranks), 1:1e5)
  expect_lt(abs(cor(ranks, 1:1e5)), 0.02)
})
