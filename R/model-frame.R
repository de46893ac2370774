# model.frame(). R's routine checks and names the variables. The device subscripts them, and keeps
# each long one, so that no later step uploads it again.

# `.ctx` calls R's routine.
device_model_frame <- function(terms, row_names, variables, names, extras, extra_names, subset,
                               na_action, .ctx) {
  found <- cpp_holdings(list(variables, extras, subset))
  wake_code(found)
  variables <- without_arrays(variables)
  extras <- without_arrays(extras)
  subset <- without_arrays(subset)
  rows <- if (length(variables) > 0) NROW(variables[[1]]) else 0
  if (!cpp_is_placing() || !cpp_may_place(rows, 30 * rows * length(variables))) {
    return(.ctx(terms, row_names, variables, names, extras, extra_names, subset, na_action))
  }
  data <- .ctx(terms, row_names, variables, names, extras, extra_names, NULL, NULL)
  placed <- attempt("model.frame", NULL, rows, function(.ctx) map_items(data, placed_if_usual))
  if (!is.null(placed)) data <- placed
  if (!is.null(subset)) data <- code_mask(.BaseNamespaceEnv)[["["]](data, subset, , drop = FALSE)
  columns <- unname(c(unclass(data)))
  .ctx(
    terms, .row_names_info(data, 0L), columns, names(data), list(), character(), NULL,
    placed_action(na_action)
  )
}

placed_if_usual <- function(column) {
  if (is_carried(column) && !has_node(column)) cpp_as_placed(column, column) else column
}

# The wrapper of one of R's actions for missing values. Any other is left as it is.
placed_action <- function(action) {
  is_named <- is.character(action) && length(action) == 1 && isTRUE(nzchar(action))
  f <- if (is_named) get0(action, globalenv(), mode = "function") else action
  name <- if (is.function(f)) record_of(unmasked(f))$name
  if (!isTRUE(name %in% c("na.exclude", "na.fail", "na.omit"))) {
    return(action)
  }
  code_mask(asNamespace("stats"))[[name]]
}

declare_routine("C_modelframe", "model.frame", device_model_frame, is_attempt = FALSE)
declare("model.frame", "stats", topic = "Models")
declare(
  "model.frame.default", "stats",
  placed_code = code_rule(cost = 30, class = "kept"), data = c("formula", "data"),
  generic = "model.frame"
)
declare(
  c("model.offset", "model.response"), "stats", placed_code = code_rule("handles"),
  data = names(formals(r_function(name)))[1]
)
