#include "cuda/registers.h"

namespace gpuvec::cuda {

__device__ bool apply(Instruction instruction, Register* registers) {
  bool warned = false;
  with_instance(instruction.op, instruction.type(), [&](auto instance) {
    registers[instruction.target].set(instance.call(warned, [&](auto tag, int k) {
      return registers[instruction.operands[k]].template get<typename decltype(tag)::type>();
    }));
  });
  return warned;
}

}  // namespace gpuvec::cuda
