// Writes a program as CUDA source: a Body for the loops in loop_*.h.
#pragma once

#include <string>

#include "core/graph/program.h"
#include "cuda/launch.h"

namespace gpuvec::cuda {

// One of the structs in cuda/loop_*.h.
struct Loop {
  const char* header;
  const char* name;
  int pairs;
  Tuning tuning;
  const void* interpreter;  // its precompiled kernel; null for a map, which has its own
};

// The loop that stores a program's elements, or lets it scatter them.
Loop map_loop(const Program& program);

// A kernel that takes the program's arguments and a Launch.
std::string generate_source(const Program& program, const Loop& loop);

}  // namespace gpuvec::cuda
