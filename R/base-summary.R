# summary(). R's own summary of a stand-in supplies the names and the class.

device_summary <- function(object, ..., digits, quantile.type = 7, .ctx) {
  if (is.matrix(object)) {
    options <- list(..., quantile.type = quantile.type)
    if (!missing(digits)) options$digits <- digits
    do.call(summary, c(list(columns_of(object, .ctx)), options))
  } else if (is.numeric(object)) {
    summarise_numbers(object, if (missing(digits)) Inf else digits, quantile.type, .ctx)
  } else if (is.logical(object)) {
    summarise_logicals(object)
  } else if (getRversion() >= "4.6.0") {
    digits <- if (missing(digits)) Inf else digits
    summarise_complex(object, list(...)[["polar"]], digits, quantile.type, .ctx)
  } else {
    stand_in <- if (is.array(object)) array(0i) else 0i
    replace(summary(stand_in), "Length", length(object))
  }
}

# A data frame of gpu_arrays, so that R's summary of it asks for ours of each column.
columns_of <- function(x, .ctx) {
  labels <- names(as.data.frame(matrix(0, 0, ncol(x), dimnames = list(NULL, colnames(x)))))
  values <- reshape_to(x, new_shape(dim(x)), .ctx)
  columns <- lapply(seq_len(ncol(x)), function(j) values[, j])
  structure(columns, names = labels, row.names = .set_row_names(nrow(x)), class = "data.frame")
}

summarise_numbers <- function(x, digits, type, .ctx) {
  check_quantile_type(type, "quantile.type", .ctx)
  reader <- rank_reader(x, .ctx)
  absent <- length(x) - reader$count
  result <- summary(rep(NA_real_, min(absent, 1)))
  if (reader$count > 0) {
    quartiles <- quantiles_of(reader, 0:4 / 4, type)
    figures <- append(quartiles, cpp_sum(x, TRUE, TRUE, .ctx), 3)
    result[1:6] <- as_if_called(.ctx, signif(figures, digits))
  }
  if (absent > 0) result[7] <- absent
  result
}

summarise_complex <- function(z, polar, digits, type, .ctx) {
  check_quantile_type(type, "quantile.type", .ctx)
  polar <- is.null(polar) || check_flag(polar, "polar", .ctx)
  absent <- sum(is.na(z))
  result <- summary(rep(NA_complex_, min(absent, 1)), polar = polar)
  if (absent < length(z)) {
    figures <- lapply(if (polar) list(Mod, Arg) else list(Re, Im), function(part) {
      quantiles_of(rank_reader(choose_by(is.na(z), NA, part(z), .ctx), .ctx), 0:2 / 2, type)
    })
    result[1:6] <- as_if_called(.ctx, signif(unlist(figures), digits))
  }
  if (absent > 0) result[7] <- absent
  result
}

summarise_logicals <- function(x) {
  trues <- sum(x, na.rm = TRUE)
  absent <- sum(is.na(x))
  counts <- c(length(x) - trues - absent, trues, absent)
  result <- summary(c(FALSE, TRUE, NA)[counts > 0])
  result[-1] <- sprintf("%.0f", counts[counts > 0])
  result
}

declare("summary", topic = "Statistics", method = device_summary)
