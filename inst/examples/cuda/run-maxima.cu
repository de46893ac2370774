// Thrust, with a __device__ function from a second file: the largest element of each of n runs.
//
//   gpu_source("run-maxima.cu")
//   run_maxima(as_gpu(c(1, 5, 2, 9, 3, 4)), n = 2)
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>

#include <cstdint>
#include <gpuvec.hpp>
#include <stdexcept>

#include "larger.cuh"

struct InSameRun {
  std::int64_t run_length;
  __device__ bool operator()(std::int64_t i, std::int64_t j) const {
    return i / run_length == j / run_length;
  }
};

struct Larger {
  __device__ double operator()(double a, double b) const { return larger(a, b); }
};

// [[gpuvec::export]]
gpuvec::Array<double> run_maxima(gpuvec::Array<const double> x, std::int64_t n) {
  if (n < 1 || x.size() < n || x.size() % n != 0) {
    throw std::invalid_argument("`n` must divide the length of `x`.");
  }
  const auto maxima = gpuvec::make_vector<double>(n);
  const thrust::counting_iterator<std::int64_t> first(0);
  gpuvec::Scratch scratch;
  thrust::reduce_by_key(thrust::cuda::par(scratch).on(gpuvec::stream()), first, first + x.size(),
                        x.begin(), thrust::make_discard_iterator(), maxima.begin(),
                        InSameRun{x.size() / n}, Larger());
  return maxima;
}
