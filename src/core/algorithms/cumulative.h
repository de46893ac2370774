// cumsum(), cumprod(), cummax() and cummin().
#pragma once

#include <optional>
#include <string_view>

#include "core/runtime/engine.h"

namespace gpuvec {

// The scan that R calls `r_name`, for elements of this type.
std::optional<Scan> find_scan(std::string_view r_name, Type type);

struct RunningTotals {
  NodePtr node;
  bool overflowed;  // only of integers, in the end: other sums are redone at a smaller scale
};

// Computes them now, in one pass with whatever `values` needs.
RunningTotals running_totals(Engine& engine, const NodePtr& values, Scan scan);

}  // namespace gpuvec
