// A fused expression as straight-line code. The last instruction gives the result.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/graph/instruction.h"

namespace gpuvec {

class Node;
struct WarningSite;

// The name of the kernel in all the CUDA that gpuvec writes.
constexpr const char* generated_kernel_name = "gpuvec_fused";

// A part of an expression that a pass over all of it writes to memory on its way. Only when that
// pass is over does the node become a stored one, with the memory of `copy`.
struct Kept {
  std::shared_ptr<Node> node, copy;
};

struct Program {
  // The expression's shape, with no address, scalar or length in it: loops reuse their kernels.
  std::vector<Instruction> code;
  std::vector<u64> arguments;
  int registers = 0;
  Type result = Type::f64;
  i64 length = 0;
  int cost = 0;  // for one element, in additions
  std::vector<std::shared_ptr<WarningSite>> sites;
  std::vector<std::shared_ptr<Node>> sources;  // keep the addresses in `arguments` valid
  std::vector<Kept> kept;
  bool scatters = false;  // in place of giving a result
  int terms = 0;          // if it gives several, for ops::Sums
};

// Empty if the graph does not fit in one program, or if it reads a node that must be stored first,
// which is then put in `obstacle`. The program keeps those of `wanted` that it computes whole.
std::optional<Program> lower(const std::shared_ptr<Node>& root, std::shared_ptr<Node>& obstacle,
                             const std::vector<Kept>& wanted = {});

// The same for up to ops::Terms::most graphs of doubles, of one length.
std::optional<Program> lower_terms(const std::vector<std::shared_ptr<Node>>& roots,
                                   const std::vector<Kept>& wanted);

}  // namespace gpuvec
