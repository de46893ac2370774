test_that("loops that find no long work go on as byte code", {
  expect_rests({
    x <- numeric(2e4)
    for (i in 2:2e4) x[i] <- 0.9 * x[i - 1] + 1
    list(x, i)
  })
  expect_rests({
    chain <- matrix(0, 1e4, 2)
    y <- 0
    for (i in seq_len(1e4)) chain[i, ] <- c(y <- rnorm(1, y / 2), max(y, 0))
    chain
  })
  expect_rests({
    i <- 0
    while ((i <- i + 1) < 2e4) NULL
    repeat if ((i <- i + 1) > 4e4) break
    i
  })
})

test_that("so do nests of loops", {
  expect_rests({
    step <- function(a, b) a + b[1] %% 3
    total <- 0
    for (i in 1:300) for (j in 1:100) total <- step(total, c(i * j, 0))
    total
  })
})

test_that("so do nests of loops with few turns", {
  expect_rests(most = 100, for (a in 1:9) for (b in 1:9) for (c in 1:9) for (d in 1:9) a + max(d))
})

test_that("a loop rests at once, whatever was sampled before it", {
  small <- as_gpu(1:3)
  with_gpu(for (i in 1:1000) sum(small))
  profile <- gpu_profile(with_gpu({
    x <- numeric(1e5)
    for (i in 2:1e5) x[i] <- x[i - 1] + 1
  }))
  expect_lte(profile$launches, 100)
})

test_that("functions that are called many times do too", {
  expect_rests(sum(sapply(1:2e4, function(i) max(i, 2) + 1)))
  expect_rests(mean(replicate(5000, mean(rnorm(5)) * 2)))
  expect_rests({
    fibonacci <- function(k) if (k < 2) k else sum(fibonacci(k - 1), fibonacci(k - 2))
    fibonacci(20)
  })
})

test_that("so do the functions that any of R's iterators calls", {
  f <- function(a, b = 1) nchar(a) + max(a, b)
  m <- 1:5000 / 7
  for (code in alist(
    mapply(f, m, m), vapply(m, f, 0), Vectorize(f)(m, m), Reduce(f, m), Map(f, m),
    apply(cbind(m, m), 1, function(row) f(row[1]))
  )) {
    eval(bquote(expect_rests(.(code), launches = 5)))
  }
})

test_that("so does an expression that a package evaluates for each group", {
  skip_if_not_installed("data.table")
  home <- list2env(parent = globalenv(), list(
    table = data.table::data.table(group = 1:2e4, v = 1)
  ))
  code <- quote(gpu_run(table[, v * 2 + 1, by = group]))
  expect_lte(samples_taken(result <- eval(code, home)), 30)
  expect_same(result$V1, rep(3, 2e4))
})

test_that("next and the loop's variable behave, whenever the loop pauses", {
  for (door in alist(gpu_run, with_gpu)) {
    expect_as_plain(door = door, least = 1e4, {
      seen <- 0
      for (i in 1:5000) {
        if (i %% 2 == 0) next
        seen <- seen + i
        i <- -i
      }
      list(seen, i)
    })
  }
})

test_that("a loop ends at any turn", {
  until <- function(last) {
    for (j in as.list(1:5000)) tryCatch(if (j == last) break)
    for (k in 5000:1) if (5001 - k == last) return(invisible(c(j, k)))
  }
  for (door in alist(gpu_run, with_gpu)) {
    expect_as_plain(door = door, lapply(c(1:200, 5000), function(last) withVisible(until(last))))
  }
})

test_that("a loop goes over any sequence", {
  for (door in alist(gpu_run, with_gpu)) {
    expect_as_plain(door = door, least = 1e4, {
      labels <- character()
      for (v in factor(rep(c("a", "b"), 500))) labels <- c(labels, v)
      for (day in as.Date("2020-01-01") + 1:1000) NULL
      for (part in as.pairlist(as.list(1:1000))) NULL
      for (none in NULL) stop("never")
      list(labels, day, part, none, withVisible(for (i in 1) 1))
    })
  }
})

