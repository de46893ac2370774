// The form in which a fused expression reaches a back end. Device code reads this header too.
#pragma once

#include "ops/sites.h"
#include "ops/table.h"

namespace gpuvec {

// The instructions and the arguments together must fit in the 4 kB of a kernel's parameters.
constexpr int max_instructions = 256;
constexpr int max_argument_words = 208;
constexpr int max_registers = 48;

enum class Step : u8 {
  load,      // the current element of the array whose address is argument operands[0]
  gather,    // the same array's element at the position in register operands[1]
  scatter,   // register operands[2], also written to that array at that position, if it is one
  constant,  // the value that starts at argument operands[0]
  position,  // the current position
  apply,     // `op`, on the registers in `operands`
  term,      // register operands[0] is the next of several results; these end a program
};

struct Instruction {
  u8 kind;  // from kind_of()
  Op op;
  u8 target;  // never one of this instruction's operands
  u8 site;    // the bit to set if `op` warns
  u8 operands[max_operands];

  GPUVEC_FN Step step() const { return static_cast<Step>(kind >> 4); }
  // The value's type; for `apply`, the operation's parameter T.
  GPUVEC_FN Type type() const { return static_cast<Type>(kind & 15); }
};
static_assert(sizeof(Instruction) == sizeof(u64), "a kernel fetches an instruction as one word");

GPUVEC_FN u8 kind_of(Step step, Type type) {
  return static_cast<u8>(static_cast<int>(step) << 4 | static_cast<int>(type));
}

}  // namespace gpuvec
