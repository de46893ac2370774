withr::local_options(gpuvec.fallback = "allow", .local_envir = teardown_env())
if (!nzchar(Sys.getenv("GPUVEC_CACHE"))) {
  withr::local_envvar(GPUVEC_CACHE = tempfile("cache"), .local_envir = teardown_env())
}
invisible(cpp_info(FALSE, NULL))
withr::local_options(device = function(...) pdf(NULL), .local_envir = teardown_env())
