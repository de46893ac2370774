# The one wrapper, which chooses at each call between R's function and its record's version.
#
# The wrapper of a closure *is* that closure, with one test in front of its body:
#
#   function(x, na.rm = FALSE) if (<the version ran>) .ctx else <the byte code of sd>
#
# A call that does not need the device therefore runs in the frame that R's function would have had,
# and substitute(), match.call(), parent.frame(), dispatch and errors all see what they always did.
# A primitive has no frame, so src/bridge/mask/disguise.h calls it with the user's own call. The S3
# methods for gpu_array are wrappers too, with no body to fall back on.
#
# A version gets the arguments that were given, by name and unevaluated unless they are the record's
# `data`. It also gets the *context*, an environment with these fields:
#
#   call      the user's call                 record    the function's record
#   frame     the user's frame                wrapper   the frame of R's function
#   draws     the door's `draws`, or NULL for the option
#
# A version that returns NULL may first set one of these:
#
#   reason    why it declines, which decline() sets
#   is_done   NULL is the result itself
#   wanted    further arguments to evaluate, after which it runs again if any argument is resident
#
# Helpers need only the call, for their errors. So a call alone serves them as a context.

# `rule` makes it a wrapper for gpu_run(): see R/mask-place-costs.R.
new_wrapper <- function(f, record, when = record$when, draws = NULL, rule = NULL) {
  if (is.null(record$version) && is.null(rule) && when != "mixed") when <- "objects"
  wrapper <- if (is.primitive(f)) {
    dots <- formals(function(...) NULL)
    as.function(c(dots, wrapper_test(record, when, dots, f, draws, rule)), the$namespace)
  } else {
    body <- wrapper_body(f, record, when, draws, rule)
    home <- if (record$joins) joining_mask(!is.null(rule)) else environment(f)
    as.function(c(formals(f), list(body)), home)
  }
  attributes(wrapper) <- c(attributes(f), gpuvec_original = f, gpuvec_name = record$name)
  if (isS4(f)) asS4(wrapper, complete = FALSE) else wrapper
}

# Each test that the record calls for goes in front of those before it.
wrapper_body <- function(f, record, when, draws, rule) {
  # A generic that has no method for arrays must find those for matrices and numbers.
  is_blinded <- is.null(c(rule, record$version)) && !record$alone &&
    "UseMethod" %in% all.names(body(f))
  body <- if (is_blinded) dispatching_on_plain_class(f) else cpp_compiled_body(f)
  if (!is.null(record$placed_code)) body <- code_test(record, body)
  if (record$name %in% names(the$lent_methods)) body <- lending_test(record, body)
  if (!is.null(record$iterates)) {
    body <- call("if", iteration_test(record, draws), quote(.ctx), body)
  }
  has_test <- !is.null(record$version) || takes_objects(record$name) ||
    (!is.null(rule) && !rule$kind %in% c("code", "joins"))
  if (has_test) {
    body <- call("if", wrapper_test(record, when, formals(f), NULL, draws, rule), quote(.ctx), body)
  }
  body
}

# src/bridge/mask/inspection.h gives the meaning of the plan's fields.
wrapper_test <- function(record, when, formals, primitive = NULL, draws = NULL, rule = NULL) {
  names <- union(intersect(record$first, names(formals)), names(formals))
  formals <- as.pairlist(as.list(formals)[names])
  roles <- roles_of(formals, record, when, if (is.null(rule$data)) record$data else rule$data)
  plan <- list(the$namespace, record$name, when, formals, roles, primitive, draws, rule)
  # Unlike .Call(), this passes the frame. A call of environment() is a tenth of an operator's time.
  call(".External2", call("$", the$namespace, quote(wrapper_routine)), plan)
}

# Saved wrappers read this by name, so it must stay. It is set at load.
wrapper_routine <- NULL

iteration_test <- function(record, draws) {
  compile <- call("$", the$namespace, quote(compile_iterations))
  as.call(list(compile, record$name, draws, quote(environment()), quote(parent.frame())))
}

roles_of <- function(formals, record, when, data) {
  version <- if (when == "dispatched") record$method else record$version
  own <- if (is.null(version)) formals(frame_of_dots) else formals(version)
  names <- names(formals)
  is_data <- when != "dispatched" & (is.null(data) | names %in% data)
  is_required <- names %in% names(own)[cpp_gaps(as.list(own))] & cpp_gaps(as.list(formals)) &
    !"missing" %in% all.names(if (!is.null(version)) body(version))
  is_unknown <- !names %in% c(names(own), "...") & !"..." %in% names(own)
  is_size <- is_data & record$otherwise == "placing" &
    (is.null(record$sized_by) | names %in% record$sized_by)
  is_data + 2L * is_required + 4L * is_unknown + 8L * is_size
}

# The bridge calls this, so that a primitive's wrapper does not show in the calls of conditions.
relay_frame <- function(...) {
  .Call(`_gpuvec_cpp_resume_work`)
}

