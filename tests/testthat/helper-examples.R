# Runs pages of other people's code in plain R and under gpu_run(), statement by statement, each in
# a process of its own. tools/compare-examples.R runs them all, and the suite a sample.

pages_with <- function(cause, ...) {
  stats::setNames(rep(cause, ...length()), c(...))
}

known_differences <- c(
  pages_with("it compares byte code, and a compiled function has a twin", "base-identical"),
  pages_with("it compares decompositions with no tolerance", "base-kappa", "base-qraux"),
  pages_with(
    "an assignment's invisible value keeps names that R's method removes in place",
    "MASS-book-ch08", "MASS-book-ch10"
  ),
  pages_with(
    "a rounding error decides the sign of a reflection",
    "stats-eff.aovlist", "stats-se.contrast", "MASS-oats", "MASS-book-ch07"
  ),
  pages_with("it prints a sum of squares that lies half-way between two digits", "MASS-book-ch06"),
  pages_with("methods() finds the masks on the search path", "MASS-book-ch03"),
  pages_with(
    "it lists the shared objects that are loaded", "base-getLoadedDLLs",
    "base-getDLLRegisteredRoutines"
  )
)

# Writes a script for a `share` of the help pages of `packages` that have examples, and for each
# chapter of MASS's book. Returns their paths.
write_pages <- function(packages, folder, with_book = FALSE, share = 1) {
  for (package in packages) {
    pages <- tools::Rd_db(package)
    for (name in names(pages)[seq(1, length(pages), 1 / share)]) {
      file <- file.path(folder, paste0(package, "-", sub("[.]Rd$", "", basename(name)), ".R"))
      tools::Rd2ex(pages[[name]], file, commentDonttest = TRUE)
    }
  }
  for (chapter in if (with_book) dir(system.file("scripts", package = "MASS"), full.names = TRUE)) {
    name <- paste0("MASS-book-", sub("[.]gz$", "", basename(chapter)))
    writeLines(readLines(chapter), file.path(folder, name))
  }
  sort(dir(folder, "[.]R$", full.names = TRUE), method = "radix")
}

# Beyond its rank, a decomposition holds only rounding errors, which differ between libraries too.
without_rounding_errors <- function(x) {
  kept <- seq_len(c(x[["rank"]], 0)[1])
  for (name in intersect(names(x), c("qr", "R"))) {
    if (is.matrix(x[[name]])) x[[name]][-kept, -kept] <- 0
  }
  if (inherits(x, "qr")) x$qraux[-kept] <- 0
  x
}

# The numbers in `value`, and all else about it. What is large or cannot be saved is summed up.
digest_of <- function(value, depth = 0) {
  if (any(is.function(value), is.language(value), is.null(value))) {
    return(list(form = deparse(value)))
  }
  if (depth > 4 || !any(is.atomic(value), is.list(value))) {
    return(list(form = class(value)))
  }
  found <- attributes(value)
  if (inherits(value, c("qr", "lm"))) value <- without_rounding_errors(value)
  found <- found[setdiff(sort(names(found)), c("srcref", "srcfile", "wholeSrcref"))]
  attributes(value) <- NULL
  size <- length(value)
  value <- value[seq(1, size, length.out = min(size, 2000))]
  parts <- lapply(c(if (is.list(value)) value, unname(found)), digest_of, depth + 1)
  is_inexact <- typeof(value) %in% c("double", "complex")
  exact <- if (!any(is_inexact, is.list(value))) value
  list(
    numbers = c(list(value)[is_inexact], do.call(c, lapply(parts, `[[`, "numbers"))),
    form = list(typeof(value), size, exact, names(found), lapply(parts, `[[`, "form"))
  )
}

# R keeps warnings until it returns to a top level, so no handler is needed to see them.
take_warnings <- function() {
  before <- options(warn = 0)
  on.exit(options(before))
  warning("end", call. = FALSE)
  gpuvec:::cpp_call_unheard(function() invokeRestart("abort"))
  sort(utils::head(names(baseenv()$last.warning), -1))
}

observe_statement <- function(code, mode) {
  if (mode != "plain") code <- as.call(list(quote(gpuvec::gpu_run), code))
  run <- function() withVisible(eval(code, globalenv()))
  text <- utils::capture.output(result <- tryCatch(
    {
      result <- if (mode == "heard") withCallingHandlers(run(), warning = identity) else run()
      if (result$visible) print(result$value)
      result
    },
    error = function(error) list(error = conditionMessage(error))
  ))
  list(
    value = digest_of(result$value), visible = result$visible, error = result$error, text = text,
    warnings = take_warnings(), seed = sum(globalenv()$.Random.seed %% 65521, na.rm = TRUE)
  )
}

