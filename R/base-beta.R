# beta(), lbeta(), choose() and lchoose().

# beta() and choose(), or their logarithms.
beta_version <- function(name, as_log) {
  force(name)
  force(as_log)
  of <- function(a, b, .ctx) {
    if (is_real(a) && is_real(b)) {
      second <- if (name == "choose") checked_whole(b, "choice", .ctx) else b
      like_longest(compute(name, as.integer(as_log), a, second, 0L, .ctx = .ctx), list(a, b), .ctx)
    }
  }
  if (name == "choose") function(n, k, .ctx) of(n, k, .ctx) else of
}

declare(
  c("beta", "choose", "lbeta", "lchoose"),
  topic = "Element by element", version = beta_version(sub("^l", "", name), startsWith(name, "l")),
  batch = elementwise_rule(name, "first"), needs = "real numbers"
)
