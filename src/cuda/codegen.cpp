#include "cuda/codegen.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "core/graph/type_info.h"
#include "cuda/backend.h"
#include "cuda/launch.h"

namespace gpuvec::cuda {
namespace {

// Loading ahead hides the memory's latency. A long body hides it anyway, and unrolling one only
// costs registers and time to compile.
bool is_short(const Program& program) { return program.cost <= 48; }

// Only such a body is sure to fit in the few registers that many resident blocks leave it.
bool is_light(const Program& program) { return program.cost <= 12; }

// Those operations are the last of the table.
#define GPUVEC_ROW(...) +1
constexpr auto first_special = static_cast<Op>(0 GPUVEC_COMMON_OPERATIONS(GPUVEC_ROW));  // NOLINT
#undef GPUVEC_ROW

bool is_special(const Instruction& instruction) {
  return instruction.step() == Step::apply && instruction.op >= first_special;
}

// For each element.
int bytes_read_by(const Program& program, Step step) {
  std::size_t bytes = 0;
  for (const Instruction& instruction : program.code) {
    if (instruction.step() == step) bytes += size_of(instruction.type());
  }
  return static_cast<int>(bytes);
}

// The most pairs, a power of two up to `most`, for which a thread reads less than twice `bytes`.
int pairs_reading(const Program& program, int bytes, int most) {
  const int pair_bytes =
      2 * (bytes_read_by(program, Step::load) + bytes_read_by(program, Step::gather));
  int pairs = most;
  while (pairs > 1 && pair_bytes * (pairs / 2) >= bytes) pairs /= 2;
  return pairs;
}

class BodyWriter {
 public:
  explicit BodyWriter(const Program& program) : program_(program), keeps_(!program.kept.empty()) {
    for (std::size_t line = 0; line < program.code.size(); ++line) {
      const Instruction& instruction = program.code[line];
      const std::string value = "v" + std::to_string(line);
      write_statement(instruction, value);
      value_in_[instruction.target] = value;
    }
  }

  std::string text(int batch) const {
    const bool has_terms = program_.terms > 0;
    const std::string result = has_terms
                                   ? "{" + std::to_string(program_.terms) + ", {" + terms_ + "}}"
                                   : value_in_[program_.code.back().target];
    std::ostringstream out;
    out << "struct Body {\n"
        << "  u64 words[" << std::max<std::size_t>(program_.arguments.size(), 1) << "];\n"
        << "  using Result = " << (has_terms ? "ops::Terms" : name_of(program_.result)) << ";\n"
        << "  static constexpr int batch = " << batch << ";\n"
        << "  static constexpr bool gathers = " << (bytes_read_by(program_, Step::gather) > 0)
        << ";\n"
        << "  struct Inputs {\n"
        << fields_.str() << "  };\n"
        << "  __device__ void load_pair(i64 position, Inputs& first, Inputs& second) const {\n"
        << pair_loads_.str() << "  }\n"
        << "  static constexpr int loaded_bytes = " << bytes_read_by(program_, Step::load) << ";\n"
        << "  __device__ void prefetch(i64 position, u32 count) const {\n"
        << prefetches_.str() << "  }\n"
        << "  __device__ Result compute(const Inputs& in, i64 position, u64& warned) const {\n"
        << statements_.str() << "    return " << result << ";\n"
        << "  }\n"
        << "  __device__ Result element(i64 position, u64& warned) const {\n"
        << "    Inputs in;\n"
        << loads_.str() << "    return compute(in, position, warned);\n"
        << "  }\n"
        << "};\n";
    return out.str();
  }

 private:
  static std::string argument(const std::string& type, const Instruction& instruction) {
    return "argument<" + type + ">(words, " + std::to_string(instruction.operands[0]) + ")";
  }

