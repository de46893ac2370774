worker <- function(host, gpus, cores = 8L, indices = seq_along(gpus) - 1) {
  list(host = host, pid = 1L, gpus = setNames(gpus, indices), cores = cores)
}

test_that("workers are spread over each host's GPUs, and share what they must", {
  workers <- c(
    rep(list(worker("a", c("a0", "a1")), worker("b", paste0("b", 0:3))), 3),
    rep(list(worker("c", character(), cores = 1L)), 2)
  )
  plan <- assign_devices(workers)
  expect_same(plan$device, c(0L, 0L, 1L, 1L, 0L, 2L, NA, NA))
  expect_same(plan$memory_share, c(0.45, 1, 1, 1, 0.45, 1, 0.45, 0.45))
  expect_same(plan$threads, c(rep(2L, 6), 1L, 1L))
})

test_that("a GPU is known by its identity, whatever index a worker has for it", {
  # As under Slurm, where each task sees its own GPU as the first.
  apart <- assign_devices(list(worker("a", "first"), worker("a", "second")))
  expect_same(c(apart$device, apart$memory_share), c(0, 0, 1, 1))
  pinned <- assign_devices(list(worker("a", c("first", "second")), worker("a", "first", 8L, 3)))
  expect_same(c(pinned$device, pinned$memory_share), c(1, 3, 1, 1))
})

test_that("any hosts get an even spread, and no GPU is promised twice over", {
  withr::local_seed(1)
  for (round in 1:50) {
    gpus <- setNames(sample(8, 4, TRUE), letters[1:4])
    hosts <- sample(names(gpus), sample(40, 1), TRUE)
    plan <- assign_devices(lapply(hosts, function(host) worker(host, seq_len(gpus[host]))))
    spreads <- vapply(split(plan, plan$host), function(on_host) {
      diff(range(tabulate(on_host$device + 1, gpus[on_host$host[1]])))
    }, 0L)
    expect_lte(max(spreads, tapply(plan$memory_share, paste(plan$host, plan$device), sum)), 1)
  }
})

simulate <- for_workers(function(stream, x) {
  assign(".Random.seed", stream, globalenv())
  list(x + gpuvec::gpu_rnorm(length(x)), mean(gpuvec::gpu_rgamma(1e4, 2)))
})

streams <- withr::with_preserve_seed(local({
  kind <- RNGkind("L'Ecuyer-CMRG")
  on.exit(RNGkind(kind[1]))
  set.seed(1)
  Reduce(function(seed, k) parallel::nextRNGStream(seed), 1:4, .Random.seed, accumulate = TRUE)
}))

x <- as_gpu(matrix(1:200, 20), "single") / 4
expected <- withr::with_preserve_seed(local({
  kind <- RNGkind()
  on.exit(RNGkind(kind[1]))
  as_host(lapply(streams, simulate, x))
}))

expect_simulated <- function(results) {
  testthat::expect_true(is_gpu(results[[1]][[1]]))
  testthat::expect_identical(as_host(results), expected)
  testthat::expect_identical(anyDuplicated(expected), 0L)
  testthat::expect_false(cpp_state(x) == "exposed")
}

limits_of <- function(cluster) {
  unlist(parallel::clusterEvalQ(cluster, gpuvec::gpu_memory()$limit))
}

test_that("two workers share the device, and any number give one simulation", {
  cluster <- local_cluster(2, c(GPUVEC_MEMORY_LIMIT = ""))
  plan <- expect_invisible(gpu_bind_workers(cluster))
  expect_same(plan$pid, unlist(parallel::clusterCall(cluster, Sys.getpid)))
  expect_same(is.na(plan$device), rep(!on_gpu(), 2))
  expect_equal(limits_of(cluster), plan$memory_share * gpu_info()$total_memory)
  if (length(gpu_info()$other_gpus) == 0) expect_same(plan$memory_share, c(0.45, 0.45))
  backends <- parallel::clusterEvalQ(cluster, gpuvec::gpu_info()$backend)
  expect_same(unlist(backends), rep(gpu_info()$backend, 2))
  for (size in 1:2) expect_simulated(parallel::parLapply(cluster[1:size], streams, simulate, x))

  gpu_bind_workers(cluster[1])
  expect_same(limits_of(cluster[1]), gpu_info()$total_memory)
})

