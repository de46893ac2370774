// Runs a program over a range, in slices, and collects its warnings.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

// Writes the range's elements from the start of `output`, which is the device's memory.
void map(Engine& engine, const Program& program, Range range, void* output);

// The same for all of a stored node, which needs no program.
void copy(Engine& engine, const Node& node, void* output);

// Runs the program of a Node::scatter().
void scatter(Engine& engine, const Program& program);

void reduce(Engine& engine, const Program& program, Reduction reduction, void* reducer);

template <class Reducer>
Reducer reduce(Engine& engine, const Program& program) {
  Reducer reducer = {};
  reduce(engine, program, ReductionOf<Reducer>::value, &reducer);
  return reducer;
}

// Returns whether a total, or a partial one, may have overflowed.
bool scan(Engine& engine, const Program& program, Scan scan, void* output);

// These do what Backend's do, for a whole program. A run must fit in a slice.
void compact(Engine& engine, const Program& program, i64* output);
void find_maxima(Engine& engine, const Program& program, i64 run_length, i32* output);

void reduce_strands(Engine& engine, const Program& program, Strands strands, Margin margin,
                    f64* output);

}  // namespace gpuvec
