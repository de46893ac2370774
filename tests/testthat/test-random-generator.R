has_philox <- tryCatch(is.list(gpu_generator("philox", 1)), gpuvec_unsupported = function(e) FALSE)
# On the host, cuRAND takes seconds to seed MT19937.
quick_kinds <- c("xorwow", "mrg32k3a", "mtgp32", if (has_philox) "philox", if (on_gpu()) "mt19937")

curand_values <- read.csv(test_path("fixtures", "curand-values.csv"))

# Requests of every kind, with odd counts, and one spare normal left over.
exercise <- function(generator) {
  as_host(list(
    gpu_rnorm(3, generator = generator), gpu_runif(5001, generator = generator),
    gpu_runif(7, precision = "single", generator = generator),
    gpu_rpois(4, 50, generator = generator), gpu_rpois(4, 50, generator = generator),
    gpu_rnorm(9, precision = "single", generator = generator), gpu_rnorm(5, generator = generator)
  ))
}

test_that("uniforms and normals are cuRAND's own, in one request or in odd pieces", {
  skip_without_curand()
  known <- curand_values[curand_values$kind %in% quick_kinds, ]
  for (case in split(known, known[c("kind", "offset", "name", "precision")], drop = TRUE)) {
    first <- case[1, ]
    # The fixture is the host's. The GPU's normals round differently, and MTGP32's more so.
    tolerances <- c(double = if (first$kind == "mtgp32") 1e-6 else 1e-12, single = 1e-4)
    tolerance <- tolerances[[first$precision]] * (first$name == "norm")
    for (counts in list(199999, c(1, 1, 0, 3, 8190, 191804))) {
      generator <- gpu_generator(first$kind, 1234567890123, first$offset)
      pieces <- lapply(
        counts, gpu_draws,
        name = first$name, parameters = list(), precision = first$precision, generator = generator
      )
      error <- max(abs(unlist(as_host(pieces))[case$position] - case$value))
      expect_lte(error, tolerance, label = toString(c(first[1:4], counts)))
    }
  }
})

test_that("no offset and no way of dividing a request changes the numbers", {
  skip_without_curand()
  withr::local_seed(86)
  for (kind in quick_kinds) {
    for (trial in 1:8) {
      offset <- if (startsWith(kind, "mt")) 0 else one_of(c(0:7, 100000:100003))
      counts <- sample(c(1:9, 4095:4097), 6, replace = TRUE)
      name <- one_of(c("unif", "norm"))
      precision <- one_of(c("double", "single"))
      draws <- function(counts) {
        generator <- gpu_generator(kind, trial, offset)
        take <- function(n) gpu_draws(name, n, list(), precision = precision, generator = generator)
        unlist(as_host(lapply(counts, take)))
      }
      expect_same(draws(counts), draws(sum(counts)), c(kind, offset, name, precision))
    }
  }
})

test_that("MT19937's normals are cuRAND's own on the host too, where it can run", {
  skip_without_curand()
  known <- subset(curand_values, kind == "mt19937" & name == "norm" & precision == "double")
  generator <- gpu_generator("mt19937", 1234567890123)
  draws <- tryCatch(
    gpu_rnorm(199999, generator = generator),
    gpuvec_unsupported = function(condition) skip(conditionMessage(condition))
  )
  expect_equal(as_host(draws)[known$position], known$value, tolerance = 1e-12)
})

test_that("a uniform of 1 becomes the number before it", {
  skip_without_curand()
  # curandGenerateUniform() gives exactly 1 here.
  generator <- gpu_generator("xorwow", 2, offset = 3535824)
  expect_same(as_host(gpu_runif(1, precision = "single", generator = generator)), 1 - 2^-24)
})

test_that("bounds, means and deviations apply to cuRAND's numbers", {
  skip_without_curand()
  from_start <- function(f, ...) as_host(f(7, ..., generator = gpu_generator("xorwow", 1)))
  expect_same(from_start(gpu_runif, 1, 3), 1 + 2 * from_start(gpu_runif))
  expect_same(from_start(gpu_rnorm, 1:7, 3), 1:7 + 3 * from_start(gpu_rnorm))
  expect_equal(from_start(gpu_rlnorm), exp(from_start(gpu_rnorm)), tolerance = 1e-15)
})

test_that("every distribution takes a generator, and leaves R's seed alone", {
  skip_without_curand()
  withr::local_seed(80)
  before <- .Random.seed
  generator <- gpu_generator("mrg32k3a", 80)
  for_each_distribution(function(name, parameters) {
    expect_fits(name, parameters, n = 50001, generator = generator)
  })
  next_draws <- function() gpu_rgamma(4e4, 2, generator = generator)
  expect_gt(independence_of(next_draws(), next_draws()), least_p)
  shuffled <- function(seed) as_host(gpu_sample(20, generator = gpu_generator("xorwow", seed)))
  expect_same(shuffled(1), shuffled(1))
  expect_false(identical(shuffled(1), shuffled(2)))
  expect_same(.Random.seed, before)
})

test_that("a saved generator resumes where it was, and apart from the original", {
  skip_without_curand()
  for (kind in quick_kinds) {
    generator <- gpu_generator(kind, 81, offset = 3 * !startsWith(kind, "mt"))
    for (round in 1:2) {
      exercise(generator)
      copy <- unserialize(serialize(generator, NULL))
      expect_same(exercise(copy), exercise(generator), kind)
      generator <- copy
    }
  }
})