# `mode` is "plain", or "heard" or "unheard" for gpu_run() with and without a handler for warnings.
observe_pages <- function(files, mode) {
  setwd(tempdir())
  sink(file(nullfile(), "w"), type = "message")
  options(gpuvec.min_length = 1, nwarnings = 10000, pager = "true", device = function() pdf(NULL))
  for (package in sub("-.*", "", basename(files))) library(package, character.only = TRUE)
  # Some pages list what is loaded, so all runs load what gpuvec imports.
  lapply(c("compiler", "gpuvec", "parallel", "tools"), loadNamespace)
  settings <- options()
  path <- search()
  observe_page <- function(file) {
    on.exit({
      options(settings)
      grDevices::graphics.off()
      rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
      for (name in setdiff(search(), path)) try(detach(name, character.only = TRUE, force = TRUE))
    })
    RNGkind("default", "default", "default")
    set.seed(1)
    code <- tryCatch(parse(file, keep.source = FALSE), error = function(error) NULL)
    # These would end the process, or wait for a person.
    is_run <- !vapply(code, function(x) any(all.names(x) %in% c("identify", "locator", "q")), NA)
    lapply(code[is_run], function(x) c(code = deparse(x, nlines = 1), observe_statement(x, mode)))
  }
  launches <- gpuvec:::cpp_placing_counts(FALSE)[["launches"]]
  pages <- stats::setNames(lapply(files, observe_page), sub("[.]R$", "", basename(files)))
  structure(pages, launches = gpuvec:::cpp_placing_counts(FALSE)[["launches"]] - launches)
}

# Rounding may grow through a page's later steps, so this is wider than any one call's tolerance.
are_near <- function(found, expected, tolerance = 1e-6) {
  if (length(found) != length(expected) || !identical(is.na(found), is.na(expected))) {
    return(FALSE)
  }
  scale <- max(1e-2, 1e-2 * abs(expected[is.finite(expected)]))
  allowed <- tolerance * pmax(abs(expected), scale)
  all(found == expected | abs(found - expected) <= allowed, na.rm = TRUE)
}

# The same words, and the same numbers apart from rounding, however those are spaced.
is_same_text <- function(found, expected) {
  number <- "-?[0-9]+[.]?[0-9]*(e[-+][0-9]+)?"
  sides <- lapply(list(found, expected), function(text) {
    text <- gsub("<(bytecode|environment|pointer): [^>]*>", "", text, useBytes = TRUE)
    gsub("(^| )\\[[0-9]+\\]", " ", paste(text, collapse = " "), useBytes = TRUE)
  })
  words <- gsub(paste0(number, "|[ +]"), "", unlist(sides), useBytes = TRUE)
  numbers <- lapply(sides, function(text) {
    as.double(regmatches(text, gregexpr(number, text, useBytes = TRUE))[[1]])
  })
  words[1] == words[2] && are_near(numbers[[1]], numbers[[2]])
}

differing_parts <- function(found, expected) {
  is_same <- mapply(identical, found, expected)
  if (!is_same[["text"]]) is_same[["text"]] <- is_same_text(found$text, expected$text)
  is_same[["value"]] <- is_same[["value"]] || (
    identical(found$value$form, expected$value$form) &&
      all(unlist(Map(are_near, found$value$numbers, expected$value$numbers)))
  )
  names(which(!is_same))
}

# For each page that differs, its first such statement. `again` is a second run in plain R: what
# differs between those two, such as a time, cannot be compared.
page_differences <- function(found, expected, again) {
  differences <- Map(found, expected, again, f = function(found, expected, again) {
    for (k in seq_along(expected)) {
      parts <- differing_parts(found[[k]], expected[[k]])
      is_steady <- mapply(identical, again[[k]], expected[[k]])
      parts <- intersect(parts, names(which(is_steady)))
      if (length(parts) > 0) return(sprintf("%s (%s)", expected[[k]]$code, toString(parts)))
    }
  })
  c(character(), unlist(differences))
}

# The pages as a new R observes them. `helper` is the path of this file.
observe_in_new_r <- function(files, mode, helper) {
  paths <- tempfile(c("script", "pages"))
  on.exit(unlink(paths))
  code <- bquote(local({
    source(.(normalizePath(helper)), local = TRUE)
    saveRDS(observe_pages(.(files), .(mode)), .(paths[2]), compress = FALSE)
  }))
  writeLines(deparse(code), paths[1])
  variables <- c("R_TESTS=", paste0("R_LIBS=", shQuote(paste(.libPaths(), collapse = ":"))))
  system2(
    file.path(R.home("bin"), "Rscript"), c("--vanilla", shQuote(paths[1])), FALSE, FALSE,
    nullfile(), env = variables, timeout = 3000
  )
  readRDS(paths[2])
}
