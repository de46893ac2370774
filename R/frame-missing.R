# complete.cases(), na.omit() and na.exclude() of data frames.

shows_missing_plainly <- function(x, extent) {
  classes <- c(carried_classes, "array", "mts", "ts")
  (is.character(x) || has_real_storage(x)) &&
    all(NROW(x) == extent, length(dim(x)) %in% c(0, 2), oldClass(x) %in% classes)
}

# Marks the rows with a missing value, or gives NULL for a column that the device cannot read.
incomplete_rows <- function(columns, extent, .ctx) {
  if (!all(vapply(columns, shows_missing_plainly, NA, extent))) {
    return(decline(.ctx, "a column is not numbers, text, a factor or dates"))
  }
  found <- gpu_fill(FALSE, extent)
  for (x in Filter(function(x) has_node(x) || anyNA(unclass(x)), columns)) {
    marks <- if (has_node(x)) is.na(cpp_codes(x)) else cpp_codes(is.na(x))
    found <- found | if (is.matrix(x)) axis_sums(marks, c(dim(x), 1), .ctx) > 0 else marks
  }
  in_memory(found)
}

for_objects("complete.cases", function(..., .ctx) {
  columns <- do.call(
    c, lapply(list(...), function(x) if (is.data.frame(x)) unclass(x) else list(x))
  )
  extent <- NROW(..1)
  marks <- if (is_worth(extent, 3 * length(columns), .ctx)) incomplete_rows(columns, extent, .ctx)
  if (!is.null(marks)) !marks
})

# Newer versions of R do not subscript a complete frame whose columns have no attributes.
is_left_as_it_is <- function(frame) {
  is_bare <- function(x) {
    all(names(attributes(x)) %in% c("class", "gpu_precision")) && is.null(kind_of(x))
  }
  all(vapply(frame, is_bare, NA)) && .row_names_info(stats::na.omit(list2DF(list(x = 1:3)))) < 0
}

# The version of na.omit() or of na.exclude(), whose record of the omitted rows has this `class`.
omitting <- function(class) {
  force(class)
  function(object, ..., .ctx) {
    extent <- if (is_plain_frame(object)) frame_rows_in(object) else 0
    marks <- if (is_worth(extent, 15 * length(object), .ctx)) incomplete_rows(object, extent, .ctx)
    if (is.null(marks)) {
      return(NULL)
    }
    if (!any(marks) && is_left_as_it_is(object)) {
      return(object)
    }
    result <- pick_rows(object, rows_for(!marks, extent, .ctx), .ctx)
    omitted <- as_host(gpu_seq(extent)[marks])
    if (length(omitted) > 0) {
      names(omitted) <- attr(object, "row.names")[omitted]
      attr(result, "na.action") <- `class<-`(omitted, class)
    }
    result
  }
}

for_objects(c("na.exclude", "na.omit"), omitting(substring(name, 4)))
declare(c("na.exclude", "na.fail", "na.omit"), "stats", topic = "Data frames")
declare(
  c("na.exclude.default", "na.fail.default", "na.omit.default"), "stats",
  placed_code = code_rule("handles", class = "restored"), data = "object",
  generic = sub(".default", "", name, fixed = TRUE)
)
