# nolint start: cyclocomp_linter, seq_linter, brace_linter. The cases are written as users write.
x <- sin(1:40)

# The loop must leave every variable as R does.
expect_for <- function(code, count, check = expect_compiled, ...) {
  code <- bquote({
    .(substitute(code))
    mget(sort(ls()))
  })
  do.call(check, list(code, count, ..., frame = parent.frame()))
}

test_that("a loop that writes its own elements is compiled, and leaves all its variables", {
  expect_for(count = 40, {
    out <- numeric(40)
    for (i in 1:40) {
      u <- rnorm(3)
      test <- t.test(u)
      if (i %% 7 == 0) rare <- i * u
      if (i > 99) never <- 1
      if (x[i] < 0) next
      out[i] <- test$p.value
    }
  })
  expect_for(count = 40, {
    paths <- matrix(100, 6, 40, dimnames = list(letters[1:6], NULL))
    for (p in 1:40) for (day in 2:6) paths[day, p] <- paths[day - 1, p] * exp(rnorm(1))
  })
  expect_for(count = 40, {
    rows <- matrix(NA, 40, 2)
    for (i in 40:1) rows[i, ] <- c(i, rexp(1))
  })
  expect_for(count = 40, {
    y <- x
    for (i in seq_along(y)) y[[i]] <- y[i]^2
  })
  expect_for(count = 40, {
    results <- data.frame(n = 1:40, mean = NA)
    for (i in 1:40) results$mean[i] <- mean(x[seq_len(results$n[i])])
  })
})

test_that("a target widens and grows only as far as R's does", {
  expect_for(count = 40, {
    flags <- wholes <- rep(NA, 40)
    grown <- c()
    for (i in 1:40) {
      if (i > 50) flags[i] <- 0.5
      wholes[i] <- if (i > 50) 0.5 else i
      if (i < 30 && i %% 2 == 0) grown[i] <- x[i]
    }
  })
})

test_that("totals keep R's bits, and its types", {
  expect_for(count = 40, tolerance = 0, {
    total <- 0.1
    count <- hits <- 0L
    mixed <- 1L
    for (i in 1:40) {
      total <- total + x[i] * 1e9 - 0.3
      for (j in seq_len(i %% 4)) total <- x[j] / 3 + total
      if (x[i] > 0) count <- count + 1L
      hits <- hits + (x[i] > 0.5)
      if (i > 20) mixed <- mixed + x[i]
    }
  })
  expect_for(count = 0, {
    total <- 2147483000L
    for (i in 1:40) total <- total + i
  })
})

test_that("bins, vectors of sums, extremes, appended values and lists are gathered in order", {
  expect_for(count = 40, tolerance = 0, {
    counts <- c(a = 0L, b = 0L, c = 0L)
    grid <- matrix(0.5, 2, 2)
    sums <- numeric(3)
    highest <- -Inf
    kept <- c()
    fits <- list()
    for (i in 1:40) {
      k <- i %% 3 + 1
      counts[k] <- counts[k] + 1L
      grid[i %% 2 + 1, 2] <- grid[i %% 2 + 1, 2] - x[i]
      sums <- sums + x[i] * 1:3
      highest <- max(highest, x[i], 0)
      if (x[i] > 0) kept <- c(kept, seq_len(k))
      fits[[i]] <- list(k = k, ends = range(x[1:i]))
    }
  })
})

test_that("nests count as one loop, and an outer loop may be sequential", {
  expect_for(count = 8 * 5, {
    price <- matrix(0, 8, 5)
    for (d in 1:nrow(price)) {
      for (p in seq_len(ncol(price))) price[d, p] <- d * x[p] + runif(1)
    }
  })
  expect_for(count = 3 * 36, {
    u <- v <- matrix(x[1:32], 8, 8)
    for (step in 1:3) {
      for (i in 2:7) {
        for (j in 2:7) v[i, j] <- (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) / 4
      }
      u <- v
    }
  })
  expect_for(count = 39, {
    d <- matrix(0, 40, 40)
    for (i in 1:39) for (j in (i + 1):40) d[i, j] <- d[j, i] <- abs(x[i] - x[j])
  })
})

