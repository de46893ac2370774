# Unlike expect_identical(), this tells NA from NaN and 0 from -0.
expect_same <- function(object, expected, info = NULL) {
  same <- identical(object, expected, num.eq = FALSE)
  show <- function(x) strtrim(deparse1(x, control = c("all", "digits17")), 400)
  testthat::expect(
    same, if (same) "" else paste0(show(object), "\nis not\n", show(expected)),
    info = info
  )
}

# Two errors compare as equal, so a mistake in a test could pass on both sides. An outcome must
# therefore be a value, unless the test says otherwise with one of these.
failure <- list2env(list(is = "wrong"))

declaring_failure <- function(is, code) {
  before <- failure$is
  failure$is <- is
  on.exit(failure$is <- before)
  code
}

must_fail <- function(code) declaring_failure("required", code)

# For cases that are generated, or that mix good arguments with bad.
may_fail <- function(code) declaring_failure("allowed", code)

# No test compares the error for a mistyped name.
check_declared <- function(error) {
  is_mistyped <- grepl("could not find function|object .* not found", conditionMessage(error))
  if (failure$is == "wrong" || is_mistyped) stop(error)
}

# The value on the host and the warnings that `expr` gives, or else what `describe` makes of its
# error.
outcome <- function(expr, describe = function(error) TRUE) {
  warnings <- character()
  result <- withCallingHandlers(
    tryCatch(
      list(value = as_host(gpu_eval(expr))),
      error = function(error) {
        check_declared(error)
        list(error = describe(error))
      }
    ),
    warning = function(w) {
      warnings <<- c(warnings, trimws(conditionMessage(w)))
      invokeRestart("muffleWarning")
    }
  )
  if (is.null(result$error) && failure$is == "required") stop("This case gave a value.")
  if (is.null(result$error)) result$warnings <- sort(unique(warnings))
  result
}

# Calls `f` on plain data and on the device, for one argument at a time and for all.
expect_like_base <- function(f, ..., tidy = identity, info = NULL) {
  plain <- list(...)
  expected <- tidy(outcome(do.call(f, plain)))
  for (chosen in unique(c(list(seq_along(plain)), as.list(seq_along(plain))))) {
    mixed <- plain
    mixed[chosen] <- lapply(plain[chosen], as_gpu)
    expect_same(tidy(outcome(do.call(f, mixed))), expected, info = info)
  }
}

# Calls gpuvec's version of a function that makes a vector, and R's.
expect_made_alike <- function(ours, theirs, arguments) {
  expected <- outcome(do.call(theirs, arguments))
  expect_same(outcome(do.call(ours, arguments)), expected, deparse1(arguments))
}

expect_like_seq <- function(arguments) {
  expect_made_alike(gpu_seq, seq, arguments)
}

# Where NA meets NaN, R promises neither.
blur_missing <- function(result) {
  blur <- function(x) replace(x, is.na(x), NA)
  value <- result$value
  if (is.double(value)) result$value <- blur(value)
  if (is.complex(value)) {
    result$value[] <- complex(real = blur(Re(value)), imaginary = blur(Im(value)))
  }
  result
}

expect_gpuvec_error <- function(expr, kind, pattern = NULL) {
  condition <- testthat::expect_error(expr, pattern, class = paste0("gpuvec_", kind))
  testthat::expect_s3_class(condition, "gpuvec_error")
  invisible(condition)
}

refuses <- function(expr, pattern) expect_gpuvec_error(expr, "bad_argument", pattern)

counts_of <- function(expr, which = c("launches", "uploads", "downloads")) {
  unlist(gpu_profile(expr)[which])
}

expect_no_fallback <- function(expr) {
  expect_same(gpu_profile(expr)$fallbacks$call, character())
}

# How far the memory in use rose while `expr` ran.
peak_of <- function(expr) {
  gpu_gc()
  before <- gpu_memory(reset_peak = TRUE)$used
  force(expr)
  gpu_memory()$peak - before
}

# The same special values and warnings as R, and finite values within `tolerance`: relative, or
# absolute below `floor`.
expect_close_to_base <- function(f, ..., tolerance, floor = 1e-300, info = NULL) {
  expected <- outcome(f(...))
  result <- outcome(do.call(f, lapply(list(...), as_gpu)))
  error <- abs(result$value - expected$value) / pmax(abs(expected$value), floor)
  close <- which(error <= tolerance & expected$value != 0)
  result$value[close] <- expected$value[close]
  wrong <- head(which(!mapply(identical, result$value, expected$value, num.eq = FALSE)))
  expect_same(result$value[wrong], expected$value[wrong], c(info, toString(..1[wrong])))
  expect_same(result$warnings, expected$warnings, info)
}

