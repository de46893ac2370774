# R CMD INSTALL runs this in place of its own copying of the shared object.
libs <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(libs, recursive = TRUE, showWarnings = FALSE)
stopifnot(file.copy(Sys.glob(c(paste0("*", SHLIB_EXT), "symbols.rds")), libs, overwrite = TRUE))

# Users' kernels draw and test for NA with gpuvec's own code; see inst/include/gpuvec_device.h.
ops <- file.path(R_PACKAGE_DIR, "include", "gpuvec", "ops")
dir.create(ops, recursive = TRUE, showWarnings = FALSE)
for (header in list.files("ops", "[.]h$")) {
  lines <- readLines(file.path("ops", header))
  writeLines(sub('#include "ops/', '#include "', lines, fixed = TRUE), file.path(ops, header))
}