test_that("a loop that may not be independent stays with R", {
  stays <- function(code) {
    do.call(
      expect_for, list(substitute(code), "not compiled", expect_left_to_r), envir = parent.frame()
    )
  }
  stays({
    y <- x
    for (i in 2:40) y[i] <- y[i - 1] + 1
  })
  stays({
    state <- 0
    for (i in 1:40) state <- state / 2 + x[i]
  })
  stays({
    y <- numeric(40)
    for (i in 1:40) {
      if (x[i] > 0) last <- i
      y[i] <- last
    }
  })
  stays({
    y <- numeric(4)
    for (i in 1:40) y[i %% 4 + 1] <- i
  })
  stays({
    y <- x
    for (i in c(1, 2, 2)) y[i] <- y[i] * 2
  })
  stays({
    y <- x
    for (i in 1:40) y[i] <- mean(y)
  })
  stays({
    y <- x
    total <- function() sum(y)
    for (i in 1:40) y[i] <- total()
    rm(total)
  })
  stays({
    y <- numeric(40)
    s <- 0
    for (i in 1:40) y[i] <- s <- s + x[i]
  })
  stays(for (i in 1:40) if (x[i] < -0.9) break)
})

test_that("the iterations before an error have had their effects, and no later one has", {
  expect_for(count = 16, {
    out <- numeric(40)
    total <- 0
    caught <- tryCatch(error = identity, for (i in 1:40) {
      u <- runif(1)
      out[i] <- u
      total <- total + u
      if (i == 17) stop("at ", i)
    })
    caught <- conditionMessage(caught)
  })
  expect_for(count = 30, {
    out <- matrix(0, 8, 5)
    for (i in 1:8) for (j in 1:5) out[i, j] <- sqrt(x[i * j] + 0.95)
  })
})

test_that("R runs the iterations whose handlers are needed, or that print", {
  checked <- function(value) if (value < -0.9) stop("too low") else value
  is_verbose <- FALSE
  said <- capture_messages(expect_for(count = 25, {
    out <- numeric(40)
    failures <- 0
    for (i in 1:40) {
      found <- try(checked(x[i]) + runif(1), silent = TRUE)
      if (inherits(found, "try-error")) {
        failures <- failures + 1
        next
      }
      if (i == 15 || is_verbose) message(i, " ", round(sum(out), 6), " ", failures)
      out[i] <- tryCatch(sqrt(found + 0.5), warning = function(w) -1, error = function(e) NA)
    }
  }))
  expect_identical(said, rep(said[1], 2))
  expect_for(count = 0, for (i in 1:40) {
    if (is.null(tryCatch(checked(x[i]), error = function(e) NULL))) break
  })
  expect_for(count = 0, for (i in 1:40) {
    if (x[i] < -0.9) {
      cat("")
      break
    }
  })
  caught <- function(k) suppressWarnings(tryCatch(sqrt(k %% 2 - 0.5), warning = function(w) -1))
  expect_equal(as_host(gpu_map(caught, 1:110)), sapply(1:110, caught))
})

test_that("a short loop may read a whole row that is the same in every iteration", {
  m <- matrix(x, 10)
  expect_output(gpu_explain(sapply(1:10, function(j) sum((m[3, ] - m[j, ])^2))), "One pass")
})

test_that("R finishes a nest in which too many iterations warn", {
  expect_for(count = 1, {
    out <- matrix(0, 20, 11)
    for (i in 1:20) for (j in 1:11) out[i, j] <- sqrt(x[i + j]) + runif(1)
  })
})

test_that("an array of the user's stays on the device, and plain data stay plain", {
  withr::local_options(gpuvec.min_length = 1)
  resident <- as_gpu(x)
  plain <- x
  profile <- gpu_profile(with_gpu(for (i in 1:40) resident[i] <- resident[i] * i))
  expect_identical(profile$downloads, 0)
  with_gpu(for (i in 1:40) plain[i] <- plain[i] * i)
  expect_true(is_gpu(resident))
  expect_identical(list(as_host(resident), plain, i), list(x * 1:40, x * 1:40, 40L))
})

test_that("with gpuvec's draws, the variables are those of the last iteration", {
  set.seed(1)
  out <- numeric(100)
  done <- compiled_iterations(gpu_run(draws = "gpu", for (i in 1:100) {
    steps <- 0
    while ((u <- runif(1)) < 0.8) steps <- steps + sample(3, 1) * rgamma(1, 2)
    out[i] <- steps + u
  }))
  expect_identical(done, 100)
  expect_equal(out[100], steps + u)
})
# nolint end
