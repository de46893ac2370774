# The totals of a compiled `for` loop. A variable is one if it occurs only in updates of one `way`:
#
#   sum         s <- s + v - w          bins        counts[k] <- counts[k] + v
#   max, min    s <- max(s, v)          c           s <- c(s, v)
#
# Each iteration writes out its terms, and the host applies them in R's order.

# The `way`, the `terms` and any `subscripts` of the assignment `code`, if it updates `name`.
update_in <- function(code, name) {
  target <- code[[2]]
  value <- code[[3]]
  is_bins <- is_head(target, "[")
  if (!identical(if (is_bins) target[[2]] else target, as.name(name))) {
    return(NULL)
  }
  if (is_head(value, c("c", "max", "min"))) {
    return(if (!is_bins) gathering_update(value, target))
  }
  terms <- terms_added(value, target)
  if (length(terms) > 0) {
    list(way = c("sum", "bins")[1 + is_bins], terms = terms, subscripts = if (is_bins) target[-2])
  }
}

gathering_update <- function(value, total) {
  if (length(value) > 2 && is.null(names(value)) && identical(value[[2]], total)) {
    list(way = as.character(value[[1]]), terms = as.list(value)[-(1:2)])
  }
}

# The terms that `code` adds to `total`, in order. NULL if it is no such sum.
terms_added <- function(code, total) {
  if (identical(code, total)) {
    return(list())
  }
  if (!is_head(code, c("+", "-")) || length(code) != 3) {
    return(if (is_head(code, "(")) terms_added(code[[2]], total))
  }
  is_sum <- is_head(code, "+")
  if (is_sum && identical(code[[3]], total)) {
    return(list(code[[2]]))
  }
  before <- terms_added(code[[2]], total)
  if (!is.null(before)) c(before, list(if (is_sum) code[[3]] else call("-", code[[3]])))
}

updates_in <- function(code, name) {
  if (is.call(code) && !is_head(code, c("function", "replicate"))) {
    own <- if (is_head(code, c("<-", "="))) update_in(code, name)
    within <- lapply(Filter(is.call, as.list(code)), updates_in, name)
    c(if (!is.null(own)) list(own), unlist(within, recursive = FALSE))
  }
}

# NULL unless `name` is a total. A subscript that is a loop's variable makes it a target instead.
way_of_total <- function(name, body, indices) {
  updates <- updates_in(body, name)
  ways <- unique(vapply(updates, `[[`, "", "way"))
  is_plain <- function(update) {
    subscripts <- as.list(update$subscripts)[-1]
    length(assigned_in(update$subscripts)$all) == 0 &&
      !any(as.character(subscripts) %in% c(indices, ""))
  }
  is_alone <- length(ways) == 1 && 2 * length(updates) == sum(all.names(body) == name)
  if (is_alone && (ways != "bins" || all(vapply(updates, is_plain, NA)))) ways
}

# A sum whose terms are all counts may be added in any order, and so within each iteration.
new_total <- function(name, way, frame) {
  before <- variable_before(name, frame)
  x <- if (way == "c") collected_so_far(before) else as_numbers(before)
  if (x$type > double_type || is_gpu(before$value)) refuse_dependence(name)
  total <- list2env(list(
    name = name, way = way, x = x, before = before, widest = copy_of(constant(0L)),
    least = double_type
  ))
  if (way == "sum" && is_counting(name, before)) {
    total$sum <- copy_of(constant(0))
    return(total)
  }
  total$terms <- new_register("f64", "output", binding = known(1L))
  total$count <- copy_of(constant(0L))
  if (way %in% c("bins", "sum") && !is_scalar(x)) {
    total$places <- new_register("i32", "output", binding = known(1L))
  }
  total
}

is_counting <- function(name, before) {
  is_whole <- function(x) isTRUE(length(x) == 1 && x == trunc(x) && abs(x) < 2^40)
  !has_learnt(list("ordered", name)) && pin(derive(is_whole, before))
}

# The kernel needs only the type of what it appends to.
collected_so_far <- function(before) {
  plain_type(if (is.null(before$value)) 0L else type_of_known(before$value))
}

