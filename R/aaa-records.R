# One record for each R function that gpuvec treats in any way. The masks, the S3 methods, the rules
# for batches, gpu_functions(), the manual's lists and the tests' lists are all read from them.
#
# A record is declared beside the code that it names. This is all that `atan2()` needs:
#
# > device_atan2 <- function(y, x, .ctx) ...
# > declare("atan2", topic = "Element by element", version = device_atan2,
# >   batch = elementwise_rule(name, "first"), needs = "real numbers")
#
# A *version* has the arguments of R's function, and `.ctx`: the context, which R/mask-wrapper.R
# describes. It returns NULL to decline a call. One declaration may cover several names, and its
# fields see each as `name`. A field is evaluated when it is first read, so files may come in any
# order, except that R must read this one first.

# The package's mutable state.
the <- new.env(parent = emptyenv())

# The records, by the names of their functions. They are declared at load.
records <- new.env(parent = emptyenv())

declare <- function(names, ...) {
  the$declarations <- c(the$declarations, list(match.call()))
}

# The versions of R's compiled routines, by their names. R/mask-routines.R describes them.
routine_versions <- new.env(parent = emptyenv())

# `owner` is the function of R's that a reason should name. A version that `is_attempt` is tried
# only on long data. Any other is always called, with a function that calls R's routine as `.ctx`.
declare_routine <- function(routine, owner, version, is_attempt = TRUE) {
  routine_versions[[routine]] <- list(
    owner = owner, version = substitute(version), is_attempt = is_attempt
  )
}

# The versions for data frames, factors and dates, by the functions' names: see R/frame-objects.R.
object_versions <- new.env(parent = emptyenv())

for_objects <- function(names, version) {
  the$object_declarations <- c(the$object_declarations, list(match.call()))
}

# - `topic`: its heading in the manual. A function has one if, and only if, it runs on the device.
# - `method`: the version that R's own dispatch reaches. `alone` says that there is such a method,
#   here or in a file of the class. `host_method` asks for one that only fetches the array.
# - `version`: the one that masks reach.
# - `data`: the arguments that a wrapper may evaluate, if not all. R may never read the others.
# - `first`: those that R's function evaluates out of turn, which matters if they draw.
# - `when`: the calls that reach the version. "resident": one of those arguments is on the device.
#   "later": the same, unless the first has a method. "within": one holds an array or a masked
#   function at any depth. "mixed": an array is beside an object of another class. "always": all.
# - `sized_by`: for a maker of arrays, the arguments that bear on the length, if not all.
# - `draws`: its result depends on a door's `draws`.
# - `placed`: its version under gpu_run(), if that is another. R/mask-place-costs.R says when.
# - `otherwise`: what becomes of a declined call that has a resident argument. "host": R computes
#   on copies, and the result returns to the device. "placing": the same, but short arguments give
#   a plain result. "R": R's function runs as if unmasked.
# - `needs`: the cases that the version takes, to complete "On the device, f() needs".
# - `hides_class`: the version exists because R's function would see the class.
# - `joins`: R's own code gathers results, and must keep resident ones on the device.
# - `lookup`: makes, from R's function and a mask's state, what stands for syntax under that mask.
# - `iterates`: makes the task by which a call is compiled as a loop. See R/loop-apply.R.
# - `placed_code`: the rule by which R's own code runs on the device. See R/mask-code.R.
# - `generic`: for a method, the names of the generic that must lend its wrapper.
# - `batch`, `loop`, `derivative`: its rules for batches, compiled loops and gradients. The last
#   two are listed in R/loop-rules.R and R/gradient-rules.R, as many are for functions that need no
#   record.
new_record <- function(name, package = "base", topic = NULL, method = NULL,
                       alone = !is.null(method), host_method = FALSE, version = NULL, data = NULL,
                       first = NULL, when = "resident", sized_by = data, draws = FALSE,
                       placed = version, otherwise = "host", needs = NULL, hides_class = FALSE,
                       joins = FALSE, lookup = NULL, iterates = NULL, placed_code = NULL,
                       generic = NULL, batch = NULL,
                       loop = all_loop_rules()[[name]], derivative = derivative_of(name)) {
  environment()
}

add_records <- function(declaration) {
  fields <- as.list(declaration)[-(1:2)]
  names <- eval(declaration$names, topenv())
  for (name in names) {
    stopifnot(is.null(records[[name]]))
    records[[name]] <- eval(as.call(c(new_record, name, fields)), list(name = name), topenv())
  }
  is_masked <- any(c("version", "joins", "lookup", "iterates", "placed_code") %in% names(fields))
  if (is_masked) the$masked <- c(the$masked, names)
  for (name in if ("generic" %in% names(fields)) names) {
    for (generic in records[[name]]$generic) {
      the$lent_methods[[generic]] <- c(the$lent_methods[[generic]], name)
    }
    the$masked <- union(the$masked, records[[name]]$generic)
  }
  the$by_address <- NULL
  if (any(c("method", "host_method") %in% names(fields))) lapply(names, register_record)
}

# A masked primitive costs every loop some time, so those wait until as_gpu_frame() meets a factor.
add_object_versions <- function(declaration) {
  for (name in eval(declaration$names, topenv())) {
    scope <- list2env(list(name = name), parent = topenv())
    do.call(delayedAssign, list(name, declaration$version, scope, object_versions))
    if (!is.primitive(r_function(name))) the$masked <- union(the$masked, name)
  }
}

takes_objects <- function(name) {
  exists(name, object_versions, inherits = FALSE)
}

r_function <- function(name) {
  get0(name, asNamespace(records[[name]]$package), inherits = FALSE)
}

# The record of R's function `f`, or of the generic that methods, Matrix or gpuvec puts in front
# of it. A name is no proof, as the user may have taken it for a function of their own.
record_of <- function(f, name = NULL) {
  if (!is.null(attr(f, "gpuvec_forwards"))) {
    return(records[[attr(f, "gpuvec_forwards")]])
  }
  home <- if (is.primitive(f)) .BaseNamespaceEnv else topenv(environment(f))
  # Most functions are the user's, or a package's under its own name, and need no search.
  if (isNamespace(home)) {
    is_named <- !is.null(name) && identical(f, get0(name, home, inherits = FALSE))
    record <- if (is_named) records[[name]]
    homes <- c(record$package, "gpuvec")
    is_settled <- is_named && (is.null(record) || environmentName(home) %in% homes)
    if (is_settled) record else utils::gethash(records_by_address(), f)
  }
}

records_by_address <- function() {
  if (is.null(the$by_address)) {
    table <- utils::hashtab("address")
    for (record in as.list(records)) {
      homes <- c(record$package, "gpuvec", "Matrix", "methods")
      for (package in Filter(isNamespaceLoaded, homes)) {
        f <- get0(record$name, asNamespace(package), mode = "function", inherits = FALSE)
        if (!is.null(f)) utils::sethash(table, f, record)
      }
    }
    the$by_address <- table
  }
  the$by_address
}
