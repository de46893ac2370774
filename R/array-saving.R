# R's serializer reads a vector through a writable pointer, which would leave every saved array
# tied to the host. So from the moment that it asks for an array's state until it moves on to the
# next array or returns, that pointer is taken to be read-only.

# The bridge calls this. Returns whether save() is at work.
begin_saving <- function(x) {
  frame <- sys.nframe() - 1
  saver <- if (frame > 0) sys.function(frame)
  if (!is_saver(saver)) {
    return(FALSE)
  }
  if (is.null(the$saving)) {
    do.call(on.exit, list(as.call(list(end_saving)), add = TRUE), envir = sys.frame(frame))
  }
  end_saving()
  the$saving <- list(array = x, drop_copy = cpp_begin_saving(x))
  identical(saver, save)
}

# mirai sends, and future measures, through these two packages' own calls of the serializer.
is_saver <- function(f) {
  any(vapply(list(saveRDS, save, serialize), identical, NA, f)) ||
    (is.function(f) && environmentName(topenv(environment(f))) %in% c("nanonext", "parallelly"))
}

end_saving <- function() {
  if (!is.null(the$saving)) cpp_end_saving(the$saving$array, the$saving$drop_copy)
  the$saving <- NULL
}
