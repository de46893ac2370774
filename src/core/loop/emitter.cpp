#include "core/loop/emitter.h"

#include <sstream>

#include "core/graph/program.h"

namespace gpuvec {
namespace {

using Kind = LoopLine::Kind;
using Role = LoopRegister::Role;

class Emitter {
 public:
  Emitter(const LoopBody& body, bool may_pause) : body_(body), may_pause_(may_pause) {}

  std::string text() {
    out_ << "#include \"ops/steps.h\"\nnamespace gpuvec {\nstruct Body {\n"
         << "static constexpr int slot_count = " << body_.slots.size() + 1 << ";\n"
         << "static GPUVEC_FN i32 run([[maybe_unused]] const Slot* slots, LoopThread& thread,\n"
         << "                         i64 iteration, [[maybe_unused]] i32& resume) {\n"
         << "  [[maybe_unused]] DrawStream stream(thread.launch, iteration);\n  i32 warned = 0;\n";
    for (int r = 0; r < static_cast<int>(body_.registers.size()); ++r) declare(r);
    if (may_pause_) write_resumption();
    for (int k = 0; k < static_cast<int>(body_.lines.size()); ++k) write(body_.lines[k], k);
    out_ << "  return thread.launch.heeds_warnings != 0 ? warned : body_done;\n}\n};\n}\n";
    return out_.str();
  }

 private:
  std::string name(int r) const {
    return body_.registers[r].role == Role::stream ? "stream" : "r" + std::to_string(r);
  }

  std::string operands(const LoopLine& line) const {
    std::string list;
    for (const int r : line.operands) list += (list.empty() ? "" : ", ") + name(r);
    return list;
  }

  // Writes a constant by its bits, which keeps NA.
  static std::string literal(Type type, const c128& value) {
    const auto real = [](f64 x) {
      return "bit_cast<f64>(" + std::to_string(bit_cast<u64>(x)) + "ULL)";
    };
    if (type == Type::i32)
      return "static_cast<i32>(" + std::to_string(read_as<i32>(&value)) + "LL)";
    return type == Type::f64 ? real(value.re) : "{" + real(value.re) + ", " + real(value.im) + "}";
  }

  void declare(int r) {
    const LoopRegister& own = body_.registers[r];
    const std::string type = name_of(own.type);
    const std::string slot = "slots[" + std::to_string(own.slot) + "]";
    const auto define = [&](const std::string& value) {
      out_ << "  [[maybe_unused]] const " << (own.is_array() ? "View<" + type + ">" : type) << ' '
           << name(r) << " = " << value << ";\n";
    };
    if (is_kept_in_thread(own, may_pause_)) {
      out_ << "  " << type << " room" << r << '[' << own.fixed << "];\n";
      return define("{room" + std::to_string(r) + ", 1, " + std::to_string(own.fixed) + "}");
    }
    switch (own.role) {
      case Role::variable:
        out_ << "  [[maybe_unused]] " << type << ' ' << name(r) << " = {};\n";
        return;
      case Role::stream:
        return;
      case Role::constant:
        return define(literal(own.type, own.constant));
      case Role::iteration:
        return define("static_cast<i32>(iteration)");
      case Role::scalar:
        return define("read_as<" + type + ">(&" + slot + ")");
      case Role::output:
        return define("thread.output<" + type + ">(" + slot + ", iteration)");
      case Role::local:
        return define("thread.local<" + type + ">(" + slot + ")");
      default:
        return define("thread.whole<" + type + ">(" + slot + ")");
    }
  }

  void write_moves(const char* direction, const std::vector<int>& alive) {
    int place = LoopThread::place_slots;
    out_ << " thread." << direction << '(' << place << ", warned);";
    for (const int r : alive)
      out_ << " thread." << direction << '(' << ++place << ", " << name(r) << ");";
  }

  void write_resumption() {
    for (const auto& [line, alive] : body_.alive) {
      out_ << "  if (resume == " << line + 1 << ") {";
      write_moves("restore", alive);
      out_ << " goto turn" << line << "; }\n";
    }
  }