blurred <- function(f) {
  function(...) blur_missing(list(value = as_host(f(...))))$value
}

# Like outcome(), with the error's message.
worded_outcome <- function(expr) {
  outcome(expr, conditionMessage)
}

# Of faults on several axes, those of subscripts that R resolves are reported first.
observer_for <- function(subscripts) {
  given <- subscripts[!cpp_gaps(subscripts)]
  if (length(given) > 1 && !all(vapply(given, is_index, NA))) outcome else worded_outcome
}

# `stray` is the message of an error that is not gpuvec's.
profile_of <- function(f, values, observe) {
  stray <- NULL
  note_stray <- function(e) if (!inherits(e, "gpuvec_error")) stray <<- conditionMessage(e)
  profile <- gpu_profile(observe(withCallingHandlers(do.call(f, values), error = note_stray)))
  c(profile, stray = stray)
}

# Calls `f` with its first argument on the device, alone and with all the others that can be.
# Nothing may leave the device, and an error must be gpuvec's. `observe` gives what is compared.
expect_on_device <- function(f, ..., tidy = identity, observe = outcome, info = NULL) {
  plain <- list(...)
  expected <- tidy(observe(do.call(f, plain)))
  movable <- which(vapply(plain, is_numbers, NA))
  describe <- function() c(info, strtrim(c(deparse1(body(f)), deparse1(plain)), 600))
  for (chosen in unique(list(1L, movable))) {
    mixed <- replace(plain, chosen, lapply(plain[chosen], as_gpu))
    profile <- profile_of(f, mixed, observe)
    found <- c(tidy(profile$value), unclassed = profile$stray, fallbacks = profile$fallbacks$call)
    expect_same(found, expected, info = if (!identical(found, expected)) describe())
  }
}

# Where 0 ties with -0, either may be picked.
unsigned_zeros <- function(result) {
  if (is.double(result$value) || is.complex(result$value)) result$value <- result$value + 0
  blur_missing(result)
}

# Relative to the modulus, where both are finite. Elsewhere each part must be of the same kind.
expect_complex_close <- function(f, z, info) {
  expected <- outcome(f(z))
  profile <- gpu_profile(outcome(f(as_gpu(z))))
  found <- profile$value$value
  kind <- function(x) ifelse(is.na(x), "missing", ifelse(is.finite(x), "finite", as.character(x)))
  kinds <- function(z) paste(kind(Re(z)), kind(Im(z)))
  close <- Mod(found - expected$value) <= 1e-14 * pmax(Mod(expected$value), 1e-300)
  wrong <- which(kinds(found) != kinds(expected$value) | (is.finite(found) & !close))
  shown <- function(z) paste(Re(z[head(wrong)]), Im(z[head(wrong)]))
  expect_same(shown(found), shown(expected$value), c(info, toString(shown(z))))
  expect_same(profile$value$warnings, expected$warnings, info)
  expect_same(nrow(profile$fallbacks), 0L)
}

# A lazy value that nothing reads is never computed, and so gives no warning of its own.
expect_program_like_base <- function(program, x, y) {
  f <- as.function(list(x = NULL, y = NULL, program))
  tidy <- function(result) unsigned_zeros(blur_missing(result))
  expected <- tidy(outcome(f(x, y)))
  profile <- gpu_profile(outcome(f(as_gpu(x), as_gpu(y))))
  found <- tidy(profile$value)
  may_skip <- any(c("[", "replace", "head", "rep_len", "diff") %in% all.names(program))
  if (is.null(found$error) && (may_skip || length(x) == 0 || length(y) == 0)) {
    unread <- intersect(expected$warnings, c("NaNs produced", "NAs produced by integer overflow"))
    found$warnings <- sort(union(found$warnings, unread))
  }
  expect_same(found, expected, info = strtrim(c(deparse1(program), deparse1(list(x, y))), 900))
  expect_same(profile$fallbacks$call, character(), info = deparse1(program))
}