  void write_statement(const Instruction& instruction, const std::string& value) {
    const std::string type = name_of(instruction.type());
    const std::string array = argument("const " + type + "*", instruction);
    const auto define = [&](const std::string& expression) {
      statements_ << "    const auto " << value << " = " << expression << ";\n";
    };
    const auto element = [&](const std::string& position) {
      return keeps_ ? "read_only(" + array + ", " + position + ")" : array + "[" + position + "]";
    };
    switch (instruction.step()) {
      case Step::load:
        fields_ << "    " << type << ' ' << value << ";\n";
        loads_ << "    in." << value << " = " << element("position") << ";\n";
        pair_loads_ << "    cuda::load_pair(" << array << ", position, first." << value
                    << ", second." << value << ");\n";
        prefetches_ << "    cuda::prefetch(" << array << " + position, count);\n";
        return define("in." + value);
      case Step::gather:
        return define(element(value_in_[instruction.operands[1]]));
      case Step::scatter:
        statements_ << "    [[maybe_unused]]";
        return define("scatter(" + argument(type + "*", instruction) + ", " +
                      value_in_[instruction.operands[1]] + ", " +
                      value_in_[instruction.operands[2]] + ")");
      case Step::constant:
        return define(argument(type, instruction));
      case Step::position:
        return define("position");
      case Step::term:
        terms_ += (terms_.empty() ? "" : ", ") + value_in_[instruction.operands[0]];
        return;
      case Step::apply:
        break;
    }
    const OpInfo& info = info_of(instruction.op);
    const std::string flag = value + "_warned";
    std::string operands;
    if (!info.warning.empty()) {
      statements_ << "    bool " << flag << " = false;\n";
      operands = flag;
    }
    const int arity = signature_of(instruction.op, instruction.type()).value_or(Signature{}).arity;
    for (int k = 0; k < arity; ++k) {
      operands += (operands.empty() ? "" : ", ") + value_in_[instruction.operands[k]];
    }
    define(std::string("ops::") + info.name + "<" + type + ">(" + operands + ")");
    if (instruction.site != no_site) {
      statements_ << "    if (" << flag << ") warned |= site_bit(" << int{instruction.site}
                  << ");\n";
    }
  }

  const Program& program_;
  bool keeps_;
  std::array<std::string, max_registers> value_in_;
  std::string terms_;
  std::ostringstream fields_, loads_, pair_loads_, prefetches_, statements_;
};

}  // namespace

// Memory is fastest with about 32 bytes in flight for each thread, and slows with more. A kernel
// that reads nothing gains instead from spreading its set-up over many elements.
Loop map_loop(const Program& program) {
  constexpr int bytes = 32;
  return {"cuda/loop_map.h",
          program.scatters ? "ScatterLoop<pairs>" : "MapLoop<pairs>",
          pairs_reading(program, bytes, max_pairs_per_thread),
          {bytes, 0},
          nullptr};
}

std::string generate_source(const Program& program, const Loop& loop) {
  const int most = is_short(program) ? std::min(loop.pairs, max_pairs_per_thread) : 1;
  const int blocks = is_light(program) ? loop.tuning.resident_blocks : 0;
  std::ostringstream out;
  if (std::any_of(program.code.begin(), program.code.end(), is_special))
    out << "#include \"ops/special.h\"\n";
  out << "#include \"" << loop.header << "\"\n"
      << "namespace gpuvec::cuda {\n"
      << "[[maybe_unused]] constexpr int pairs = " << loop.pairs << ";\n"
      << BodyWriter(program).text(pairs_reading(program, loop.tuning.bytes_ahead, most))
      << "extern \"C\" __global__ void __launch_bounds__(block_threads"
      << (blocks > 0 ? ", resident_blocks_up_to(" + std::to_string(blocks) + ")" : "") << ")\n"
      << generated_kernel_name << "(const Body body, const Launch launch) {\n"
      << "  " << loop.name << "::run(body, launch);\n"
      << "}\n"
      << "}\n";
  return out.str();
}

std::string source_of_map(const Program& program) {
  return generate_source(program, map_loop(program));
}

}  // namespace gpuvec::cuda
