// The form in which a fused expression reaches a back end. Device code reads this header too.
#pragma once

#include "ops/table.h"

namespace gpuvec {

// The instructions and the arguments together must fit in the 4 kB of a kernel's parameters.
constexpr int max_instructions = 256;
constexpr int max_argument_words = 208;
constexpr int max_registers = 48;
// A kernel reports its warnings as the bits of one word. A scan keeps the last bit for itself.
constexpr int max_warning_sites = 63;
constexpr u64 overflow_risk_bit = u64{1} << max_warning_sites;

enum class Step : u8 {
  load,      // the current element of the array whose address is argument operands[0]
  gather,    // the same array's element at the position in register operands[1]
  scatter,   // register operands[2], also written to that array at that position, if it is one
  constant,  // the value that starts at argument operands[0]
  position,  // the current position
  apply,     // `op`, on the registers in `operands`
};

constexpr u8 no_site = 255;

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

GPUVEC_FN u64 site_bit(u8 site) { return site == no_site ? 0 : u64{1} << site; }

}  // namespace gpuvec
