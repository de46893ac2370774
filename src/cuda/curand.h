// cuRAND's generators: on the GPU, or on the host for the CPU back end. This header needs no
// toolkit.
#pragma once

#include <memory>
#include <string_view>

#include "core/algorithms/generator.h"

namespace gpuvec::cuda {

struct SequenceStart {
  std::string_view kind;  // one of gpu_generator()'s, or "sobol"
  u64 seed, offset;
  u32 dimensions;  // for Sobol's points, which take no seed; otherwise 0
};

// Throws Fault::unsupported if cuRAND cannot be loaded.
std::unique_ptr<Sequence> open_sequence(Engine& engine, const SequenceStart& start);

}  // namespace gpuvec::cuda