test_that("it resumes after a request of many slices, without storing that again", {
  skip_without_curand()
  generator <- gpu_generator("xorwow", 82)
  gpu_free(gpu_rnorm(2^25 + 3, precision = "single", generator = generator))
  copy <- unserialize(serialize(generator, NULL))
  following <- function(from) as_host(gpu_rnorm(4, precision = "single", generator = from))
  expect_lt(peak_of(resumed <- following(copy)), 1e8)
  expect_same(resumed, following(generator))
})

test_that("it resumes in another process, on the CPU too", {
  skip_without_curand()
  generators <- lapply(setdiff(quick_kinds, "mt19937"), gpu_generator, 83)
  lapply(generators, exercise)
  file <- withr::local_tempfile()
  saveRDS(generators, file)
  child <- in_new_r(env = c(GPUVEC_BACKEND = "cpu"), {
    lapply(readRDS(.(file)), function(generator) as_host(gpu_runif(5, generator = generator)))
  })
  expect_same(child$value, lapply(generators, function(g) as_host(gpu_runif(5, generator = g))))
})

# Never regenerate this fixture.
test_that("a generator saved in format 1 resumes", {
  skip_without_curand()
  saved <- readRDS(test_path("fixtures", "generator-format-1.rds"))
  resumed <- as_host(gpu_rnorm(4, generator = saved$generator))
  expect_equal(resumed, saved$following, tolerance = 1e-12)
})

test_that("like requests do not lengthen the record", {
  skip_without_curand()
  generator <- gpu_generator("xorwow", 2^53, 5)
  gpu_runif(10, generator = generator)
  size <- length(serialize(generator, NULL))
  for (k in 1:199) gpu_runif(10, generator = generator)
  expect_same(length(serialize(generator, NULL)), size)
  expect_output(print(generator), "xorwow, seed 9007199254740992, offset 5, 2,000 drawn")
})

test_that("a call that fails leaves the generator where it was", {
  skip_without_curand()
  generators <- list(gpu_generator("xorwow", 84), gpu_generator("xorwow", 84))
  lapply(generators, exercise)
  expect_gpuvec_error(gpu_rnorm(1e15, generator = generators[[1]]), "out_of_memory")
  expect_gpuvec_error(gpu_rnorm(1, "a", generator = generators[[1]]), "bad_argument")
  expect_same(exercise(generators[[1]]), exercise(generators[[2]]))
})

test_that("the collector frees generators, and their draws outlive them", {
  skip_without_curand()
  before <- gpu_gc()$used
  generator <- gpu_generator("xorwow", 85)
  draws <- gpu_runif(10, generator = generator)
  expect_gt(gpu_gc()$used, before + 1e5)
  rm(generator)
  expect_same(gpu_gc()$used, before + 80)
  expect_same(as_host(draws), as_host(gpu_runif(10, generator = gpu_generator("xorwow", 85))))
})

test_that("a damaged record, or one from a later version, is refused", {
  skip_without_curand()
  generator <- gpu_generator("xorwow", 777)
  gpu_runif(555, generator = generator)
  text <- rawToChar(serialize(generator, NULL, ascii = TRUE))
  use_with <- function(old, new) {
    gpu_runif(1, generator = unserialize(charToRaw(sub(old, new, text, fixed = TRUE))))
  }
  expect_gpuvec_error(use_with("\n555\n", "\n-555\n"), "bad_argument", "damaged")
  for (times in c("1e+15", "1e+12")) {
    expect_gpuvec_error(use_with("\n555\n1\n", paste0("\n555\n", times, "\n")), "bad_argument")
  }
  expect_gpuvec_error(use_with("\n777\n", "\nNA\n"), "bad_argument", "damaged")
  expect_gpuvec_error(use_with("xorwow", "wowxor"), "bad_argument", "wowxor")
  expect_gpuvec_error(use_with("\n13\n1\n1\n", "\n13\n1\n2\n"), "unsupported", "later version")
})

test_that("gpu_generator() states what it allows", {
  refuses(gpu_generator(), "`kind` is missing")
  refuses(gpu_generator("philox"), "`seed` is missing")
  for (kind in list("sobol", "xor", NA_character_, 1, c("xorwow", "philox"))) {
    refuses(gpu_generator(kind, 1), '`kind` must be one of "xorwow", .* "philox"')
  }
  for (number in list(-1, 0.5, NA, 2^54, "1", 1:2)) {
    refuses(gpu_generator("philox", number), "`seed` .* 0 to 2\\^53")
    refuses(gpu_generator("philox", 1, number), "`offset` .* 0 to 2\\^53")
  }
  for (kind in c("mtgp32", "mt19937")) refuses(gpu_generator(kind, 1, 1), "`offset` must be 0")
  for (fake in list(1, list(1), structure(list(new("externalptr")), class = "gpu_generator"))) {
    refuses(gpu_rnorm(1, generator = fake), "`generator`")
  }
})

test_that("a build without the toolkit says that it has no cuRAND", {
  reason <- in_new_r(env = c(GPUVEC_BACKEND = "auto"), gpu_info()$reason)$value
  skip_if_not(grepl("built without CUDA", reason), "needs a build without CUDA")
  expect_gpuvec_error(gpu_generator("philox", 1), "unsupported", "needs cuRAND")
  expect_gpuvec_error(gpu_sobol(1, 1), "unsupported", "needs cuRAND")
  saved <- readRDS(test_path("fixtures", "generator-format-1.rds"))
  expect_gpuvec_error(gpu_rexp(1, generator = saved$generator), "unsupported", "needs cuRAND")
})
