#' Linear algebra and Fourier transforms
#'
#' R's own functions call cuBLAS, cuSOLVER and cuFFT on a [gpu_array], so an iterative method
#' uploads its data once. Results have R's shapes, order and names, and stay on the device; norms
#' and determinants are plain numbers.
#'
#' | Functions | Where | Through the host |
#' |---|---|---|
#' | `%*%`, `crossprod`, `tcrossprod` | anywhere | |
#' | `solve`, `det`, `determinant` | anywhere | a matrix with `NA` or `Inf` |
#' | `chol` | anywhere | the same; `pivot = TRUE` |
#' | `qr` | anywhere | a doubtful rank; complex numbers; `LAPACK = TRUE` |
#' | `qr.solve`, `qr.coef`, `qr.fitted`, `qr.resid` | [with_gpu()] | as `qr` |
#' | `qr.Q`, `qr.R`, `qr.qy`, `qr.qty` | `with_gpu()` | as `qr`; `Dvec` |
#' | `backsolve`, `forwardsolve`, `chol2inv`, `norm` | `with_gpu()` | complex numbers |
#' | `svd`, `diag` | `with_gpu()` | |
#' | `eigen` | `with_gpu()` | a matrix that is not symmetric or Hermitian |
#' | `fft`, `mvfft`, `convolve` | `with_gpu()` | |
#'
#' R dispatches `solve()` on its first argument alone, so `solve(plain, x)` needs `with_gpu()` too.
#' Outside it, the functions that need it read the array on the host. On the CPU back end the work
#' is done by R's BLAS, LAPACK and `fft()`.
#'
#' @section Products:
#' Either operand may be plain, a [gpu_sparse], or a matrix of the Matrix package. `t(a) %*% b`
#' makes no copy of `a`. The product of two vectors fuses with the expressions that give them.
#'
#' R dispatches `%*%` on a class from version 4.3, and the other two from 4.4. On older versions
#' gpuvec exports its own, which pass any other arguments on to base R's.
#'
#' @section Agreement with R:
#' Results agree with R's to rounding, and singular vectors and eigenvectors up to their signs.
#' gpuvec never asks for TF32 or for emulated arithmetic, though NVIDIA's environment variables can.
#'
#' A matrix that is singular or not positive definite gives R's error, with
#' [a class][gpuvec-conditions]. `solve()` estimates the condition number as R does, for complex
#' matrices too; `tol = 0` saves that work. In single precision the default `tol` is 2^-23.
#'
#' For `svd()` and `prcomp()` of a tall matrix, the device reduces it to a square of its columns,
#' and R decomposes that.
#'
#' `qr()` moves dependent columns to the end, as R does. It leaves the rank to R if a column keeps
#' between half and twice `tol` of its length, or in single precision less than 1e-4.
#'
#' @section Sizes:
#' Products, systems and `qr()` take any matrix that fits in memory, 2^31 elements and more. Past
#' these limits a call is refused at once, by a `gpuvec_unsupported` error that gives the limit:
#'
#' | Function | Back end | Limit |
#' |---|---|---|
#' | `svd`, `eigen` | GPU | an order that cuSOLVER refuses; none was found in CUDA 13.0 |
#' | `svd` with vectors | CPU | order 23,169, or 20,723 for complex numbers |
#' | `fft` | GPU | 2^29 along one axis, if its length has a prime factor above 127 |
#' | `fft` | CPU | 2^31 - 1 along one axis |
#'
#' A matrix's order is here the lesser of its extents.
#'
#' @name gpuvec-linear-algebra
#' @aliases gpuvec-products %*% crossprod tcrossprod
#' @return What R's function returns, with `gpu_array`s for its vectors and matrices.
#' @examples
#' x <- as_gpu(cbind(1, cars$speed))
#' y <- as_gpu(cars$dist)
#' solve(crossprod(x), crossprod(x, y))
#' with_gpu(qr.solve(x, y))
#'
#' with_gpu(fft(as_gpu(1:4)))
NULL