test_that("a worker's own settings hold, and its errors keep their class", {
  cluster <- local_cluster(1, c(GPUVEC_MEMORY_LIMIT = "lots"))
  expect_gpuvec_error(gpu_bind_workers(cluster), "bad_setting", "lots")
  parallel::clusterEvalQ(cluster, Sys.setenv(GPUVEC_MEMORY_LIMIT = "10MB"))
  gpu_bind_workers(cluster)
  expect_same(limits_of(cluster), 1e7)
  refuses(gpu_bind_workers(2), "`cluster` must be a cluster")
})

test_that("kernels, generators and sparse matrices travel to a worker", {
  skip_without_curand()
  skip_without_toolkit()
  skip_if_not_installed("Matrix")
  work <- for_workers(function(axpy, generator, sparse) {
    y <- as.vector(sparse %*% gpuvec::gpu_runif(2, generator = generator))
    list(if (gpuvec::gpu_available()) axpy(y, y, 2, 2)$y else y, generator)
  })
  environment(work) <- asNamespace("gpuvec")
  given <- list(
    gpu_kernel(axpy_code), gpu_generator("xorwow", 1),
    as_gpu(Matrix::sparseMatrix(1:2, 2:1, x = c(3, 4)))
  )
  there <- do.call(parallel::clusterCall, c(list(local_cluster(1), work), given))[[1]]
  go_on <- function(result) as_host(list(result[[1]], gpu_runif(3, generator = result[[2]])))
  expect_same(go_on(there), go_on(do.call(work, given)))
})

die <- for_workers(function(x) {
  gpuvec::gpu_eval(x + 1)
  tools::pskill(Sys.getpid(), tools::SIGKILL)
})

test_that("a worker that dies is an error, and the caller carries on", {
  cluster <- local_cluster(2)
  gpu_bind_workers(cluster)
  expect_error(parallel::clusterCall(cluster[2], die, x), "connection")
  expect_gpuvec_error(gpu_bind_workers(cluster), "worker_error", "connection")
  expect_same(sum(x), sum(1:200) / 4)
})

test_that("future runs the same simulation on bound workers", {
  skip_if_not_installed("future")
  cluster <- local_cluster(2)
  gpu_bind_workers(cluster)
  before <- future::plan(future::cluster, workers = cluster)
  on.exit(future::plan(before))
  futures <- lapply(streams, function(stream) future::future(simulate(stream, x), seed = TRUE))
  expect_simulated(future::value(futures))
  expect_error(future::value(future::future(die(x))), class = "FutureError")
})

test_that("mirai runs the same simulation on bound workers", {
  skip_if_not_installed("mirai", "2.5.0")
  withr::local_envvar(child_variables())
  mirai::daemons(2, .compute = "gpus")
  on.exit(mirai::daemons(0, .compute = "gpus"))
  expect_same(nrow(gpu_bind_workers("gpus")), 2L)
  tasks <- mirai::mirai_map(streams, simulate, .args = list(x), .compute = "gpus")
  expect_simulated(tasks[])
  expect_true(mirai::is_error_value(mirai::mirai(die(x), die = die, x = x, .compute = "gpus")[]))
  expect_gpuvec_error(gpu_bind_workers("no such profile"), "worker_error")

  cluster <- mirai::make_cluster(2)
  on.exit(mirai::stop_cluster(cluster), add = TRUE)
  expect_same(nrow(gpu_bind_workers(cluster)), 2L)
  expect_simulated(parallel::parLapply(cluster, streams, simulate, x))
})
