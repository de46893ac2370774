#include "cuda/interpreter.h"

#include <algorithm>

#include "cuda/loop_reduce.h"
#include "cuda/loop_scan.h"
#include "cuda/loop_strands.h"
#include "cuda/registers.h"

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
  int length, terms;
  Type result;
};
static_assert(sizeof(Code) + sizeof(Launch) <= 4096, "the limit on a kernel's parameters");

Code encode(const Program& program) {
  Code code = {};
  std::copy(program.arguments.begin(), program.arguments.end(), code.arguments);
  std::transform(program.code.begin(), program.code.end(), code.instructions,
                 [](const Instruction& instruction) { return read_as<u64>(&instruction); });
  code.length = static_cast<int>(program.code.size());
  code.terms = program.terms;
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

__device__ inline void write_array(const Code& code, Instruction instruction, i64 position,
                                   const Register& value) {
  if (position == ops::nowhere) return;
  with_type(instruction.type(), [&](auto tag) {
    using T = typename decltype(tag)::type;
    argument<T*>(code.arguments, instruction.operands[0])[position] = value.get<T>();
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
      case Step::scatter:
        write_array(code, instruction, registers[instruction.operands[1]].get<i64>(),
                    registers[instruction.operands[2]]);
        target = registers[instruction.operands[2]];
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
      case Step::apply: {
        const Operation operation =
            operations[static_cast<int>(instruction.op)][static_cast<int>(instruction.type())];
        if (operation(code.instructions[line], registers)) warned |= site_bit(instruction.site);
        break;
      }
      case Step::term:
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
  report(launch, warned);
  if (launch.output == nullptr) return;
  with_type(code.result, [&](auto tag) {
    using T = typename decltype(tag)::type;
    static_cast<T*>(launch.output)[offset] = result.get<T>();
  });
}

// As many as the cap on registers in Makevars.in allows. Each waits on its local memory in turn.
constexpr int resident_blocks = 4;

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

template <>
__device__ inline ops::Terms InterpretedBody<ops::Terms>::element(i64 position, u64& warned) const {
  Register registers[max_registers];
  run(code, position, registers, warned);
  ops::Terms terms = {code.terms, {}};
  for (int k = 0; k < code.terms; ++k) {
    const auto term = bit_cast<Instruction>(code.instructions[code.length - code.terms + k]);
    terms.at[k] = registers[term.operands[0]].get<f64>();
  }
  return terms;
}

template <class Kind>
__global__ void __launch_bounds__(block_threads, resident_blocks)
    loop_kernel(const GPUVEC_IN_PLACE Code code, const GPUVEC_IN_PLACE Launch launch) {
  Kind::run(InterpretedBody<typename Kind::Element>{code}, launch);
}

template <class Kind>
Loop describe_loop(const char* header, const char* name) {
  void (*kernel)(Code, Launch) = loop_kernel<Kind>;
  return {header, name, Kind::pairs, Kind::tuning, reinterpret_cast<const void*>(kernel)};
}
#define GPUVEC_LOOP(header, ...) describe_loop<__VA_ARGS__>("cuda/" header, #__VA_ARGS__)

cudaError_t start(const void* kernel, const Program& program, Launch launch, unsigned blocks,
                  cudaStream_t stream) {
  Code code = encode(program);
  void* parameters[] = {&code, &launch};
  return cudaLaunchKernel(kernel, blocks, block_threads, parameters, 0, stream);
}

}  // namespace

const Loop& loop_of(Reduction reduction) {
#define GPUVEC_ROW(name) GPUVEC_LOOP("loop_reduce.h", ReduceLoop<ops::name>),
  static const Loop loops[] = {GPUVEC_REDUCERS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return loops[static_cast<int>(reduction)];
}

const Loop& loop_of(Scan scan) {
#define GPUVEC_ROW(name, r_name) GPUVEC_LOOP("loop_scan.h", ScanLoop<ops::name>),
  static const Loop loops[] = {GPUVEC_SCANNERS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return loops[static_cast<int>(scan)];
}

const Loop& loop_of(Margin margin) {
#define GPUVEC_ROW(name) GPUVEC_LOOP("loop_strands.h", StrandLoop<ops::name>),
  static const Loop loops[] = {GPUVEC_MARGINS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return loops[static_cast<int>(margin)];
}

Loop compaction_loop() { return GPUVEC_LOOP("loop_scan.h", CompactLoop); }
Loop maxima_loop() { return GPUVEC_LOOP("loop_reduce.h", MaximaLoop); }

cudaError_t find_interpreter() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, map_kernel);
}

cudaError_t interpret(const Program& program, const Loop& loop, const Launch& launch,
                      unsigned blocks, cudaStream_t stream) {
  if (loop.interpreter != nullptr) return start(loop.interpreter, program, launch, blocks, stream);
  const i64 map_blocks = (launch.end - launch.begin + block_threads - 1) / block_threads;
  return start(reinterpret_cast<const void*>(map_kernel), program, launch,
               static_cast<unsigned>(map_blocks), stream);
}

}  // namespace gpuvec::cuda