add_to_total <- function(total, code, scope, is_used) {
  if (is_used) refuse_dependence(total$name)
  update <- update_in(code, total$name)
  for (name in c("+", "-", "[", "[<-", "c", "max", "min")) {
    is_called <- name %in% c(all.names(code), if (total$way == "bins") "[<-")
    if (is_called && !identical(find_callee(as.name(name), scope)$name, name)) {
      refuse_dependence(total$name)
    }
  }
  place <- if (total$way == "bins") place_of_bin(total, update$subscripts, scope)
  for (term in update$terms) add_term(total, translate(term, scope), place)
  known(NULL)
}

# R evaluates the subscripts twice, so they must not draw.
place_of_bin <- function(total, subscripts, scope) {
  draws <- unit$draw_sites
  values <- unname(argument_values(list(), promises_in(subscripts, scope)))
  if (unit$draw_sites > draws) refuse("a subscript draws, and is evaluated twice")
  as_single(without_na(subscript_positions(total$x, values)))$reg
}

add_term <- function(total, term, place) {
  x <- as_arithmetic(term, double_type)
  require_plain_term(total, x)
  lowest <- if (total$way == "c") logical_type else integer_type
  move_to(total$widest, op("most", total$widest, op("most", tag_of(x), constant(lowest))))
  total$least <- min(total$least, x$least)
  if (!is.null(total$sum)) {
    is_count <- x$type == logical_type || (is_literal(term) && term$value %in% 0:1000)
    if (!is_count) learn(list("ordered", total$name))
    return(move_to(total$sum, op("add", total$sum, real_in(x))))
  }
  size <- if (total$way == "sum") size_of(total$x) else size_of(x)
  each_position(size, function(k) {
    for (array in c(total$terms, total$places)) {
      reserve(array, op("plus", total$count, constant(1L)))
    }
    store_at(total$terms, total$count, convert(element_of(x, k), x$type, double_type))
    if (!is.null(total$places)) store_at(total$places, total$count, c(place, k)[1])
    increment(total$count)
  })
}

# A term must not change the total's length or attributes.
require_plain_term <- function(total, x) {
  is_sum <- total$way == "sum"
  is_named <- !is.null(c(x$labels, x$margins)) & total$way %in% c("sum", "c")
  if (is_named || all(is_sum, !length(x$extents) %in% c(0, length(total$x$extents)))) {
    refuse(
      sprintf("a term of `%s` may have names or dimensions", total$name), "Wrap it in as.vector()."
    )
  }
  if (total$way == "bins") require_same_size(size_of(x), known(1L))
  if (is_sum && !is_scalar(x)) {
    if (is_known(x$size) && !sizes_agree(x$size, size_of(total$x))) refuse_dependence(total$name)
    require_same_size(x$size, size_of(total$x))
    Map(require_same_size, x$extents, total$x$extents[seq_along(x$extents)])
  }
}

finish_total <- function(total) {
  list(
    way = total$way, before = reference_to(total$before), least = total$least,
    widest = scalar_output(total$widest), terms = total$terms, places = total$places,
    counts = scalar_output(c(total$count, total$sum))
  )
}

# The first `counts` of each iteration's numbers in an output.
filled_part <- function(stretch, register, counts) {
  values <- stretch_output(stretch, register)
  capacity <- capacity_of(stretch, register)
  if (min(counts) == capacity) {
    return(values)
  }
  values[rep(counting(capacity), length(counts)) <= rep(counts, each = capacity)]
}

# A list with its new value. NULL if R's sum of integers might have overflowed.
total_after <- function(total, stretch) {
  before <- value_among(total$before, stretch$plan$values)
  widest <- max(stretch_output(stretch, total$widest))
  if (widest == 0) {
    return(list(before))
  }
  counts <- stretch_output(stretch, total$counts)
  written <- function(register) as_host(filled_part(stretch, register, counts))
  terms <- if (is.null(total$terms)) sum(counts) else written(total$terms)
  if (!total$way %in% c("sum", "bins")) {
    return(list(match.fun(total$way)(before, in_type(terms, widest))))
  }
  places <- if (is.null(total$places)) integer(length(terms)) else written(total$places)
  found <- cpp_add_in_order(as.double(before), terms, places)
  if (!is.double(before) && total$least < double_type && found$greatest >= 2^31) {
    return(NULL)
  }
  before[] <- in_type(found$totals, if (is.double(before)) double_type else widest)
  list(before)
}
