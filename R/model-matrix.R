# model.matrix(). R names the columns from a stand-in of one row, and the device fills them.

# For each term, a list with one part for each of its variables: the variable's `place` in the model
# `frame`, its `width`, and for a factor the matrix that gives its `coding`. The columns of a term
# are all the products of one column of each part, with the first part varying fastest.
term_parts <- function(terms, frame) {
  uses <- attr(terms, "factors")
  if (length(uses) == 0) {
    return(list())
  }
  is_factor <- vapply(frame[seq_len(nrow(uses))], function(x) is.factor(x) || is.logical(x), NA)
  # With no intercept, the first factor that has contrasts takes a column for each level instead.
  first <- which(uses > 0 & is_factor)[1]
  if (attr(terms, "intercept") == 0 && !is.na(first)) uses[first] <- 2L
  lapply(seq_len(ncol(uses)), function(term) {
    lapply(unname(which(uses[, term] > 0)), function(place) {
      x <- frame[[place]]
      coding <- if (is_factor[place]) unname(as.matrix(stats::contrasts(x, uses[place, term] == 1)))
      list(place = place, coding = coding, width = NCOL(if (is.null(coding)) x else coding))
    })
  })
}

# The model frame with one row, whose numbers are all 1.
stand_in_frame <- function(frame) {
  columns <- lapply(frame, function(x) {
    shape <- if (is.matrix(x)) list(dim = c(1L, ncol(x)), dimnames = list(NULL, colnames(x)))
    `attributes<-`(as.vector(rep(1, NCOL(x)), typeof(x)), c(shape, kind_of(x)))
  })
  frame_like(columns, frame, c(NA, -1L))
}

# Whether the terms have the columns that R's `model` of the matrix assigns to them.
has_columns_of <- function(parts, model) {
  widths <- vapply(parts, function(term) prod(vapply(term, `[[`, 0, "width")), 0)
  assigned <- attr(model, "assign")
  identical(rep(seq_along(parts), widths), assigned[assigned > 0])
}

part_columns <- function(part, x, .ctx) {
  if (is.null(part$coding)) {
    return(doubles_in(x))
  }
  layout <- even_layout(part$width, length(x))
  codes <- cpp_codes(x) + as.double(is.logical(x))
  places <- tile(codes, layout) + (slice_owners(layout) - 1) * nrow(part$coding)
  cpp_take(as.double(part$coding), places, .ctx)
}

term_columns <- function(term, frame, .ctx) {
  rows <- frame_rows_in(frame)
  blocks <- lapply(term, function(part) part_columns(part, frame[[part$place]], .ctx))
  Reduce(x = blocks, function(left, right) {
    if (length(right) == rows) {
      return(left * right)
    }
    layout <- even_layout(length(left) / rows * length(right) / rows, rows)
    column <- floor((slice_owners(layout) - 1) / (length(left) / rows))
    left * cpp_take(right, slice_places(layout) + column * rows, .ctx)
  })
}

# `.ctx` calls R's routine.
device_model_matrix <- function(terms, frame, .ctx) {
  native <- .ctx
  rows <- frame_rows_in(frame)
  fill <- function(.ctx) {
    stand_in <- stand_in_frame(frame)
    model <- native(terms, stand_in)
    parts <- term_parts(terms, stand_in)
    if (ncol(model) == 0 || !has_columns_of(parts, model)) {
      return(decline(.ctx, "it has no columns, or R has others than its terms suggest"))
    }
    blocks <- c(
      if (attr(terms, "intercept") == 1) list(gpu_fill(1, rows)),
      lapply(parts, term_columns, frame, .ctx)
    )
    labels <- list(as.character(attr(frame, "row.names")), colnames(model))
    result <- join(blocks, lengths(blocks), 1, new_shape(c(rows, ncol(model)), labels), .ctx)
    `attr<-`(in_memory(result), "assign", attr(model, "assign"))
  }
  cells <- rows * sum(vapply(frame, function(x) max(nlevels(x), NCOL(x)), 0))
  result <- if (cpp_is_placing() && cpp_may_place(cells, 5 * cells)) {
    attempt("model.matrix", NULL, cells, fill)
  }
  if (is.null(result)) native(terms, frame) else result
}

declare_routine("C_modelmatrix", "model.matrix", device_model_matrix, is_attempt = FALSE)
declare("model.matrix", "stats", topic = "Models")
declare(
  c("model.matrix.default", "model.matrix.lm"), "stats",
  placed_code = code_rule(class = "restored"),
  data = c("object", if (name != "model.matrix.lm") "data"),
  generic = "model.matrix"
)
declare("contrasts<-", "stats", placed_code = code_rule("handles"), data = "x")