  void write_turn(const LoopLine& line, int k) {
    out_ << "  if (thread.must_stop(iteration, " << line.index << ")) {";
    if (may_pause_) {
      write_moves("hold", body_.alive.at(k));
      out_ << " resume = " << k + 1 << ';';
    }
    out_ << " return body_paused; }\n";
    if (may_pause_) out_ << "turn" << k << ":;\n";
  }

  void write_apply(const LoopLine& line) {
    const OpInfo& info = info_of(static_cast<Op>(line.index));
    const std::string call =
        name(line.target) + " = ops::" + info.name + '<' + name_of(line.type) + ">(";
    if (info.warning.empty()) {
      out_ << "  " << call << operands(line) << ");\n";
      return;
    }
    out_ << "  { bool flag = false; " << call << "flag, " << operands(line) << ");";
    if (line.site != 0) out_ << " if (flag) warned = " << line.site << ';';
    out_ << " }\n";
  }

  void write_draw(const LoopLine& line) {
    const std::string place = name(line.operands[0]);
    if (body_.source == DrawSource::own) {
      out_ << "  " << name(line.target) << " = stream.own(" << line.index << ", " << place
           << ");\n";
      return;
    }
    const bool is_taped = body_.source == DrawSource::tape;
    out_ << "  if (!stream.from_" << (is_taped ? "tape(" : "words(") << name(line.target) << ", "
         << line.index << ", " << (is_taped ? operands(line) : place) << ")) return " << line.site
         << ";\n";
  }

  void write(const LoopLine& line, int k) {
    const auto at = [&](int place) { return name(line.operands[place]); };
    switch (line.kind) {
      case Kind::move:
        out_ << "  " << name(line.target) << " = " << at(0) << ";\n";
        return;
      case Kind::apply:
        return write_apply(line);
      case Kind::step:
        out_ << "  " << name(line.target) << " = steps::" << all_steps()[line.index].name << '('
             << operands(line) << ");\n";
        return;
      case Kind::load:
        out_ << "  " << name(line.target) << " = " << at(0) << '[' << at(1) << "];\n";
        return;
      case Kind::store:
        out_ << "  " << at(0) << '[' << at(1) << "] = " << at(2) << ";\n";
        return;
      case Kind::reserve:
        out_ << "  if (" << at(1) << " > " << at(0) << ".capacity) return " << at(1) << " > "
             << LoopBody::max_capacity << " ? " << line.site << " : thread.need("
             << body_.registers[line.operands[0]].slot << ", " << at(1) << ");\n";
        return;
      case Kind::label:
        out_ << "label" << line.index << ":;\n";
        return;
      case Kind::jump:
        out_ << "  goto label" << line.index << ";\n";
        return;
      case Kind::jump_unless:
        out_ << "  if (" << at(0) << " == 0) goto label" << line.index << ";\n";
        return;
      case Kind::turn:
        return write_turn(line, k);
      case Kind::require:
        out_ << "  if (" << at(0) << " == 0) return " << line.site << ";\n";
        return;
      case Kind::warn:
        out_ << "  if (" << at(0) << " != 0) warned = " << line.site << ";\n";
        return;
      case Kind::draw:
        return write_draw(line);
      case Kind::charge:
      case Kind::record:
        return;
    }
  }

  const LoopBody& body_;
  bool may_pause_;
  std::ostringstream out_;
};

}  // namespace

std::string emit_body(const LoopBody& body, bool may_pause) {
  return Emitter(body, may_pause).text();
}

std::string loop_source(const LoopBody& body, bool may_pause) {
  std::ostringstream out;
  out << emit_body(body, may_pause) << "#include \"cuda/loop_iterations.h\"\n"
      << "namespace gpuvec::cuda {\n"
      << "extern \"C\" __global__ void __launch_bounds__(" << loop_block_threads << ")\n"
      << generated_kernel_name
      << "(const Slots<Body::slot_count> slots, const LoopLaunch launch) {\n"
      << "  run_iterations<Body, " << (may_pause ? "true" : "false")
      << ">(slots.at, launch);\n}\n}\n";
  return out.str();
}

bool is_kept_in_thread(const LoopRegister& array, bool may_pause) {
  return array.role == Role::local && array.fixed > 0 && array.fixed <= 64 && !may_pause;
}

}  // namespace gpuvec
