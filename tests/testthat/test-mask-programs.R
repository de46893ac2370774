programs <- source(system.file("bench", "programs.R", package = "gpuvec"), local = TRUE)$value

# Small sizes, and a least length to match, so that each takes the path that it would at full size.
test_sizes <- c(bootstrap = 1000, factors = 400, option = 4000, permutation = 5000, stencil = 6400)

for (name in names(programs)) {
  test_that(sprintf("the program `%s` gives R's answer, and pulls no data", name), {
    if (name == "page_rank") skip_if_not_installed("Matrix")
    withr::local_options(gpuvec.min_length = 3000)
    set.seed(83)
    program <- programs[[name]]
    n <- c(test_sizes[names(test_sizes) == name], 6000)[[1]]
    plain <- program$make(n)
    expected <- do.call(program$run, plain)
    resident <- lapply(plain, function(x) if (length(x) > 1) as_gpu(x) else x)
    profile <- gpu_profile(do.call(gpu_function(program$run), resident))
    found <- as_host(profile$value)
    expect_same(attributes(found), attributes(expected))
    expect_lt(max(abs(found - expected) / allowed_error(program, n, expected)), 1)
    expect_lt(max(profile$fallbacks$bytes, 0), 1000)
    expect_lt(profile$bytes_down, 5e4)
  })
}
