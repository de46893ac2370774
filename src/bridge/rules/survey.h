// What a numeric subscript holds, found without a copy of it where that is possible.
#pragma once

#include <optional>

#include "bridge/runtime/call.h"

namespace gpuvec {

// Of the subscripts after truncation. One that is not finite is missing.
struct Survey {
  f64 lowest = ops::infinity<f64>();
  f64 highest = -ops::infinity<f64>();
  bool has_missing = false;
  bool distinct = false;
  // Set if they are `first`, `first + step`, and so on.
  std::optional<f64> step;
  f64 first = 0;
};

// Empty if the subscript is not on the host, is long and irregular, or passes `limit`.
std::optional<Survey> survey_on_host(SEXP subscript, f64 limit);

// Empty unless the graph shows them to be evenly spaced, and within `limit`.
std::optional<Survey> survey_of_graph(const Node& subscripts, f64 limit);

// The doubles must be whole numbers or missing.
Survey survey_on_device(Engine& engine, const NodePtr& subscripts);

}  // namespace gpuvec
