// One iteration of a compiled loop, as R/loop-code.R writes it: typed registers, and lines that
// work on one number each. Vectors, R's checks and all control flow have become such lines.
//
//   x <- if (u < 0.5) 1 else 2          apply less r3 <- r1, r2
//                                       step differ r4 <- r3, NA;  require r4, site 1
//                                       jump_unless r3, label 1 ...
//
// A *site* is a place in the user's code at which an iteration can fail or warn. The body only
// says which. R then runs that iteration itself.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/type_info.h"
#include "ops/steps.h"

namespace gpuvec {

struct LoopRegister {
  // From `scalar` on they have a slot, and from `input` on they are arrays.
  enum class Role {
    variable,
    constant,
    iteration,  // its number, from zero
    stream,     // its draws
    scalar,
    input,
    target,  // a copy of an array, which iterations write
    owners,  // zeros, for steps::claim()
    output,  // a column for each iteration
    local
  };

  Role role;
  Type type;
  c128 constant = {0, 0};   // its bytes
  i32 fixed = 0;            // a local array's capacity, if the code alone decides it
  bool is_logical = false;  // to R, for an output
  int slot = -1;

  bool has_slot() const { return role >= Role::scalar; }
  bool is_array() const { return role >= Role::input; }
};

struct LoopLine {
  enum class Kind {
    move,         // value
    apply,        // the operands of operation `index`
    step,         // the operands of step `index`
    load,         // array, position
    store,        // array, position, value
    reserve,      // array, count
    label,        // `index` is the label, in these three
    jump,         //
    jump_unless,  // condition
    turn,         // counts `index` turns, and may pause
    require,      // condition
    warn,         // condition
    draw,         // place, a, b; `index` is the sampler
    charge,       // R would take `index` nanoseconds; only a probe reads these two
    record        // place, value of a draw
  };

  Kind kind;
  int index = 0;
  Type type = Type::i32;  // at which an operation is taken
  int target = -1;
  std::vector<int> operands;
  int site = 0;
};

// Where the draws come from: Philox, the words of R's twister, or numbers that R has drawn.
enum class DrawSource { own, words, tape };

// The things that a back end keeps for a body, such as its kernels.
struct LoopAttachment {
  virtual ~LoopAttachment() = default;
};

struct LoopBody {
  // The most elements in an array that an iteration makes.
  static constexpr i32 max_capacity = 1 << 20;

  std::vector<LoopRegister> registers;
  std::vector<LoopLine> lines;
  DrawSource source = DrawSource::own;

  // These follow from the rest, by finish().
  std::vector<int> slots;                 // the register of each
  std::vector<std::size_t> labels;        // the line of each
  std::map<int, std::vector<int>> alive;  // the variables that a pause must hold, by its line

  // Throws Fault::internal_error unless every line has the operands that it takes.
  void finish();
  // The start of a thread's scratch, in which it pauses.
  std::size_t held_bytes() const;

  mutable std::map<bool, std::shared_ptr<LoopAttachment>> attachments;
};

struct StepInfo {
  struct Operand {
    Type type;
    bool is_array, is_stream;
  };
  std::string_view name;
  Type result;
  std::vector<Operand> operands;
};

const std::vector<StepInfo>& all_steps();
std::optional<int> find_step(std::string_view name);

// By its name in C++.
std::optional<Op> find_op_named(std::string_view name);

}  // namespace gpuvec
