test_that("the skeleton never overwrites, and refuses what is no package's name", {
  path <- file.path(withr::local_tempdir(), "mine")
  dir.create(file.path(path, "src"), recursive = TRUE)
  writeLines("mine", file.path(path, "src", "RcppExports.cpp"))
  refuses(gpu_package_skeleton(path), "RcppExports.cpp exists already")
  expect_same(list.files(path, recursive = TRUE, all.files = TRUE), "src/RcppExports.cpp")
  file.remove(file.path(path, "src", "RcppExports.cpp"))
  file.symlink(file.path(path, "nowhere"), file.path(path, "LICENSE"))
  refuses(gpu_package_skeleton(path), "LICENSE exists already")
  for (name in c("a b", "1a", "a_b", "a.", "a", "gpuvec", "ab\n")) {
    refuses(gpu_package_skeleton(tempfile(), name), "package's name")
  }
  refuses(gpu_package_skeleton(file.path(path, "LICENSE", "x"), "ab"), "can be written")
  refuses(gpu_package_skeleton(NA), "`path`")
})

test_that("the skeleton installs from an odd path, and passes its own test", {
  library <- withr::local_tempdir()
  path <- file.path(withr::local_tempdir(), "it's here", "my.kernels")
  expect_same(expect_invisible(gpu_package_skeleton(path)), path)
  expect_match(readLines(file.path(path, "configure")), "find-cuda.sh", all = FALSE)
  kit <- tryCatch(cpp_toolkit(NULL), gpuvec_unsupported = function(e) NULL)
  log <- run_r("CMD", "INSTALL", "-l", library, path, env = c(
    GPUVEC_CUDA = if (is.null(kit)) "no" else "yes",
    CUDA_HOME = dirname(dirname(c(kit$nvcc, "")[1])), CUDA_ARCH = if (!on_gpu()) "80" else ""
  ))
  if (!is.null(kit)) expect_match(log, "-dc cuda/log1p_exp.cu", all = FALSE)
  child <- in_new_r(attach = FALSE, {
    .libPaths(c(.(library), .libPaths()))
    results <- testthat::test_dir(
      file.path(.(path), "tests", "testthat"),
      package = "my.kernels", load_package = "installed", reporter = "summary"
    )
    as.data.frame(results)$passed
  })
  expect_same(child$value, if (on_gpu()) c(3L, 0L) else c(0L, 1L))
})
