# beta(), lbeta(), choose() and lchoose().

# beta() and choose(), or their logarithms.
beta_version <- function(name, as_log) {
  force(name)
  force(as_log)
  of <- function(a, b, call) {
    if (is_real(a) && is_real(b)) {
      second <- if (name == "choose") checked_whole(b, "choice", call) else b
      like_longest(compute(name, as.integer(as_log), a, second, 0L, call = call), list(a, b), call)
    }
  }
  if (name == "choose") function(n, k, call) of(n, k, call) else of
}
