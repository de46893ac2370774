// Finding elements: those that a mask marks, and the greatest in each run.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

struct TruthCounts {
  i64 trues, missing;
};

// The mask holds only 0, 1 and NA.
TruthCounts count_truths(Engine& engine, const NodePtr& mask);

// The positions where `mask` is TRUE, and ops::nowhere where it is NA. The caller has counted them.
NodePtr marked_positions(Engine& engine, const NodePtr& mask, i64 count);
NodePtr marked_positions(Engine& engine, const NodePtr& mask);

// How often each of 1 to `bins`, at least one, occurs among the integers.
NodePtr tally(Engine& engine, const NodePtr& codes, i32 bins);

// For each run of doubles, the index from one of its first maximum, or NA. The indices are
// integers unless a run is too long for that.
NodePtr first_maxima(Engine& engine, const NodePtr& values, i64 runs);

}  // namespace gpuvec
