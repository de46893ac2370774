# prcomp().

# Only the scores are as large as the data, and only they stay on the device.
device_prcomp <- function(x, ..., call) {
  if (!is_real(x)) {
    return(NULL)
  }
  masked <- with_masks(r_function("prcomp.default"), with_helpers = FALSE)
  result <- as_if_called(call, masked(as_operand(x, call), ...))
  result[c("sdev", "rotation")] <- as_host(result[c("sdev", "rotation")])
  result
}
