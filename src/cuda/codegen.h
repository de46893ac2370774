// Writes a program as CUDA source: a Body for the loops in tiles.h.
#pragma once

#include <optional>
#include <string>

#include "core/program.h"
#include "ops/reducers.h"

namespace gpuvec::cuda {

constexpr const char* generated_kernel_name = "gpuvec_fused";

// How many pairs of elements each thread of the program's map kernel takes.
int map_pairs(const Program& program);

// A kernel that takes the program's arguments and a Launch. With no reduction it is a map.
std::string generate_source(const Program& program, std::optional<Reduction> reduction);

}  // namespace gpuvec::cuda
