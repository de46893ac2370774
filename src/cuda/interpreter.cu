#include "cuda/interpreter.h"

#include <algorithm>

#include "cuda/registers.h"
#include "cuda/tiles.h"

// Without it a thread may copy the whole program to its stack. Older GPUs do not have it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define GPUVEC_IN_PLACE
#else
#define GPUVEC_IN_PLACE __grid_constant__
#endif

namespace gpuvec::cuda {
namespace {

// The program travels as a kernel parameter, so a launch needs no copy of its own.
struct Code {
  u64 arguments[max_argument_words];
  u64 instructions[max_instructions];
  int length;
  Type result;
};
static_assert(sizeof(Code) + sizeof(Launch) <= 4096, "the limit on a kernel's parameters");

Code encode(const Program& program) {
  Code code = {};
  std::copy(program.arguments.begin(), program.arguments.end(), code.arguments);
  std::transform(program.code.begin(), program.code.end(), code.instructions,
                 [](const Instruction& instruction) { return read_as<u64>(&instruction); });
  code.length = static_cast<int>(program.code.size());
  code.result = program.result;
  return code;
}

__device__ inline void read_array(const Code& code, Instruction instruction, i64 position,
                                  Register& target) {
  with_type(instruction.type(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    target.set(argument<const T*>(code.arguments, instruction.operands[0])[position]);
  });
}

// Returns the register that holds the element.
__device__ inline const Register& run(const Code& code, i64 position, Register* registers,
                                      u64& warned) {
  Instruction instruction = {};
  for (int line = 0; line < code.length; ++line) {
    instruction = bit_cast<Instruction>(code.instructions[line]);
    Register& target = registers[instruction.target];
    switch (instruction.step()) {
      case Step::load:
        read_array(code, instruction, position, target);
        break;
      case Step::gather:
        read_array(code, instruction, registers[instruction.operands[1]].get<i64>(), target);
        break;
      case Step::constant:
        target.words[0] = code.arguments[instruction.operands[0]];
        if (instruction.type() == Type::c128) {
          target.words[1] = code.arguments[instruction.operands[0] + 1];
        }
        break;
      case Step::position:
        target.set(position);
        break;
      case Step::apply:
        if (apply(instruction, registers)) warned |= site_bit(instruction.site);
        break;
    }
  }
  return registers[instruction.target];
}

// One element for each thread: a short array is spread over as many processors as it can use.
__global__ void __launch_bounds__(block_threads)
    map_kernel(const GPUVEC_IN_PLACE Code code, const Launch launch) {
  const i64 offset = i64{blockIdx.x} * block_threads + threadIdx.x;
  if (launch.begin + offset >= launch.end) return;
  Register registers[max_registers];
  u64 warned = 0;
  const Register& result = run(code, launch.begin + offset, registers, warned);
  with_type(code.result, [&](auto tag) {
    using T = typename decltype(tag)::type;
    static_cast<T*>(launch.output)[offset] = result.get<T>();
  });
  report(launch, warned);
}

template <class T>
struct InterpretedBody {
  using Result = T;
  static constexpr int batch = 0;
  const Code& code;

  __device__ T element(i64 position, u64& warned) const {
    Register registers[max_registers];
    return run(code, position, registers, warned).template get<T>();
  }
};

template <class Reducer>
__global__ void __launch_bounds__(block_threads)
    reduce_kernel(const GPUVEC_IN_PLACE Code code, const Launch launch) {
  reduce_tiles<Reducer>(InterpretedBody<typename Reducer::Element>{code}, launch);
}

cudaError_t start(void (*kernel)(Code, Launch), const Program& program, Launch launch,
                  unsigned blocks, cudaStream_t stream) {
  Code code = encode(program);
  void* parameters[] = {&code, &launch};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), blocks, block_threads, parameters,
                          0, stream);
}

}  // namespace

cudaError_t find_interpreter() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, map_kernel);
}

cudaError_t interpret_map(const Program& program, const Launch& launch, cudaStream_t stream) {
  const i64 blocks = (launch.end - launch.begin + block_threads - 1) / block_threads;
  return start(map_kernel, program, launch, static_cast<unsigned>(blocks), stream);
}

cudaError_t interpret_reduction(const Program& program, Reduction reduction, const Launch& launch,
                                unsigned blocks, cudaStream_t stream) {
  void (*kernel)(Code, Launch) = nullptr;
  with_reducer(reduction, [&](auto tag) { kernel = reduce_kernel<typename decltype(tag)::type>; });
  return start(kernel, program, launch, blocks, stream);
}

}  // namespace gpuvec::cuda
