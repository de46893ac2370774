# How calls on data frames, factors and dates reach the device.
#
# A data frame is R's own list, whose columns may be on the device. A factor or a date is *coded*:
# a bare handle that has R's attributes and class. All of R's code is right on these, so a function
# needs a *version for objects* only to be fast. It has the arguments of R's function and `.ctx`,
# and runs as an attempt under every door:
#
# > for_objects("is.na", function(x, .ctx) if (is_plain_coded(x, .ctx)) is.na(cpp_codes(x)))
#
# A wrapper tries it where an argument is such an object, and holds a handle or, under gpu_run(), is
# long. If it declines, the call goes on as any other. TRUE in place of a version says that the
# function's usual one takes objects.
#
# Its context says whether the door `places` plain data, and whether the result `gives_class`.

# The bridge calls this.
call_on_objects <- function(..., .ctx) {
  values <- arguments(...)
  found <- cpp_holdings(values)
  if ((!found$has_handles && !.ctx$places) || has_users_object_method(values, .ctx)) {
    return(NULL)
  }
  .ctx$has_handles <- found$has_handles
  .ctx$gives_class <- found$has_arrays || !.ctx$places
  .ctx$length <- 1
  version <- object_versions[[.ctx$record$name]]
  cpp_attempt_function(function() call_with(version, c(values, .ctx = .ctx)), .ctx, the$namespace)
}

has_users_object_method <- function(values, .ctx) {
  classes <- unique(unlist(lapply(values[!cpp_gaps(values)], oldClass)))
  for (name in paste(c(.ctx$record$name, "Ops", "Summary"), rep(classes, each = 3), sep = ".")) {
    owner <- cpp_owner_of(name, .ctx$frame)
    if (!is.null(owner) && !is_package(owner) && is.null(state_of(owner))) return(TRUE)
  }
  FALSE
}

# A version asks this once it knows its work: `length` elements, which take R `cost` nanoseconds
# each.
is_worth <- function(length, cost, .ctx) {
  is_placed <- length > 0 && (.ctx$has_handles || cpp_may_place(length, cost * length))
  if (is_placed) .ctx$length <- max(length, 2)
  is_placed
}

coded_classes <- list(
  "factor", c("ordered", "factor"), "Date", c("POSIXct", "POSIXt"), "difftime"
)

is_coded <- function(x) {
  has_real_storage(x) && list(oldClass(x)) %in% coded_classes && is.null(dim(x))
}

# Whether `x` is a vector of codes with no names, and long enough for the device.
is_plain_coded <- function(x, .ctx) {
  is_coded(x) && is.null(names(x)) && is_worth(length(x), 10, .ctx)
}

is_plain_frame <- function(x) {
  identical(oldClass(x), "data.frame") && length(x) > 0
}

frame_rows_in <- function(x) {
  .row_names_info(x, 2L)
}

# The attributes that say what the elements of `x` mean.
kind_of <- function(x) {
  found <- attributes(x)
  found$class <- if (!identical(found$class, "gpu_array")) found$class
  found <- found[!names(found) %in% c("dim", "dimnames", "gpu_precision", "names", "tsp")]
  if (length(found) > 0) found[order(names(found) == "class")]
}

with_kind_of <- function(values, x) {
  if (is_coded(x)) `attributes<-`(values, kind_of(x)) else values
}

# The gpu_array `values` as a column with these attributes, and not the class.
column_with <- function(values, attributes, .ctx) {
  is_kept <- .ctx$gives_class || length(values) >= least_placed()
  `attributes<-`(if (is_kept) cpp_as_placed(values, NULL) else as_host(values), attributes)
}

# A data frame of `columns`, with the other attributes of `model`.
frame_like <- function(columns, model, row_names) {
  found <- attributes(model)
  found$row.names <- row_names
  `attributes<-`(columns, found)
}

# Under with_gpu(), these take a data frame for a matrix, as they do under gpu_run().
on_frame_as_matrix <- function(name) {
  force(name)
  function(x, ..., .ctx) {
    if (.ctx$gives_class && is_plain_frame(x) && is_worth(frame_rows_in(x), 0, .ctx)) {
      x <- frame_as_matrix(map_items(x, without_arrays), .ctx)
      if (name == "as.matrix") x else wrapper_for(name)(x, ...)
    }
  }
}

for_objects(
  c("colMeans", "colSums", "cor", "cov", "prcomp", "rowMeans", "rowSums", "scale", "var"),
  on_frame_as_matrix(name)
)
for_objects("as.matrix", function(x, ..., .ctx) {
  if (...length() > 0 || !identical(oldClass(x), "ts") || !is.null(dim(x))) {
    if (...length() == 0) on_frame_as_matrix(name)(x, .ctx = .ctx)
  } else if (is.null(names(x)) && is_worth(length(x), 2, .ctx)) {
    reshape_to(cpp_codes(x), new_shape(c(length(x), 1L)), .ctx)
  }
})
for_objects(c("ave", "order", "rowsum", "table", "tapply"), TRUE)
