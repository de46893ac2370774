// A fused expression as straight-line code. The last instruction gives the result.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/graph/instruction.h"

namespace gpuvec {

class Node;
struct WarningSite;

// In all the CUDA that gpuvec writes.
constexpr const char* generated_kernel_name = "gpuvec_fused";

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

  bool scatters() const { return code.back().step() == Step::scatter; }
};

// Empty if the graph does not fit in one program, or if it reads a superseded node, which is then
// put in `superseded`.
std::optional<Program> lower(const std::shared_ptr<Node>& root, std::shared_ptr<Node>& superseded);

}  // namespace gpuvec
