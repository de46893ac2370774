#' Put a data frame's columns on the device
#'
#' `as_gpu_frame()` gives the same data frame, with each numeric and logical column as a
#' [gpu_array]. Factors and dates keep their own class, with their codes on the device. Other
#' columns, such as text, stay on the host. [as_host()] brings them all back.
#'
#' It is for [with_gpu()] and [gpu_function()], which compute on the columns where they are.
#' [gpu_run()] needs no such step, as it places a plain data frame by itself.
#' [gpuvec-models] lists what runs on the device.
#'
#' dplyr gives its usual results on such a frame, and computes them on the host. data.table writes
#' into its columns, so give it `as_host(x)`.
#'
#' @param x A data frame.
#' @return A data frame with the class, the names and the row names of `x`.
#' @seealso [as_gpu()], which makes a matrix of a data frame.
#' @export
#' @examples
#' flowers <- as_gpu_frame(iris)
#' with_gpu(aggregate(Sepal.Length ~ Species, flowers[flowers$Petal.Width > 1, ], mean))
#' identical(as_host(flowers), iris)
as_gpu_frame <- function(x) {
  if (missing(x)) abort_missing("x", sys.call())
  .ctx <- sys.call()
  if (!is.data.frame(x)) abort_argument("x", x, "a data frame", .ctx)
  if (any(vapply(x, is_coded, NA))) the$masked <- union(the$masked, names(object_versions))
  map_items(x, function(column) {
    if (is_gpu(column) && has_node(column)) {
      column
    } else if (is_numbers(column)) {
      with_attributes_of(cpp_as_gpu(column, NULL, .ctx), column)
    } else if (is_coded(column)) {
      cpp_as_placed(column, column)
    } else {
      column
    }
  })
}
