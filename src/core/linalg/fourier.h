// Discrete Fourier transforms of complex values, with R's sign and no scaling.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// The Fourier transform of each run of `length` elements.
NodePtr transform_runs(Engine& engine, Fourier& fourier, const NodePtr& values, i64 length,
                       bool inverse);

// Along every axis of an array.
NodePtr transform_array(Engine& engine, Fourier& fourier, const NodePtr& values,
                        std::vector<i64> extents, bool inverse);

}  // namespace gpuvec
