// The loops that take one tile for each block, and keep no state.
#pragma once

#include "cuda/loop_tiles.h"

namespace gpuvec::cuda {

template <int Pairs, class Body, class Sink>
__device__ inline void run_own_tile(const Body& body, const Launch& launch, Sink sink) {
  u64 warned = 0;
  const i64 tile = launch.begin + i64{blockIdx.x} * tile_length(Pairs);
  run_tile<Pairs>(body, tile, launch.end, sink, warned);
  report(launch, warned);
}

template <class T>
struct Writer {
  T* output;
  i64 begin;

  __device__ void take(i64 position, T value) { output[position - begin] = value; }
  __device__ void take_pair(i64 position, Pair<T> pair) {
    *reinterpret_cast<Pair<T>*>(output - begin + position) = pair;
  }
};

template <int Pairs>
struct MapLoop {
  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    using T = typename Body::Result;
    run_own_tile<Pairs>(body, launch, Writer<T>{static_cast<T*>(launch.output), launch.begin});
  }
};

template <class T>
struct Discarder {
  __device__ void take(i64 /*position*/, T /*value*/) {}
  __device__ void take_pair(i64 /*position*/, Pair<T> /*pair*/) {}
};

template <int Pairs>
struct ScatterLoop {
  template <class Body>
  static __device__ void run(const Body& body, const Launch& launch) {
    run_own_tile<Pairs>(body, launch, Discarder<typename Body::Result>{});
  }
};

}  // namespace gpuvec::cuda
