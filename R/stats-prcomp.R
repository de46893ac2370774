# prcomp().

# Only the scores are as large as the data, and only they stay on the device.
prcomp_version <- function() {
  masked <- rebound(asNamespace("stats")$prcomp.default, "r_code")
  function(x, ..., .ctx) {
    if (is_real(x)) {
      result <- as_if_called(.ctx, masked(as_operand(x, .ctx), ...))
      result[c("sdev", "rotation")] <- as_host(result[c("sdev", "rotation")])
      result
    }
  }
}

declare("prcomp", "stats", topic = "Statistics", version = prcomp_version(), needs = "real numbers")
