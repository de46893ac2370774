test_that("vctrs and dplyr take a resident column for its values", {
  skip_if_not_installed("dplyr")
  calls <- alist(
    dplyr::bind_rows(dplyr::tibble(a = g(1.5)), dplyr::tibble(a = 1L)),
    dplyr::left_join(dplyr::tibble(k = g(c(1, 2))), dplyr::tibble(k = 2:1, v = g(3:4)), by = "k"),
    dplyr::coalesce(g(c(1, NA)), 2), dplyr::coalesce(c(1, NA), g(2)), dplyr::slice(cars, g(2:3)),
    dplyr::slice(dplyr::tibble(a = g(1:3)), 2), dplyr::arrange(dplyr::tibble(a = g(3:1)), a),
    dplyr::filter(dplyr::tibble(a = g(1:3)), a > 1), dplyr::count(dplyr::tibble(a = g(c(1, 1))), a),
    vctrs::vec_c(g(1L), NA, g(2.5)), vctrs::vec_slice(g(diag(2)), 2),
    vctrs::vec_slice(5:7, g(1L)), vctrs::vec_slice(5:7, g(c(2, 3))), vctrs::vec_c(g(1.5), TRUE),
    vctrs::vec_slice(5:7, g(c(TRUE, FALSE, TRUE))), dplyr::tibble(a = 5:7)[g(c(1L, 1L, 1L)), ],
    vctrs::vec_c(g(1)), vctrs::vec_c(g(1), g(TRUE)), vctrs::vec_unique(g(c(1, 1))),
    vctrs::vec_cast(1L, g(1)), vctrs::vec_cast(g(1), 1L), vctrs::vec_c(g(diag(2)), diag(2))
  )
  for (call in calls) {
    expect_equal(
      as_host(eval(call, list(g = as_gpu))), eval(call, list(g = identity)), info = deparse1(call)
    )
  }
  expect_error(vctrs::vec_c(as_gpu(1), "a"), class = "vctrs_error_incompatible_type")
})

test_that("ggplot2 maps a resident column as it does a plain one", {
  skip_if_not_installed("ggplot2")
  layer <- function(g) {
    data <- list2DF(list(x = g(c(1, 2, 4)), y = g(3:1), flag = g(c(TRUE, FALSE, TRUE))))
    mapping <- do.call(ggplot2::aes, alist(x, y, colour = x, size = y, fill = x, shape = flag))
    plot <- ggplot2::ggplot(data, mapping) + ggplot2::geom_point() + ggplot2::scale_fill_gradient2()
    as_host(ggplot2::layer_data(plot))
  }
  expect_same(scales::label_percent()(as_gpu(0.5)), "50%")
  expect_equal(expect_silent(layer(as_gpu)), layer(identity))
})

test_that("the methods register whichever package loads first, and gpuvec loads neither", {
  skip_if_not_installed("vctrs")
  child <- in_new_r(list(isNamespaceLoaded("vctrs"), vctrs::vec_c(as_gpu(1), 2L)))
  expect_same(child$value, list(FALSE, c(1, 2)))
  child <- in_new_r(attach = FALSE, list(vctrs::vec_c(0), vctrs::vec_c(gpuvec::as_gpu(1), 2L)))
  expect_same(child$value[[2]], c(1, 2))
})
