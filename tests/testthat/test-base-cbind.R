test_that("cbind() and rbind() follow R", {
  withr::local_seed(42)
  for (case in seq_len(400)) {
    n <- one_of(c(0, 1, 2, 4, 4))
    generic <- one_of(c("cbind", "rbind"))
    piece <- function() {
      if (runif(1) < 0.6) {
        size <- one_of(c(n, n, n, 0:3))
        return(setNames(awkward_vector(size), random_labels(size)))
      }
      extents <- c(if (runif(1) < 0.95) n else 3, one_of(0:2))
      x <- array(awkward_vector(prod(extents)), extents, lapply(extents, random_labels))
      if (generic == "cbind") x else t(x)
    }
    bind <- function(...) do.call(generic, list(...))
    case <- c(list(bind), random_pieces(piece), observe = worded_outcome)
    may_fail(do.call(expect_on_device, case))
  }
})

test_that("cbind() labels its columns as R does", {
  calls <- list(
    function(x) cbind(x, y = 1, x * 2), function(x) rbind(1:3, x),
    function(x) cbind(x, x, deparse.level = 0), function(x) cbind(x, x + 1, deparse.level = 2)
  )
  for (f in calls) expect_on_device(f, c(2, 4, 6))
  expect_like_base(function(x) cbind(x, "a"), 1:2)
})