# `found`, with its finite numbers made those of `expected` if they are close in norm.
snapped_to <- function(found, expected, tolerance) {
  if (is.list(found) && is.list(expected) && length(found) == length(expected)) {
    found[] <- Map(snapped_to, found, expected, tolerance)
  } else if (typeof(found) %in% c("double", "complex") && length(found) == length(expected) &&
    typeof(found) == typeof(expected)) {
    finite <- is.finite(found) & is.finite(expected)
    gap <- max(0, abs(found[finite] - expected[finite]))
    if (gap <= tolerance * max(1e-300, abs(expected[finite]))) found[finite] <- expected[finite]
  }
  found
}

# Runs `f` through gpu_function(), with its first argument on the device, and then with all that
# can be. The types, attributes and error must be R's, and the numbers close to R's.
expect_algebra <- function(f, ..., tolerance = 1e-11, on_host = FALSE, tidy = identity) {
  plain <- list(...)
  observe <- function(expr) {
    result <- worded_outcome(expr)
    if (!is.null(result$value)) result$value <- tidy(result$value)
    result
  }
  expected <- observe(do.call(f, plain))
  info <- strtrim(c(deparse1(body(f)), deparse1(lapply(plain, extents_of))), 300)
  for (chosen in unique(list(1L, which(vapply(plain, is_numbers, NA))))) {
    mixed <- replace(plain, chosen, lapply(plain[chosen], as_gpu))
    profile <- profile_of(gpu_function(f), mixed, observe)
    found <- c(snapped_to(profile$value, expected, tolerance), unclassed = profile$stray)
    expect_same(found, expected, info)
    if (!is.na(on_host)) expect_same(nrow(profile$fallbacks) > 0, on_host, c("fallback", info))
  }
}

# Single precision must stay single and on the device, and be as near as its rounding allows.
expect_single_algebra <- function(f, ..., tolerance = 2e-4) {
  singles <- lapply(list(...), as_gpu, "single")
  profile <- gpu_profile(do.call(gpu_function(f), singles))
  expected <- do.call(f, as_host(singles))
  expect_same(gpu_precision(profile$value), "single", deparse1(body(f)))
  expect_same(snapped_to(as_host(profile$value), expected, tolerance), expected, deparse1(body(f)))
  expect_same(nrow(profile$fallbacks), 0L)
}

# Like expect_algebra(), for work that may make missing values and signed zeros.
expect_plain_code <- function(f, ..., tolerance = 1e-13, on_host = FALSE) {
  tidy <- function(value) {
    if (is.list(value)) {
      value[] <- lapply(value, tidy)
      return(value)
    }
    # The statistics of scale() are compared as numbers too.
    statistics <- attributes(value)[startsWith(c(names(attributes(value)), character()), "scaled")]
    for (name in names(statistics)) attr(value, name) <- NULL
    value <- unsigned_zeros(list(value = value))$value
    if (length(statistics) > 0) tidy(c(list(value), statistics)) else value
  }
  expect_algebra(f, ..., tolerance = tolerance, on_host = on_host, tidy = tidy)
}

# Each of `calls` is the body of a function of the named arguments.
expect_each_plain <- function(calls, ..., tolerance = 1e-13, on_host = FALSE) {
  formals <- lapply(list(...), function(value) NULL)
  for (call in calls) {
    f <- as.function(c(formals, call), parent.frame())
    expect_plain_code(f, ..., tolerance = tolerance, on_host = on_host)
  }
}

expect_distribution <- function(name, arguments, form, floor = 1e-290) {
  f <- function(...) NULL
  body(f) <- as.call(c(as.name(name), quote(...), form))
  if (!is.null(names(arguments))) names(arguments)[1] <- ""
  info <- paste(name, deparse1(form))
  settings <- list(tolerance = 1e-12, floor = if (isTRUE(form[["log"]])) 1 else floor, info = info)
  unsigned <- function(...) gpu_function(f)(...) + 0
  do.call(expect_close_to_base, c(unsigned, arguments, settings))
}

# Evaluates `expr` where no handler listens for warnings, as at the prompt. testthat always does,
# and masked code then computes at once each operation that may warn.
unheard <- function(expr) {
  result <- cpp_call_unheard(function() tryCatch(list(expr), error = identity))
  if (inherits(result, "error")) stop(result) else result[[1]]
}

# The outcome of `code`, with the class and the precision of its value.
observed <- function(code) {
  found <- may_fail(worded_outcome(result <- code))
  marks <- if (is.null(found$error)) attributes(result)[c("class", "gpu_precision")]
  c(blur_missing(found), marks)
}

without_shortcuts <- function(code) {
  cpp_use_shortcuts(FALSE)
  on.exit(cpp_use_shortcuts(TRUE))
  code
}
