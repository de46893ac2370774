# The stack as the user's code would see it with no masks.

# Which of the first `count` frames are gpuvec's, or were called by such a frame. The user's own
# code is evaluated in its own environment, so it never has such a caller.
are_own_frames <- function(count) {
  parents <- sys.parents()
  is_own <- has_own_callees <- logical(count)
  for (k in seq_len(count)) {
    home <- environment(sys.function(k))
    is_own[k] <- (!is.null(home) && identical(topenv(home), the$namespace)) ||
      (parents[k] %in% seq_len(k - 1) && has_own_callees[parents[k]])
    # The version of vapply() calls the user's function itself.
    has_own_callees[k] <- is_own[k] && !identical(sys.function(k), fitting_results)
  }
  is_own
}

# The numbers of the frames up to `count` that Rscript would have had.
script_frames <- function(count) {
  which(!are_own_frames(count) & seq_len(count) > the$run$depth)
}

# R's functions for the stack, which count only those frames.
frame_functions <- function() {
  asked <- function(f, ...) do.call(f, list(...), envir = parent.frame(2))
  by_number <- function(f) {
    function(which = 0) {
      own <- asked(sys.nframe)
      if (isTRUE(which == 0)) {
        return(asked(f))
      }
      frames <- script_frames(own)
      place <- if (which > 0) which else length(frames) + which
      if (!place %in% c(0, seq_along(frames))) {
        stop(simpleError(gettext("not that many frames on the stack", domain = "R"), sys.call()))
      }
      if (place > 0) f(frames[place]) else if (identical(f, sys.frame)) globalenv()
    }
  }
  all_of <- function(f) {
    function() {
      own <- asked(sys.nframe)
      as.pairlist(as.list(f())[script_frames(own)])
    }
  }
  list(
    eval = taking_frame_number(eval, quote(expr)), evalq = taking_frame_number(evalq, NULL),
    sys.call = by_number(sys.call), sys.frame = by_number(sys.frame),
    sys.function = by_number(sys.function), sys.calls = all_of(sys.calls),
    sys.frames = all_of(sys.frames),
    sys.nframe = function() {
      own <- asked(sys.nframe)
      length(script_frames(own))
    },
    sys.parent = function(n = 1) {
      parent <- asked(sys.parent, n)
      match(parent, script_frames(parent), 0L)
    },
    sys.parents = function() {
      own <- asked(sys.nframe)
      frames <- script_frames(own)
      match(sys.parents()[frames], frames, 0L)
    }
  )
}

# eval() takes a frame's number for its `envir`. It evaluates its argument `first` before that.
taking_frame_number <- function(f, first) {
  renumber <- bquote(if (is.numeric(envir)) envir <- .(true_frame_number)(envir))
  `attr<-`(with_body(f, call("{", first, renumber, cpp_compiled_body(f))), "gpuvec_original", f)
}

true_frame_number <- function(number) {
  if (isTRUE(number > 0) && !is.null(the$run)) script_frames(sys.nframe())[number] else number
}

# The line that R adds to an error in a script, for these `calls`; NULL where it adds none.
calls_line <- function(calls, error_call) {
  names <- vapply(calls, function(call) {
    if (is.name(call[[1]])) as.character(call[[1]]) else "<Anonymous>"
  }, "")
  signallers <- which(names %in% c("stop", "warning", "suppressWarnings", ".signalSimpleWarning"))
  if (length(signallers) > 0) names <- names[seq_len(signallers[1] - 1)]
  own_name <- if (is.name(error_call[[1]])) as.character(error_call[[1]]) else "<Anonymous>"
  if (length(names) == 0 || identical(names, own_name)) {
    return(NULL)
  }
  # From the innermost, names are added for as long as the line is short.
  widths <- rev(cumsum(rev(nchar(names, "bytes") + 4))) - 4
  is_shown <- c(widths[-1], 0) <= getOption("showNCalls", 50)
  paste0(
    gettext("Calls:", domain = "R"), " ", if (!is_shown[1]) paste(names[1], "... "),
    paste(names[is_shown], collapse = " -> ")
  )
}
