#include "cuda/registers.h"

#include <type_traits>

namespace gpuvec::cuda {
namespace {

template <class Row, class T>
__device__ bool evaluate(u64 word, Register* registers) {
  bool warned = false;
  if constexpr (!std::is_void_v<Row>) {
    __builtin_assume(__isLocal(registers));
    const auto instruction = bit_cast<Instruction>(word);
    using Call = InstanceOf<Row, T, typename Row::template Signature<T>>;
    registers[instruction.target].set(Call::call(warned, [&](auto tag, int k) {
      return registers[instruction.operands[k]].template get<typename decltype(tag)::type>();
    }));
  }
  return warned;
}

// The graph refuses a type that a row lacks, so those entries can share a function.
template <class Row, class T>
using IfDefined = std::conditional_t<(Row::types & sets::just<T>) != 0, Row, void>;

}  // namespace

#define GPUVEC_ENTRY(name, T) evaluate<IfDefined<rows::name, T>, T>
#define GPUVEC_ROW(name, ...)                                                 \
  {GPUVEC_ENTRY(name, i32), GPUVEC_ENTRY(name, i64), GPUVEC_ENTRY(name, f32), \
   GPUVEC_ENTRY(name, f64), GPUVEC_ENTRY(name, c64), GPUVEC_ENTRY(name, c128)},
__constant__ Operation operations[][type_count] = {GPUVEC_OPERATIONS(GPUVEC_ROW)};
#undef GPUVEC_ROW
#undef GPUVEC_ENTRY

}  // namespace gpuvec::cuda
