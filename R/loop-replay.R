# Lets R run one iteration of a compiled loop on the numbers that gpuvec's generator gave it.
#
# The interpreter runs the iteration and records its draws. R's code then runs where each sampler
# stands for a function that hands those out, and draws by itself if they run out.

# NULL unless the iteration's draws are gpuvec's.
draw_record <- function(task, plan, iteration) {
  translation <- plan$translation
  if (translation$has_draws && translation$source == "own" && !is.null(task$key)) {
    list2env(list(
      drawn = probe_loop(plan, iteration, task$key, keeps_draws = TRUE)$drawn, used = 0
    ))
  }
}

# An environment below `home` in which the list `code` gets the draws of `record`.
replaying_scope <- function(code, home, record) {
  scope <- new.env(parent = home)
  for (name in if (!is.null(record)) all.names(as.expression(code), unique = TRUE)) {
    f <- cpp_peek(name, home)
    if (is.function(f) && !is.primitive(f)) bind_replayed(scope, name, plain_function(f), record)
  }
  if (!is.null(record)) {
    scope[["::"]] <- qualifier_for(function(value, name) replayed(value, record, name))
  }
  scope
}

bind_replayed <- function(scope, name, f, record) {
  force(f)
  force(name)
  if (!identical(environment(f), the$namespace)) {
    delayedAssign(name, replayed(f, record, name), assign.env = scope)
  }
}

replayed <- function(f, record, name = NULL) {
  if (is.null(record) || typeof(f) != "closure") {
    return(f)
  }
  name <- if (isNamespace(topenv(environment(f)))) rule_name(f, name)
  # mvrnorm() draws by way of rnorm().
  if (is.null(name) || name == "mvrnorm") {
    if (!isBaseNamespace(environment(f))) {
      environment(f) <- replaying_scope(code_of(f), environment(f), record)
    }
    return(f)
  }
  if (is_sampler_name(name)) replaying_sampler(f, name, record) else f
}

# R's own function still runs, for its errors and warnings, and for the shape of its result.
replaying_sampler <- function(f, name, record) {
  force(name)
  keep <- function(own, x = NULL) {
    force(own)
    drawn <- record$drawn[record$used + seq_along(own)]
    record$used <- record$used + length(own)
    is_recorded <- !is.na(drawn) & (startsWith(name, "sample") | !is.na(own))
    if (name == "sample" && !is_population_size(x)) {
      return(if (all(is_recorded)) x[drawn] else own)
    }
    own[is_recorded] <- as.vector(drawn[is_recorded], typeof(own))
    own
  }
  with_body(f, as.call(c(keep, call("(", body(f)), if (name == "sample") quote(x))))
}

# The draws of R's own that this makes are put back, and no loop within it is compiled.
in_replay <- function(record, expr) {
  if (!is.null(record)) {
    seed <- present_seed()
    outer <- the$is_replaying
    on.exit({
      the$is_replaying <- outer
      if (record$used <= length(record$drawn)) restore_seed(seed)
    })
    the$is_replaying <- TRUE
  }
  expr
}
