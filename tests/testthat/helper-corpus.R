# Runs code in plain R and through each door, and records all that it could show. The code's `g()`
# is as_gpu() in one run of each door, and does nothing in the others.

# `value`, with what may rightly differ between runs put in a form that does not.
comparable <- function(value, frame) {
  if (is.environment(value)) {
    return(if (identical(value, frame)) "<the frame>" else paste0("<", environmentName(value), ">"))
  }
  if (is.function(value)) {
    return(list(formals(value), body(value)))
  }
  if (typeof(value) == "externalptr") {
    return("<pointer>")
  }
  value <- as_host(value)
  kept <- attributes(value)[setdiff(names(attributes(value)), "srcref")]
  if (is.list(value) && !is.pairlist(value)) value <- lapply(unclass(value), comparable, frame)
  if (!is.name(value)) attributes(value) <- NULL
  list(value, if (length(kept) > 0) lapply(kept[order(names(kept))], comparable, frame))
}

# `run` evaluates the code, and `frame` then gives the environment in which that ran.
observations_of <- function(run, frame, is_resident) {
  # gpuvec's own conditions name the function that it was given, and R's may name one within that.
  describe <- function(condition) {
    list(conditionMessage(condition), if (!is_resident) conditionCall(condition))
  }
  warnings <- list()
  set.seed(20)
  output <- utils::capture.output(result <- withCallingHandlers(
    tryCatch(withVisible(run()), error = function(e) list(error = describe(e))),
    warning = function(w) {
      warnings[[length(warnings) + 1]] <<- describe(w)
      invokeRestart("muffleWarning")
    }
  ))
  variables <- as.list(frame(), sorted = TRUE)
  list(
    error = result$error, value = comparable(result$value, frame()), visible = result$visible,
    warnings = warnings, output = output, seed = globalenv()$.Random.seed,
    variables = comparable(variables, frame()), parent = comparable(parent.env(frame()), NULL)
  )
}

through_door <- function(code, door) {
  if (door %in% c("with_gpu", "gpu_run")) call(door, code) else code
}

# As the body of a function whose argument is `type`. The `helpers` are defined beside that.
observe_in_function <- function(code, helpers, door, is_resident, place, is_compiled = FALSE) {
  home <- list2env(list(g = place), parent = globalenv())
  eval(helpers, home)
  code <- through_door(code, door)
  frame <- NULL
  home$keep_frame <- function() frame <<- parent.frame()
  body <- call("{", quote(keep_frame()), code)
  program <- as.function(c(alist(type = c("first", "second")), body), home)
  if (door == "gpu_function") program <- gpu_function(program)
  if (is_compiled) program <- compiler::cmpfun(program, list(suppressAll = TRUE))
  found <- observations_of(function() program(), function() frame, is_resident)
  if (door != "gpu_function") found$is_restored <- identical(parent.env(frame), home)
  found
}

observe_compiled <- function(...) {
  observe_in_function(..., is_compiled = TRUE)
}

# As at the prompt, so it is for a process of its own.
observe_at_top <- function(code, helpers, door, is_resident, place) {
  rm(list = ls(globalenv()), envir = globalenv())
  assign("g", place, globalenv())
  eval(helpers, globalenv())
  code <- through_door(code, door)
  path <- search()
  found <- observations_of(function() eval(code, globalenv()), globalenv, is_resident)
  found$variables <- comparable(mget(setdiff(ls(globalenv()), "g"), globalenv()), globalenv())
  c(found, is_restored = identical(search(), path))
}

# The differences from plain R, as text. A case must give a value, unless it `fails`.
corpus_differences <- function(code, helpers, fails, observe, doors) {
  differences <- character()
  for (is_resident in unique(c(FALSE, "g" %in% all.names(code)))) {
    expected <- observe(code, helpers, "plain", is_resident, identity)
    if (is.null(expected$error) == fails) {
      return(paste("in plain R:", deparse1(code), "gives", deparse1(expected$error)))
    }
    # gpu_run() places plain data itself, and makes no promise about the user's own arrays' class.
    for (door in setdiff(doors, if (is_resident) "gpu_run")) {
      is_placing <- door == "gpu_run"
      found <- withr::with_options(
        list(gpuvec.min_length = c(1e5, 1)[1 + is_placing]),
        observe(code, helpers, door, is_resident, if (is_resident) as_gpu else identity)
      )
      parts <- names(found)[!mapply(function(a, b) {
        isTRUE(all.equal(a, b, tolerance = 1e-10 * (is_resident | is_placing)))
      }, found, expected[names(found)])]
      show <- function(x) strtrim(vapply(x[parts], deparse1, ""), 300)
      differences <- c(differences, sprintf(
        "%s%s: %s\n  %s: %s\n  in R: %s",
        door, if (is_resident) ", resident" else "", deparse1(code), parts, show(found),
        show(expected)
      ))
    }
  }
  differences
}

group_differences <- function(group, observe, doors) {
  differ <- function(code, fails) corpus_differences(code, group$helpers, fails, observe, doors)
  c(lapply(group$cases, differ, FALSE), lapply(group$errors, differ, TRUE))
}
