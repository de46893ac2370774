# Runs `code` through each door, where `helpers` have been defined outside it, and lists the
# fallbacks.
fallbacks_by_door <- function(code, helpers) {
  home <- new.env(parent = globalenv())
  eval(helpers, home)
  doors <- list(
    function() eval(call("with_gpu", code), home),
    as.function(list(call("with_gpu", code)), home), gpu_function(as.function(list(code), home))
  )
  unlist(lapply(doors, function(door) gpu_profile(door())$fallbacks$call))
}

test_that("both doors reach a helper however the code comes to call it", {
  helpers <- quote({
    x <- as_gpu(c(0.5, 1))
    helper <- compiler::cmpfun(function(k) sapply(k, function(k) mean(pnorm((1:2)[x > 0] * k))))
    helpers <- list(first = helper, more = list(helper, stats::sd))
    alias <- stats::pnorm
  })
  calls <- alist(
    integrate(helper, 0, 1), do.call("helper", list(1)), do.call(helper, list(1)), get("helper")(1),
    helpers$first(1), helpers[["more"]][[2]](x), for (f in helpers$more) f(x[[1]]), alias(x),
    lapply(helpers$more[1], function(f) f(1)), sapply(1, "helper"), Vectorize(helper)(1:2),
    do.call(paste0("p", "norm"), list(x)), eval(quote(helper(1))),
    (function(f) with_gpu(f(1)))(helper)
  )
  for (code in calls) expect_same(fallbacks_by_door(code, helpers), character(), deparse1(code))
  expect_gt(length(fallbacks_by_door(quote(environment(helper)$helper(1)), helpers)), 0)
  skip_if_not_installed("purrr")
  lambda <- quote(purrr::map_dbl(1:3, ~ mean(pnorm(x * .x))))
  expect_same(fallbacks_by_door(lambda, helpers), character())
})

test_that("with_gpu() reaches its caller's arguments, and leaves them as they were", {
  x <- as_gpu(c(0.5, 1))
  helper <- function(v) mean(pnorm(v))
  make <- function() helper
  calling <- function(f) list(with_gpu(f(x)), substitute(f), identical(f, helper))
  passing <- function(f) with_gpu(list(sapply(list(x), f), substitute(f)))
  profile <- gpu_profile(list(calling(helper), calling(make()), passing(helper)))
  value <- mean(pnorm(c(0.5, 1)))
  expect_equal(profile$value, list(
    list(value, quote(helper), TRUE), list(value, quote(make()), TRUE), list(value, quote(helper))
  ))
  expect_same(profile$fallbacks$call, character())
  expect_same((function(f) with_gpu(if (FALSE) f(1) else "unused"))(stop("forced")), "unused")
})

test_that("a function that the code stores is the one that it named", {
  helper <- function(v) max(v)
  held <- list(helper)
  result <- with_gpu({
    kept <- list(sd, helper, c, stats::pnorm, held)
    one <- helper
    list(sd, helper)
  })
  expect_same(
    list(kept, one, result), list(list(sd, helper, c, pnorm, held), helper, list(sd, helper))
  )
})

test_that("a closure keeps its masks, wherever the code has put it", {
  x <- as_gpu(diag(2))
  box <- new.env()
  with_gpu({
    box$direct <- function(m) rowSums(m)
    box$made <- (function(k) function(m) k * rowSums(m))(2)
  })
  box$beside_formula <- gpu_function(function() list(y ~ x, function(m) rowSums(m))[[2]])()
  for (f in as.list(box)) expect_no_fallback(f(x))
})

test_that("masks follow a name that is defined, changed or removed later", {
  home <- new.env(parent = globalenv())
  f <- gpu_function(evalq(function(x) if (exists("hook")) hook(x) else max(0, x), home))
  x <- as_gpu(c(1, 2))
  expect_same(f(x), 2)
  home$hook <- evalq(function(x) sum(pnorm(x)) * 0, home)
  expect_no_fallback(expect_same(f(x), 0))
  rm("hook", envir = home)
  home$max <- function(...) "mine"
  expect_same(f(x), "mine")
})
