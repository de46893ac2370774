#include "bridge/loop/body_object.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "core/runtime/error.h"

namespace gpuvec {
namespace {

std::string_view text_of(SEXP name) { return CHAR(STRING_ELT(name, 0)); }

[[noreturn]] void lack(std::string_view name) {
  throw Error(Fault::internal_error, "A compiled loop has no \"" + std::string(name) + "\".");
}

template <class Enum, std::size_t Count>
Enum member_named(SEXP name, const std::array<std::string_view, Count>& names) {
  const auto* found = std::find(names.begin(), names.end(), text_of(name));
  if (found == names.end()) lack(text_of(name));
  return static_cast<Enum>(found - names.begin());
}

c128 bytes_of_number(SEXP x, Type type) {
  if (!is_number_type(TYPEOF(x)) || type_in_r(TYPEOF(x)) != type || Rf_xlength(x) != 1)
    lack("such number");
  c128 bytes = {0, 0};
  std::memcpy(static_cast<void*>(&bytes), elements_of(x), size_of(type));
  return bytes;
}

// A list of its role, its type, and its constant, its fixed capacity, or TRUE for a logical output.
LoopRegister read_register(SEXP fields) {
  static constexpr std::array<std::string_view, 10> roles = {
      "variable", "constant", "iteration", "stream", "scalar",
      "input",    "target",   "owners",    "output", "local"};
  LoopRegister own = {member_named<LoopRegister::Role>(VECTOR_ELT(fields, 0), roles),
                      type_named(VECTOR_ELT(fields, 1))};
  SEXP value = VECTOR_ELT(fields, 2);
  if (own.role == LoopRegister::Role::constant) own.constant = bytes_of_number(value, own.type);
  if (own.role == LoopRegister::Role::local && value != R_NilValue) own.fixed = Rf_asInteger(value);
  own.is_logical = own.role == LoopRegister::Role::output && value != R_NilValue;
  return own;
}

int index_of(LoopLine::Kind kind, SEXP index) {
  if (kind == LoopLine::Kind::apply) {
    if (const std::optional<Op> op = find_op_named(text_of(index))) return static_cast<int>(*op);
  } else if (kind == LoopLine::Kind::step) {
    if (const std::optional<int> step = find_step(text_of(index))) return *step;
  } else {
    return Rf_asInteger(index);
  }
  lack(text_of(index));
}

// A list of its kind, index, type, target, operands and site. Registers count from one.
LoopLine read_line(SEXP fields) {
  static constexpr std::array<std::string_view, 15> kinds = {
      "move",        "apply", "step",    "load", "store", "reserve", "label", "jump",
      "jump_unless", "turn",  "require", "warn", "draw",  "charge",  "record"};
  const auto kind = member_named<LoopLine::Kind>(VECTOR_ELT(fields, 0), kinds);
  LoopLine line = {kind,
                   index_of(kind, VECTOR_ELT(fields, 1)),
                   type_named(VECTOR_ELT(fields, 2)),
                   Rf_asInteger(VECTOR_ELT(fields, 3)) - 1,
                   {},
                   Rf_asInteger(VECTOR_ELT(fields, 5))};
  SEXP operands = VECTOR_ELT(fields, 4);
  if (operands != R_NilValue && TYPEOF(operands) != INTSXP) lack("such register");
  for (R_xlen_t k = 0; k < Rf_xlength(operands); ++k)
    line.operands.push_back(INTEGER_ELT(operands, k) - 1);
  return line;
}

}  // namespace

Type type_named(SEXP name) {
#define GPUVEC_ROW(T) #T,
  static constexpr std::array<std::string_view, type_count> names = {GPUVEC_TYPES(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return member_named<Type>(name, names);
}

SEXP make_body_object(SEXP description) {
  static constexpr std::array<std::string_view, 3> sources = {"own", "words", "tape"};
  auto body = std::make_unique<LoopBody>();
  SEXP registers = VECTOR_ELT(description, 0);
  SEXP lines = VECTOR_ELT(description, 1);
  for (R_xlen_t k = 0; k < Rf_xlength(registers); ++k)
    body->registers.push_back(read_register(VECTOR_ELT(registers, k)));
  for (R_xlen_t k = 0; k < Rf_xlength(lines); ++k)
    body->lines.push_back(read_line(VECTOR_ELT(lines, k)));
  body->source = member_named<DrawSource>(VECTOR_ELT(description, 2), sources);
  body->finish();
  return Rcpp::XPtr<LoopBody>(body.release());
}

const LoopBody& body_of(SEXP object) { return *Rcpp::XPtr<LoopBody>(object).checked_get(); }

std::vector<LoopArgument> loop_arguments(
    const LoopBody& body, SEXP values,
    const std::function<NodePtr(SEXP, const LoopRegister&)>& array_for) {
  using Role = LoopRegister::Role;
  if (Rf_xlength(values) != static_cast<R_xlen_t>(body.slots.size())) lack("such arguments");
  std::vector<LoopArgument> arguments(body.slots.size());
  for (std::size_t slot = 0; slot < arguments.size(); ++slot) {
    const LoopRegister& own = body.registers[body.slots[slot]];
    SEXP value = VECTOR_ELT(values, static_cast<R_xlen_t>(slot));
    if (own.role == Role::scalar) {
      arguments[slot].scalar = bytes_of_number(value, own.type);
    } else if (own.role == Role::input || own.role == Role::target) {
      arguments[slot].values = array_for(value, own);
      if (arguments[slot].values->type() != own.type) lack("such array");
    } else {
      arguments[slot].capacity = std::max({Rf_asInteger(value), own.fixed, 0});
    }
  }
  return arguments;
}

}  // namespace gpuvec
