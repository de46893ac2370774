test_that("branches, loops and helpers follow the parameters' values", {
  halve <- function(v) if (v > 1) halve(v / 2) else v
  links <- list(log = evalq(function(eta) dnorm(eta), globalenv()))
  expect_derivatives(p = c(1.3, 0.4, 5), data = list(halve = halve, links = links), alist(
    if (p[1] > 1) p^2 else p, halve(p[3]), links$log(p), stats::dnorm(p), with_gpu(exp(p)),
    with(list(a = p), plogis(a)), switch("b", a = stop("unused"), b = p * 2),
    quantile(p, 0.3), mad(c(p, 0.9)), attr(structure(p, a = p^2), "a"),
    local({
      total <- 0
      for (v in p) {
        if (v > 4) break
        total <- total + v^2
      }
      while (total < 20) total <- total * p[1]
      total
    }),
    (function() for (v in p) if (v < 1) return(v^2))()
  ))
})

test_that("plain vectors, matrices and lists can be filled with traced values", {
  expect_derivatives(p = c(1.3, 0.4, 5), alist(
    local({
      s <- numeric(5)
      for (t in 2:5) s[t] <- p[1] + p[2] * s[t - 1]
      m <- matrix(0, 2, 2)
      m[1, ] <- s[4:5]
      colnames(m) <- c("a", "b")
      m[, "b"]
    }),
    local({
      parts <- list()
      for (k in 1:3) parts[[k]] <- p[k]^k
      cbind(p, other = unlist(parts))[, "p"] * parts[[2]]
    })
  ))
})

test_that("a method that no mask reaches still has operators, subscripts and generics", {
  score <- function(model, p) UseMethod("score")
  score.made <- function(model, p) mean(exp(-p[1] * model$x) + rev(c(p, 1)))
  model <- structure(list(x = as_gpu(1:3)), class = "made")
  f <- function(p) score(model, p)
  expect_equal(gpu_gradient(f)(c(0.5, 2)), differences_of(f, c(0.5, 2)))
})

test_that("the backward pass fuses", {
  x <- as_gpu(sin(1:2e5))
  gradient <- gpu_gradient(function(p) sum(tanh(p * x + 1)^2 / (2 + x)))
  gradient(1)
  expect_lte(unheard(gpu_profile(gradient(2)))$launches, 4)
})
