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

# gpu_setup() builds the package again from these.
local({
  folder <- file.path(tempfile(), "gpuvec")
  on.exit(unlink(dirname(folder), recursive = TRUE))
  parts <- c("R", "build", "inst", "man", "src", "vignettes")
  files <- c(
    "DESCRIPTION", "LICENSE", "NAMESPACE", "cleanup", "configure",
    substring(list.files(file.path("..", parts), recursive = TRUE, full.names = TRUE), 4)
  )
  built <- "[.](o|so|dll|a|gch|inc)$|^src/(Makevars|config[.]h|symbols[.]rds)$"
  files <- grep(built, files, value = TRUE, invert = TRUE)
  for (made in unique(dirname(file.path(folder, files)))) dir.create(made, FALSE, TRUE)
  stopifnot(file.copy(file.path("..", files), file.path(folder, files)))
  dir.create(file.path(R_PACKAGE_DIR, "tools"), showWarnings = FALSE)
  archive <- file.path(normalizePath(R_PACKAGE_DIR), "tools", "sources.tar.gz")
  before <- setwd(dirname(folder))
  on.exit(setwd(before), add = TRUE, after = FALSE)
  utils::tar(archive, "gpuvec", compression = "gzip", tar = "internal")
})
