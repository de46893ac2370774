# What the console shows while work takes long.

shows_progress <- function() {
  wanted <- getOption("gpuvec.progress", interactive())
  if (!is_flag(wanted)) abort_setting("options(gpuvec.progress)", wanted, "TRUE or FALSE")
  wanted
}

# The bridge calls this with the share that is done and the seconds that it took.
describe_progress <- function(state) {
  if (!shows_progress()) {
    return(NULL)
  }
  left <- state[2] * (1 - state[1]) / state[1]
  units <- c(seconds = 1, minutes = 60, hours = 3600, days = 86400)
  unit <- units[max(1, which(left >= 2 * units))]
  sprintf(
    "gpuvec: %d%% done, about %s %s left",
    floor(100 * state[1]), format_count(max(2, left / unit)), names(unit)
  )
}
