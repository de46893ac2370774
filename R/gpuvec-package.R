#' gpuvec: run unchanged R code on the GPU
#'
#' Run an unchanged script with [gpu_script()], or some code with [gpu_run()].
#' [gpuvec-functions] lists what runs on the device, and [gpuvec-differences] what can differ from
#' R.
#'
#' To choose for yourself, put data on the GPU with [as_gpu()], or make them there with
#' [gpu_runif()], [gpu_seq()] and [gpu_fill()]. Then write ordinary R. Each expression runs as one
#' kernel when its value is needed.
#'
#' - [gpu_array] describes the arrays, and [gpu_memory()] their memory.
#' - [gpu_function()] runs code that was written for base R on them.
#' - [gpuvec-models] covers data frames, `lm()`, `glm()` and clustering; see also [as_gpu_frame()].
#' - [gpu_replicate()] and [gpu_map()] compile a simulation to one kernel; see [gpuvec-loops].
#' - [gpu_gradient()] differentiates the function that you give to `optim()`.
#' - [gpuvec-random] lists the distributions; see also [gpu_sample()] and [gpu_sobol()].
#' - [gpuvec-linear-algebra] and [gpu_sparse] cover matrices; some of it needs [with_gpu()].
#' - [gpu_kernel()], [gpu_source()] and [gpu_package_skeleton()] run your own CUDA on the arrays.
#' - [gpu_bind_workers()] shares GPUs among a cluster's workers.
#' - [gpu_profile()] counts kernels and transfers, and names the calls that left the device.
#'   [gpu_explain()] shows the kernels.
#' - [gpu_info()] and [gpu_check()] describe and test the installation, and [gpu_setup()] fetches
#'   a toolkit.
#' - [gpuvec-settings] and [gpuvec-conditions] list the settings and the classes of errors.
#'
#' @keywords internal
#' @useDynLib gpuvec, .registration = TRUE
#' @importFrom Rcpp evalCpp
"_PACKAGE"

# There is no .onUnload: the shared object must stay while any handle may live.
.onLoad <- function(libname, pkgname) {
  the$namespace <- topenv()
  cpp_set_namespace(the$namespace)
  wrapper_routine <<- cpp_wrapper_routine()
  the$reached <- utils::hashtab("address")
  cpp_learn_wrappers(function(handle) structure(handle, probe = TRUE))
  the$lent_methods <- the$code_masks <- the$traceable <- list()
  lapply(the$declarations, add_records)
  lapply(the$object_declarations, add_object_versions)
  register_operators()
  register_products()
  when_loaded("Matrix", register_matrix_methods)
  when_loaded("Matrix", declare_matrix_functions)
  when_loaded("purrr", declare_purrr_functions)
  when_loaded("scales", register_scales_methods)
  when_loaded("vctrs", register_vctrs_pairs)
}

when_loaded <- function(package, action) {
  setHook(packageEvent(package, "onLoad"), action)
  if (isNamespaceLoaded(package)) action()
}

# The bridge calls this.
r_version_code <- function() {
  sum(unlist(getRversion()) * 256^(2:0))
}
