// Sees from its graph alone that a lazy value is a run of evenly spaced whole numbers.
#pragma once

#include <optional>

#include "core/graph/node.h"

namespace gpuvec {

// Element i is first + i * step, and is at most 2^52 in size.
struct Affine {
  f64 first, step;
  f64 at(i64 position) const { return first + static_cast<f64>(position) * step; }
};

std::optional<Affine> as_affine(const Node& node);

}  // namespace gpuvec
