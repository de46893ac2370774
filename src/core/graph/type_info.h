// What the host knows of the machine types and of the operations' table.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "ops/table.h"

namespace gpuvec {

std::size_t size_of(Type type);
const char* name_of(Type type);

inline std::size_t bytes_of(Type type, i64 count) {
  return size_of(type) * static_cast<std::size_t>(count);
}
inline bool is_single(Type type) { return type == Type::f32 || type == Type::c64; }
inline bool is_complex_type(Type type) { return type == Type::c64 || type == Type::c128; }

// The type in which R holds these values.
inline Type widened(Type type) {
  if (!is_single(type)) return type;
  return type == Type::f32 ? Type::f64 : Type::c128;
}

// The single-precision type for these values; whole numbers have none, and keep theirs.
inline Type narrowed(Type type) {
  if (type == Type::f64) return Type::f32;
  return type == Type::c128 ? Type::c64 : type;
}

struct OpInfo {
  const char* name;
  std::string_view r_name;
  u32 types;
  int cost;
  std::string_view warning;

  bool gives_logical() const { return (types & sets::test) != 0; }
  bool takes_logicals() const { return (types & sets::logic) == sets::logic; }
};

struct Signature {
  Type result;
  int arity;
  std::array<Type, max_operands> operands;
};

const OpInfo& info_of(Op op);

// The signature of `op` for this type, or nothing if the table has no such instance.
std::optional<Signature> signature_of(Op op, Type type);

// The operation that R calls `r_name`, for `arity` operands of this type.
std::optional<Op> find_op(std::string_view r_name, int arity, Type type);

}  // namespace gpuvec
