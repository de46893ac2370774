// Runs a program over a range, in slices, and collects its warnings.
#pragma once

#include "core/engine.h"

namespace gpuvec {

// Writes the range's elements from the start of `output`, which is the device's memory.
void map(Engine& engine, const Program& program, Range range, void* output);

void reduce(Engine& engine, const Program& program, Reduction reduction, void* reducer);

template <class Reducer>
Reducer reduce(Engine& engine, const Program& program) {
  Reducer reducer = {};
  reduce(engine, program, ReductionOf<Reducer>::value, &reducer);
  return reducer;
}

}  // namespace gpuvec
