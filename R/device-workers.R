#' Share GPUs among a cluster's workers
#'
#' One R process uses one GPU. `gpu_bind_workers()` spreads the workers of each host over its GPUs,
#' and divides a GPU's memory among those that share it. It also divides each host's cores, and
#' loads gpuvec on every worker. Call it before the workers first use gpuvec.
#'
#' Workers that share a GPU get equal parts of 90% of its memory; CUDA needs the rest. Workers with
#' no GPU share their host's memory so. A lower `GPUVEC_MEMORY_LIMIT` on a worker still holds, and
#' so do `GPUVEC_THREADS`, `GPUVEC_DEVICE` and `CUDA_VISIBLE_DEVICES`. A worker that has used gpuvec
#' keeps its GPU and its threads. The calling process is not counted.
#'
#' @param cluster A cluster, as from [parallel::makeCluster()], `parallelly::makeClusterPSOCK()` or
#'   `mirai::make_cluster()`; or the name of a profile of mirai's daemons, such as `"default"`.
#' @return A data frame with a row for each worker, invisibly: its `host`, `pid`, `device` (`NA` for
#'   the CPU), `memory_share` and `threads`. A worker that has died, or lacks gpuvec, raises
#'   `gpuvec_worker_error`.
#' @seealso `vignette("clusters", "gpuvec")`
#' @export
#' @examples
#' cluster <- parallel::makeCluster(2)
#' print(gpu_bind_workers(cluster))
#' parallel::clusterApply(cluster, list(as_gpu(1:3), as_gpu(4:6)), sum)
#' parallel::stopCluster(cluster)
gpu_bind_workers <- function(cluster) {
  call <- sys.call()
  if (missing(cluster)) abort_missing("cluster", call)
  is_profile <- is.character(cluster) && length(cluster) == 1 && isNamespaceLoaded("mirai")
  if (!is_profile && (!inherits(cluster, "cluster") || length(cluster) == 0)) {
    abort_argument("cluster", cluster, "a cluster, or the name of a profile of mirai", call)
  }
  workers <- on_every_worker(cluster, quote(describe_worker()), call)
  plan <- assign_devices(workers)
  if (anyDuplicated(plan[c("host", "pid")]) > 0) {
    abort("worker_error", "Some workers did not answer. Are they busy, or not yet connected?", call)
  }
  on_every_worker(cluster, as.call(list(quote(bind_worker), plan)), call)
  invisible(plan)
}

# Evaluates `expr` in each worker's namespace of gpuvec, and raises here what fails there.
on_every_worker <- function(cluster, expr, call) {
  task <- bquote(tryCatch(eval(quote(.(expr)), loadNamespace("gpuvec")), error = identity))
  failed <- function(reason) abort("worker_error", paste("A worker failed:", reason), call)
  answers <- tryCatch(
    if (is.character(cluster)) {
      lapply(do.call(mirai::everywhere, list(task, .compute = cluster)), mirai::collect_mirai)
    } else {
      parallel::clusterCall(cluster, eval, task, baseenv())
    },
    error = function(e) failed(conditionMessage(e))
  )
  if (length(answers) == 0) failed("none is connected.")
  for (answer in answers) {
    if (inherits(answer, "gpuvec_error")) stop(answer)
    if (inherits(answer, "error")) failed(conditionMessage(answer))
    if (!is.list(answer)) failed("it did not answer.")
  }
  answers
}

# `gpus` are the identifiers of those that this process may take, named by its indices for them.
describe_worker <- function() {
  settings <- read_settings()
  found <- cpp_describe_process(settings$backend, NULL)
  gpus <- stats::setNames(found$gpus, seq_along(found$gpus) - 1L)
  chosen <- if (found$started) found$device else read_device()
  if (chosen >= length(gpus) && length(gpus) > 0) {
    abort_setting("GPUVEC_DEVICE", format(chosen), sprintf("from 0 to %d", length(gpus) - 1L))
  }
  if (chosen >= 0 && length(gpus) > 0) gpus <- gpus[chosen + 1]
  list(host = Sys.info()[["nodename"]], pid = Sys.getpid(), gpus = gpus, cores = found$cores)
}

# Each worker takes the least used of its GPUs, and those with the least choice go first.
assign_devices <- function(workers) {
  field <- function(name, type) vapply(workers, `[[`, type, name, USE.NAMES = FALSE)
  hosts <- field("host", "")
  devices <- rep(NA_integer_, length(workers))
  memories <- character(length(workers))
  for (k in order(lengths(lapply(workers, `[[`, "gpus")))) {
    gpus <- workers[[k]]$gpus
    choices <- paste(hosts[k], if (length(gpus) > 0) gpus else "host")
    best <- which.min(tabulate(match(memories, choices), length(choices)))
    memories[k] <- choices[best]
    if (length(gpus) > 0) devices[k] <- as.integer(names(gpus)[best])
  }
  alike <- function(keys) tabulate(match(keys, keys))[match(keys, keys)]
  sharing <- alike(memories)
  data.frame(
    host = hosts, pid = field("pid", 0L), device = devices,
    memory_share = ifelse(sharing > 1, 0.9 / sharing, 1),
    threads = pmax(field("cores", 0L) %/% alike(hosts), 1L)
  )
}

bind_worker <- function(plan) {
  row <- plan[plan$host == Sys.info()[["nodename"]] & plan$pid == Sys.getpid(), ]
  if (nrow(row) != 1) stop("it joined while the others were being bound.")
  the$binding <- as.list(row)
  cpp_renew_memory_limit(NULL)
  the$binding
}
