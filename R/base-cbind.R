# cbind() and rbind().

#' @export
cbind.gpu_array <- function(..., deparse.level = 1) {
  bind("cbind", list(...), substitute(list(...)), deparse.level, sys.call())
}

#' @export
rbind.gpu_array <- function(..., deparse.level = 1) {
  bind("rbind", list(...), substitute(list(...)), deparse.level, sys.call())
}

bind <- function(generic, values, expressions, level, .ctx) {
  # R 4.2 passes neither `deparse.level` nor the call from the generic, two frames down.
  if (sys.nframe() > 2 && identical(sys.function(-2), get(generic, baseenv()))) {
    level <- sys.frame(-2)$deparse.level
    .ctx <- sys.call(-2)
  }
  .ctx <- name_call(.ctx, generic)
  names(values) <- binding_labels(values, as.list(expressions)[-1], level)
  if (can_join(values)) {
    bind_on_device(values, if (generic == "cbind") 1 else 2, .ctx)
  } else {
    through_host(generic, c(values, deparse.level = 0), .ctx, values)
  }
}

# A vector that was passed as a bare name gives that name to its row or column.
binding_labels <- function(values, expressions, level) {
  labels <- if (is.null(names(values))) character(length(values)) else names(values)
  is_vector <- vapply(values, function(x) (is.null(x) || is.atomic(x)) && !is.matrix(x), NA)
  wanted <- level == 2 | (level == 1 & vapply(expressions, is.name, NA))
  for (k in which(!nzchar(labels) & is_vector & wanted)) labels[k] <- deparse1(expressions[[k]])
  labels
}

# The values lie side by side, and share the axis `shared`: 1 for cbind().
bind_on_device <- function(values, shared, .ctx) {
  is_matrix <- vapply(values, is.matrix, NA)
  sizes <- vapply(values, function(x) if (is.matrix(x)) dim(x)[shared] else length(x), 0)
  extent <- if (any(is_matrix)) sizes[is_matrix][[1]] else max(sizes)
  check_binding(sizes, is_matrix, extent, c("rows", "columns")[shared], .ctx)
  # An empty vector adds a column only where all are empty.
  widths <- as.double(sizes > 0 | all(sizes == 0))
  widths[is_matrix] <- vapply(values[is_matrix], function(x) dim(x)[3 - shared], 0)
  dim <- c(extent, sum(widths))
  if (max(dim) > .Machine$integer.max) {
    abort("bad_argument", "A matrix holds at most 2^31 - 1 rows and columns.", .ctx)
  }
  labels <- binding_dimnames(values, shared, extent, widths)
  axes <- c(shared, 3 - shared)
  join(values, extent * widths, c(1, extent)[shared], new_shape(dim[axes], labels[axes]), .ctx)
}

check_binding <- function(sizes, is_matrix, extent, what, .ctx) {
  wrong <- which(is_matrix & sizes != extent)
  if (length(wrong) > 0) {
    message <- sprintf("number of %s of matrices must match (see arg %d)", what, wrong[1])
    abort("non_conformable", message, .ctx)
  }
  uneven <- which(!is_matrix & sizes > 0 & (sizes > extent | extent %% sizes != 0))
  if (length(uneven) > 0) {
    message <- "number of %s of result is not a multiple of vector length (arg %d)"
    warn(sprintf(message, what, uneven[1]), .ctx)
  }
}

# The names along both axes of a binding, with those of the shared axis first.
binding_dimnames <- function(values, shared, extent, widths) {
  is_matrix <- vapply(values, is.matrix, NA)
  offered <- lapply(values, function(x) if (is.matrix(x)) axis_labels(x)[[shared]] else names(x))
  counts <- lengths(offered)
  has_shared <- any(counts[is_matrix] > 0) || max(counts[!is_matrix], 0) == extent
  own <- Map(function(x, label, width) {
    if (is.matrix(x)) axis_labels(x)[[3 - shared]] else if (width > 0 && nzchar(label)) label
  }, values, names(values), widths)
  has_own <- any(lengths(own) > 0)
  own[lengths(own) == 0] <- lapply(widths[lengths(own) == 0], character)
  if (has_shared || has_own) {
    list(
      if (has_shared) Find(function(labels) length(labels) == extent, offered),
      if (has_own) unlist(own, use.names = FALSE)
    )
  }
}

declare(c("cbind", "rbind"), topic = "Types and shapes", alone = TRUE)
