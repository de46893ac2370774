# Two of R's own functions that no method can reach, and that would misuse an array outside masks.
# Each is recognised from a call that it makes, and given another argument.

# symnum() copies its argument's attributes on to text. It has read the values by then, so from that
# read on it gets them with no class.
drop_class_in_copiers <- function(frame) {
  parents <- sys.parents()
  while (frame > 0 && is_package_frame(frame)) {
    if (identical(sys.function(frame), stats::symnum)) {
      copier <- sys.frame(frame)
      oldClass(copier$x) <- setdiff(oldClass(copier$x), "gpu_array")
      attr(copier$x, "gpu_precision") <- NULL
    }
    frame <- if (parents[frame] < frame) parents[frame] else 0
  }
}

# unname() returns an array with no names as it is, which gpu_free() of the original would release.
#' @export
dimnames.gpu_array <- function(x) {
  if (sys.parent() > 0 && identical(sys.function(sys.parent()), unname)) {
    assign("obj", own_handle(x, NULL), parent.frame())
  }
  attr(x, "dimnames", exact = TRUE)
}
