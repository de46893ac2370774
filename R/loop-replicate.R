#' Compile a simulation to one kernel
#'
#' `gpu_replicate()` is [replicate()], and `gpu_map()` is [mapply()], with a thread for each
#' iteration. The code is ordinary R, with branches, loops and your own functions, and needs no
#' declarations. [gpuvec-loops] lists what it may hold. [gpu_run()] compiles such loops too, where
#' that pays; these two always do.
#'
#' If the code cannot be compiled, the error has the class `gpuvec_not_compiled`, and quotes the
#' expression in the way. Nothing has then been drawn.
#'
#' @param n The number of iterations.
#' @param expr The code of one iteration.
#' @param f A function.
#' @param ... Vectors for the arguments of `f`, which are recycled. `MoreArgs` is a list of
#'   arguments that every call gets.
#' @param draws `"gpu"` gives each iteration a stream of gpuvec's, under a key from R's generator,
#'   so [set.seed()] repeats it. `"R"` gives R's own numbers, if all iterations draw alike.
#' @return A [gpu_array], with the shape and the names that `replicate()` or `mapply()` gives. If an
#'   iteration's value is a list of numbers, a list of such arrays with its names. Values of
#'   different lengths come as a plain list.
#' @seealso [gpu_explain()]
#' @export
#' @examples
#' set.seed(1)
#' p <- gpu_replicate(1000, t.test(rnorm(30, mean = 0.5))$p.value)
#' mean(p < 0.05)
#'
#' collatz <- function(n) {
#'   steps <- 0L
#'   while (n != 1) {
#'     n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
#'     steps <- steps + 1L
#'   }
#'   steps
#' }
#' gpu_map(collatz, 1:10)
gpu_replicate <- function(n, expr, draws = "gpu") {
  call <- sys.call()
  run_explicit(gpu_replicate_task(environment(), parent.frame(), call), call)
}

#' @rdname gpu_replicate
#' @export
gpu_map <- function(f, ..., draws = "gpu") {
  call <- sys.call()
  run_explicit(gpu_map_task(environment(), parent.frame(), call), call)
}

gpu_replicate_task <- function(frame, caller, call) {
  for (name in c("n", "expr")) {
    if (eval(call("missing", as.name(name)), frame)) abort_missing(name, call)
  }
  count <- check_whole(frame$n, "n", call, "from 0 to 2^31 - 1", 0, 2^31 - 1)
  as_explicit(
    replicating_task(count, eval(quote(substitute(expr)), frame), caller), frame, caller, call
  )
}

gpu_map_task <- function(frame, caller, call) {
  if (eval(quote(missing(f)), frame)) abort_missing("f", call)
  f <- frame$f
  if (is.character(f) && length(f) == 1 && isTRUE(nzchar(f))) {
    f <- get0(f, caller, "function", ifnotfound = f)
  }
  if (!is.function(f)) abort_argument("f", f, "a function", call)
  vectors <- eval(quote(list(...)), frame)
  extras <- as.list(vectors[["MoreArgs"]])
  vectors[["MoreArgs"]] <- NULL
  count <- check_mapped(vectors, call)
  labels <- labels_for_results(vectors[[1]])[seq_len(count)]
  task <- mapping_task("mapply", f, vectors, extras, gather = simplifying(TRUE, labels))
  task$count <- count
  task$feed <- function(feeder, frame) {
    do.call(mapply, c(feeder, lapply(vectors, as_host), MoreArgs = list(extras)), quote = TRUE)
  }
  task$labels <- labels
  as_explicit(task, frame, caller, call)
}

# The number of iterations.
check_mapped <- function(vectors, call) {
  if (length(vectors) == 0) {
    abort("bad_argument", "`...` must have a vector to map over.", call, list(argument = "..."))
  }
  for (x in Filter(Negate(is_iterable), vectors)) {
    abort_argument("...", x, "vectors of numbers or text", call)
  }
  count <- if (any(lengths(vectors) == 0)) 0 else max(lengths(vectors))
  if (count >= 2^31) {
    abort_argument("...", vectors[[which.max(lengths(vectors))]], "shorter than 2^31", call)
  }
  if (any(count %% lengths(vectors) != 0, na.rm = TRUE)) {
    warn("longer argument not a multiple of length of shorter", call)
  }
  count
}

as_explicit <- function(task, frame, caller, call) {
  list2env(
    list(
      frame = caller, call = call, draws = check_draws(frame$draws, call), is_explicit = TRUE,
      is_placing = FALSE
    ), task
  )
}

run_explicit <- function(task, call) {
  if (task$count == 0) {
    return(as_gpu(logical()))
  }
  task$seed <- globalenv()$.Random.seed
  stretches <- stretches_of(task)
  result <- if (task$done == task$count) explicit_arrays(task, stretches)
  if (!is.null(result)) {
    return(result)
  }
  values <- task$feed(feeder(task, task$f, stretches))
  if (is.list(values) && !is.null(dim(values))) {
    arrays_by_name(values, task)
  } else {
    push(as_host(values), FALSE, call)
  }
}

# NULL where R must join the values.
explicit_arrays <- function(task, stretches) {
  items <- stretches[[1]]$plan$translation$shape$items
  if (is.null(items)) {
    return(task$gather(stretches))
  }
  arrays <- lapply(seq_along(items), function(k) {
    block <- joined_block(stretches, function(stretch) stretch$plan$translation$shape$items[[k]])
    if (!is.null(block)) simplified_block(block, task$labels, task$code[[1]] == "replicate")
  })
  if (!any(vapply(arrays, is.null, NA))) stats::setNames(arrays, names(items))
}

# R's matrix of lists has a row for each element of an iteration's value.
arrays_by_name <- function(values, task) {
  rows <- lapply(seq_len(nrow(values)), function(k) {
    push(simplify2array(values[k, ], task$code[[1]] == "replicate"), FALSE, task$call)
  })
  stats::setNames(rows, rownames(values))
}
