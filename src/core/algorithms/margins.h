// Sums and maxima along one axis, in one pass with the expression that gives the array.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

// Any array has this shape around one of its axes.
struct Cube {
  i64 before, along, after;
};

// `values` are doubles. The result has the shape of the two other axes.
NodePtr reduce_axis(Engine& engine, const NodePtr& values, Cube cube, Margin margin);

}  // namespace gpuvec