register_record <- function(name) {
  record <- records[[name]]
  on_host <- function(...) call_on_host(qualified(record$package, name), arguments(...), sys.call())
  # Most methods are never called, so each makes its test at first use.
  delayedAssign("test", wrapper_test(record, "dispatched", formals(on_host)))
  method <- function(...) {
    # Text can carry the class too, and goes to R's own method.
    if (!is_numbers(..1) && is_gpu(..1) && !is_sparse(..1)) {
      return(call_on_host(qualified(record$package, name), arguments(...), sys.call()))
    }
    .Call(`_gpuvec_cpp_run_wrapper`, test[[3]], environment())
    environment()$.ctx
  }
  register_method(name, if (record$host_method) on_host else method, record$package)
}

register_method <- function(generic, method, package = "base", classes = "gpu_array") {
  home <- asNamespace(package)
  if (exists(generic, home, inherits = FALSE)) {
    for (class in classes) registerS3method(generic, class, method, home)
  }
}

# For a version to return. `reason` completes "`f()` left the device because".
decline <- function(.ctx, reason) {
  if (is.environment(.ctx) && is.null(.ctx$reason)) .ctx$reason <- reason
  NULL
}

decline_if_unknown <- function(.ctx) {
  if (!is.null(.ctx$unknown)) decline(.ctx, paste0("the device lacks its `", .ctx$unknown, "`"))
}

# The bridge calls this when a version has declined resident data. It returns the result in a list,
# or NULL for R's own function to run.
run_declined <- function(.ctx) {
  record <- .ctx$record
  otherwise <- if (.ctx$is_method) "host" else record$otherwise
  if (otherwise == "R") {
    return(NULL)
  }
  decline_if_unknown(.ctx)
  given <- as.list(.ctx$arguments)
  is_data <- .ctx$is_method | is.null(record$data) | as.character(given) %in% record$data
  values <- do.call(arguments, given[is_data], envir = .ctx$wrapper)
  rest <- lazy_dots(.ctx$wrapper, function(x) pull(x, .ctx), given[!is_data])
  generic <- for_host(record$name, record$package, values[!cpp_gaps(values)])
  list(if (otherwise == "placing" && all(lengths(values) < large_length)) {
    call_on_host(generic, as_host(values), .ctx, rest)
  } else {
    result_from_host(generic, values, .ctx, rest)
  })
}

# A frame whose dots are the `arguments` of `frame`, each passed through `change` if it is ever
# read.
lazy_dots <- function(frame, change, arguments = list(as.name("..."))) {
  is_dots <- as.character(arguments) == "..."
  dots <- lapply(sprintf("..%d", seq_len(if (any(is_dots)) count_dots(frame) else 0)), as.name)
  if (length(dots) > 0) names(dots) <- eval(call("...names"), frame)
  changed <- lapply(c(arguments[!is_dots], dots), function(name) as.call(list(change, name)))
  do.call(frame_of_dots, changed, envir = frame)
}

count_dots <- function(frame) {
  eval(call("...length"), frame)
}

frame_of_dots <- function(...) {
  environment()
}

# Calls `f` on `values` and then on the dots of `rest`, by a call that holds none of them.
call_with <- function(f, values, rest = NULL, caller = the$namespace) {
  references <- values
  for (k in which(!cpp_gaps(values))) references[[k]] <- call("[[", quote(.values), k)
  scope <- list(.f = f, .values = values)
  if (!is.null(rest) && count_dots(rest) > 0) {
    scope <- c(scope, mget("...", rest))
    references <- c(references, as.name("..."))
  }
  eval(as.call(c(if (is.function(f)) quote(.f) else f, references)), scope, caller)
}

# The version of a function that R writes in terms of others which have one: R's own, under masks.
r_code_version <- function(name, package = "base") {
  masked <- rebound(get(name, asNamespace(package)), "r_code")
  function(..., .ctx) {
    values <- mget(setdiff(intersect(...names(), names(formals(masked))), "..."), .ctx$wrapper,
      ifnotfound = list(NULL)
    )
    if (!any(vapply(values, function(x) is.object(x) && !inherits(x, "gpu_array"), NA))) {
      as_if_called(.ctx, call_with(masked, list(), environment(), .ctx$frame))
    }
  }
}

# `version`, with each step in double precision, for R code whose sums or products of `x` could
# overflow in single.
in_double_steps <- function(version) {
  force(version)
  function(x, ..., .ctx) {
    result <- version(x = in_double(x, .ctx), ..., .ctx = .ctx)
    if (is_gpu(result)) in_precision_of(result, x, .ctx) else result
  }
}

# A function with the formals of R's `f` that is small enough to save, as it holds only names.
forwarder <- function(f, name, draws = NULL) {
  package <- if (isS4(f)) "Matrix" else records[[name]]$package
  body <- bquote(
    .(lasting("forward_call"))(.(name), .(package), sys.call(), parent.frame(), .(draws))
  )
  formals <- formals(if (is.primitive(f)) frame_of_dots else f)
  structure(as.function(c(formals, body), baseenv()), gpuvec_forwards = name)
}

# Saved forwarders call this by name, so it must stay. It makes the call again, as no argument has
# been evaluated.
forward_call <- function(name, package, call, frame, draws = NULL) {
  f <- get(name, asNamespace(package))
  if (is.null(records[[name]]$lookup) || is.primitive(f)) {
    eval(cpp_disguised_call(reach_function(f, name = name, draws = draws), call), frame)
  } else {
    without_attached_masks(eval(cpp_disguised_call(f, call), frame))
  }
}

lasting <- function(name) {
  call(":::", quote(gpuvec), as.name(name))
}