test_that("an error in a resting loop names the loop's function", {
  fail_late <- function() for (i in 1:1e4) if (i > 9000) stop("late")
  for (door in alist(gpu_run, with_gpu)) must_fail(expect_as_plain(fail_late(), door = door))
})

test_that("long work still reaches the device after a rest, and within straight code", {
  x <- runif(1e4)
  expect_placed(least = 1e4, {
    main <- function() {
      for (i in 1:1e4) i + 1
      sapply(1:1e3, function(i) i + 1)
      system.time(sum(x * 2))[0]
    }
    main()
  })
  expect_placed(least = 1e4, for (i in 1:600) if (i > 200) sum(x * i))
  expect_placed(least = 1e4, {
    half <- function(v) v / 2
    for (n in c(10, 100, 1e4)) for (k in 1:300) total <- sum(half(x[seq_len(n)]))
  })
  wordy <- as.function(c(list(n = 1), as.call(c(
    quote(`{`), rep(list(quote(1 + 1)), 150), quote(sum(x[seq_len(n)] * 2))
  ))))
  expect_placed(least = 1e4, for (n in 10^(0:4)) wordy(n))
  expect_placed(least = 1e4, sapply(10^(0:4), wordy))
  straight <- as.call(c(quote(`{`), rep(list(quote(1 + 1)), 3000), quote(sum(x * 2))))
  eval(bquote(expect_placed(local(.(straight)), least = 1e4)))
})

test_that("creators keep their class and their numbers in resting code", {
  withr::local_options(gpuvec.min_length = 1e4)
  draw <- function(n) runif(n)
  sizes <- c(rep(1, 2000), 1e4)
  expected <- withr::with_seed(1, list(runif(2000), as_host(gpu_runif(1e4)))[[2]])
  jobs <- list(
    function() {
      for (n in sizes) last <- draw(n)
      last
    },
    function() lapply(sizes, function(n) c(0, draw(n))[-1])[[2001]] + gpu_fill(0, 1)
  )
  for (job in jobs) {
    found <- withr::with_seed(1, gpu_function(job)())
    expect_true(is_gpu(found))
    expect_same(as_host(found), expected)
    expect_same(as_host(withr::with_seed(1, gpu_run(job(), "mixed"))), expected)
  }
})

test_that("an array keeps its class through a loop over its elements", {
  with_gpu({
    x <- numeric(1e5)
    other <- x
    for (i in 2:1e5) x[i] <- x[i - 1] + other[i] + 1
  })
  expect_true(is_gpu(x) && is_gpu(other))
  expect_same(c(sum(x), sum(other)), c(sum(0:99999 + 0), 0))
})

test_that("masks stay on code that can reach an array, and wake for a later call", {
  withr::local_options(gpuvec.fallback = "error")
  x <- gpu_runif(1e5)
  rarely <- function(i, v) if (i == 3000) sum(pnorm(v)) else i + 1
  job <- gpu_function(function(v) {
    for (i in 1:3000) last <- rarely(i, v)
    c(last, sapply(1:3000, rarely, v)[3000])
  })
  expect_equal(job(0), c(0.5, 0.5))
  expect_equal(job(x), rep(sum(pnorm(as_host(x))), 2))
})

test_that("a function that resting code defines anew is never stale", {
  step <- function() 1
  switch_step <- function() step <<- function() 2
  job <- gpu_function(function() {
    total <- 0
    for (i in 1:4000) {
      if (i == 3001) switch_step()
      total <- total + step()
    }
    total
  })
  expect_same(job(), 5000)
})

test_that("a loop whose arrays keep the masks awake is seldom sampled", {
  x <- as_gpu(1:50 / 7)
  f <- gpu_function(function(x) {
    for (k in 1:4000) x <- x / 2 + 1
    x
  })
  expect_lt(samples_taken(f(x)), 30)
})
