# Builds and loads what gpu_source() was given. nvcc passes its arguments through a shell, so it
# works in a folder of its own, where links with plain names stand for all of the user's paths.

# The entry points, by the exported functions' names. Libraries are never unloaded, as functions
# from earlier builds may still be called.
load_module <- function(recipe, rebuild, call) {
  kit <- toolkit(call)
  info <- cpp_info(FALSE, call)
  headers <- find_headers(recipe$units)
  links <- c(recipe$libs, libraries_for(headers$names))
  targets <- target_flags(kit, info$compute_capability)
  files <- c(headers$own, links[startsWith(links, "/")])
  key <- paste(collapse = "\n", c(
    "nvcc", unlist(kit), targets, R.version.string, format(this_build, digits = 17), links,
    unlist(lapply(recipe$units, `[`, c("label", "text"))), files, tools::md5sum(files)
  ))
  found <- match(key, the$module_keys)
  if (!rebuild && !is.na(found)) {
    return(the$modules[[found]])
  }

  exports <- lapply(recipe$units, find_exports, call)
  folder <- tempfile("gpuvec-")
  dir.create(folder, recursive = TRUE, mode = "0700")
  library <- file.path(folder, paste0(basename(folder), ".so"))
  cached <- if (!rebuild) cpp_use_cache(info$cache, key, NULL)
  if (is.null(cached)) {
    build_module(recipe$units, exports, links, kit, targets, library, call)
  } else {
    writeBin(cached, library)
  }
  loaded <- tryCatch(dyn.load(library), error = function(e) {
    advice <- "It could not be loaded. Is a library missing from `libs`, or a file from `file`?"
    abort_compiling(recipe$units[[1]]$label, conditionMessage(e), call, advice)
  })
  if (is.null(cached)) cpp_use_cache(info$cache, key, readBin(library, "raw", file.size(library)))

  names <- unlist(lapply(exports, function(found) vapply(found, `[[`, "", "name")))
  entries <- lapply(stats::setNames(nm = names), function(name) {
    getNativeSymbolInfo(paste0("gpuvec_export_", name), loaded)$address
  })
  the$module_keys <- c(key, the$module_keys)
  the$modules <- c(list(entries), the$modules)
  entries
}

libraries_for <- function(headers) {
  known <- c(
    cublas_v2.h = "cublas", cublasLt.h = "cublasLt", cufft.h = "cufft", cufftXt.h = "cufft",
    curand.h = "curand", cusolverDn.h = "cusolver", cusolverSp.h = "cusolver",
    cusparse.h = "cusparse"
  )
  unique(unname(known[intersect(headers, names(known))]))
}

# For the GPU in use or, with none, the first that gpuvec was built for.
target_flags <- function(kit, capability) {
  numbers <- function(text) as.integer(strsplit(text, " ", fixed = TRUE)[[1]])
  supported <- numbers(kit$cuda_supported)
  wanted <- round(10 * as.double(capability))
  if (is.na(wanted)) wanted <- max(80, numbers(kit$cuda_architectures)[1])
  sprintf("-arch=sm_%d", max(supported[1], supported[supported <= wanted]))
}

# A compute node may keep a program elsewhere than the machine where gpuvec was installed.
find_program <- function(path, call) {
  folders <- strsplit(Sys.getenv("PATH"), ":", fixed = TRUE)[[1]]
  places <- c(path, file.path(folders, basename(path)))
  places <- places[is_file(places)]
  if (length(places) == 0) {
    message <- "gpuvec was installed with %s, which is neither there nor on the PATH."
    abort("unsupported", sprintf(message, path), call)
  }
  places[1]
}

# pip's and conda's toolkits may have no name without a version.
link_flags <- function(lib, library_folder) {
  if (!startsWith(lib, "/")) {
    files <- sort(list.files(library_folder))
    files <- files[startsWith(paste0(files, "."), paste0("lib", lib, ".so."))]
    if (length(files) == 0) {
      return(paste0("-l", lib))
    }
    lib <- file.path(library_folder, files[1])
  }
  c(lib, "-Xlinker", "-rpath", "-Xlinker", dirname(lib))
}

line_directive <- function(line, label) {
  sprintf('#line %d "%s"', line, gsub('["\\\\[:cntrl:]]', "_", label))
}

# Errors in the glue point to the marker.
with_glue <- function(unit, exports) {
  glue <- lapply(exports, function(export) {
    names <- argument_names(export$parameters)
    c(line_directive(export$line, unit$label), sprintf(
      paste(
        'extern "C" __attribute__((visibility("default"))) SEXP gpuvec_export_%s(SEXP arguments) {',
        'return gpuvec::detail::call_export<%d>("%s", &::%s, arguments, {%s}); }'
      ),
      export$name, length(names), export$name, export$path, toString(dQuote(names, FALSE))
    ))
  })
  header <- if (length(exports) > 0) "#include <gpuvec/export.hpp>"
  c(line_directive(1, unit$label), unit$text, "", header, unlist(glue))
}

build_module <- function(units, exports, links, kit, targets, library, call) {
  nvcc <- find_program(kit$nvcc, call)
  compiler <- find_program(kit$cuda_host_compiler, call)
  folders <- c(vapply(units, `[[`, "", "folder"), include_folder(), R.home("include"))
  aliases <- c(paste0("source", seq_along(units)), "gpuvec-include", "r-include")
  before <- setwd(dirname(library))
  on.exit({
    file.remove(setdiff(list.files(), basename(library)))
    if (!is.null(before)) setwd(before)
  })
  file.symlink(folders, aliases)

  run <- function(label, program, ...) {
    log <- suppressWarnings(system2(program, shQuote(c(...)), stdout = TRUE, stderr = TRUE))
    shown <- gsub("(^|[ \"])([.]/)?source[0-9]+/", "\\1", as_valid_text(log))
    if (!is.null(attr(log, "status"))) abort_compiling(label, shown, call)
    note_warnings(label, shown)
  }
  common <- c(
    "-ccbin", compiler, kit$cuda_override[nzchar(kit$cuda_override)], targets,
    "-Wno-deprecated-gpu-targets", "-Xcompiler", "-fPIC,-fvisibility=hidden,-ffp-contract=off"
  )
  objects <- sprintf("unit%d.o", seq_along(units))
  for (k in seq_along(units)) {
    if (shows_progress()) note(paste("compiling", units[[k]]$label))
    source <- sprintf("unit%d.cu", k)
    writeLines(with_glue(units[[k]], exports[[k]]), source, useBytes = TRUE)
    run(
      units[[k]]$label, nvcc, common, "-std=c++17", "-O2", "--fmad=false", "--extended-lambda",
      "-lineinfo", paste0("-I", union(aliases[k], aliases)), "-dc", source, "-o", objects[k]
    )
  }
  label <- units[[1]]$label
  run(label, nvcc, common, paste0("-L", kit$cuda_library_dir), "-dlink", objects, "-o", "link.o")
  run(
    label, compiler, "-shared", "-o", basename(library), objects, "link.o",
    unlist(lapply(links, link_flags, kit$cuda_library_dir)),
    file.path(kit$cuda_library_dir, c("libcudadevrt.a", "libcudart_static.a")),
    "-ldl", "-lrt", "-lpthread", "-Wl,--exclude-libs,ALL"
  )
}
