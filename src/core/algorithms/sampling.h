// Random positions in a population, as sample() draws them.
#pragma once

#include "core/algorithms/entropy.h"
#include "core/runtime/engine.h"

namespace gpuvec {

// The population is not empty, and without replacement it has at least `size` members.
NodePtr sample_positions(Engine& engine, Entropy& entropy, i64 population, i64 size, bool replace);

struct Weights {
  NodePtr values;  // doubles, finite and not negative, of which enough are positive
  f64 heaviest;
};

NodePtr sample_by_weight(Engine& engine, Entropy& entropy, const Weights& weights, i64 size,
                         bool replace);

}  // namespace gpuvec
