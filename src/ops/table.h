// The table of element-wise operations. The interpreters, the code generator and the graph all
// read it, and take each operation's operand and result types from its C++ signature.
#pragma once

#include "ops/arithmetic.h"
#include "ops/convert.h"
#include "ops/positions.h"
#include "ops/power.h"
#include "ops/random.h"

namespace gpuvec {

// Sets of types, one bit for each.
namespace sets {
template <class T>
constexpr u32 just = 1U << static_cast<u32>(type_of<T>);
constexpr u32 integers = just<i32>;
constexpr u32 positions = just<i64>;
constexpr u32 reals = just<f32> | just<f64>;
constexpr u32 complexes = just<c64> | just<c128>;
constexpr u32 doubles = just<f64> | just<c128>;
constexpr u32 floats = reals | complexes;
constexpr u32 ordered = integers | reals;
constexpr u32 values = integers | floats;
}  // namespace sets

// X(function template in ops::, name in R, the types its parameter T takes, cost in additions,
//   R's warning if it can raise one)
// clang-format off
#define GPUVEC_OPERATIONS(X)                                                                       \
  X(add,              "+",           floats,              1, "")                                   \
  X(subtract,         "-",           floats,              1, "")                                   \
  X(multiply,         "*",           floats,              1, "")                                   \
  X(divide,           "/",           floats,              8, "")                                   \
  X(negate,           "-",           values,              1, "")                                   \
  X(add_integer,      "+",           integers,            2, "NAs produced by integer overflow")   \
  X(subtract_integer, "-",           integers,            2, "NAs produced by integer overflow")   \
  X(multiply_integer, "*",           integers,            2, "NAs produced by integer overflow")   \
  X(power,            "^",           floats,             64, "")                                   \
  X(square,           "",            reals,               1, "")                                   \
  X(scale,            "",            doubles,             1, "")                                   \
  X(equal,            "==",          values | positions,  1, "")                                   \
  X(not_equal,        "!=",          values,              1, "")                                   \
  X(less,             "<",           ordered,             1, "")                                   \
  X(less_equal,       "<=",          ordered,             1, "")                                   \
  X(greater,          ">",           ordered,             1, "")                                   \
  X(greater_equal,    ">=",          ordered,             1, "")                                   \
  X(is_na,            "is.na",       values,              1, "")                                   \
  X(is_nan,           "is.nan",      values,              1, "")                                   \
  X(is_finite,        "is.finite",   values,              1, "")                                   \
  X(is_infinite,      "is.infinite", values,              1, "")                                   \
  X(spread_missing,   "",            complexes,           1, "")                                   \
  X(to_f64,           "",            ordered | positions, 1, "")                                   \
  X(to_f32,           "",            ordered,             1, "")                                   \
  X(to_c128,          "",            just<c64>,           1, "")                                   \
  X(to_c64,           "",            just<c128>,          1, "")                                   \
  X(to_logical,       "",            values,              1, "")                                   \
  X(to_integer,       "",            reals,               1,                                       \
    "NAs introduced by coercion to integer range")                                                 \
  X(drop_imaginary,   "",            complexes,           1,                                       \
    "imaginary parts discarded in coercion")                                                       \
  X(make_complex,     "",            reals,               0, "")                                   \
  X(to_position,      "",            integers | just<f64>, 1, "")                                  \
  X(wrap,             "",            positions,           8, "")                                   \
  X(select,           "",            values,              1, "")                                   \
  X(uniform,          "",            reals,              16, "")                                   \
  X(stretch,          "",            reals,               4, "NAs produced")
// clang-format on

enum class Op : u8 {
#define GPUVEC_ROW(name, ...) name,
  GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

constexpr int max_operands = 4;

template <int... Index>
struct Indices {};
template <int Count, int... Index>
struct MakeIndices : MakeIndices<Count - 1, Count - 1, Index...> {};
template <int... Index>
struct MakeIndices<0, Index...> {
  using type = Indices<Index...>;
};

// One operation at one type, in the form that interpreters call.
template <class Row, class T, bool CanWarn, class Result, class... Operands>
struct Instance {
  static_assert(sizeof...(Operands) <= max_operands, "an instruction has no room for so many");
  using result = Result;
  static constexpr int arity = sizeof...(Operands);

  // fetch(Tag<Operand>, k) supplies operand k.
  template <class Fetch>
  static GPUVEC_FN Result call(bool& warned, Fetch&& fetch) {
    return call(warned, fetch, typename MakeIndices<arity>::type{});
  }

 private:
  template <class Fetch, int... Index>
  static GPUVEC_FN Result call([[maybe_unused]] bool& warned, Fetch& fetch, Indices<Index...>) {
    if constexpr (CanWarn) {
      return Row::template call<T>(warned, fetch(Tag<Operands>{}, Index)...);
    } else {
      return Row::template call<T>(fetch(Tag<Operands>{}, Index)...);
    }
  }
};

template <class Row, class T, class Signature>
struct InstanceOf;
template <class Row, class T, class Result, class... Operands>
struct InstanceOf<Row, T, Result(Operands...)> : Instance<Row, T, false, Result, Operands...> {};
template <class Row, class T, class Result, class... Operands>
struct InstanceOf<Row, T, Result(bool&, Operands...)>
    : Instance<Row, T, true, Result, Operands...> {};

namespace rows {
using namespace sets;
#define GPUVEC_ROW(name, r_name, type_set, ...)           \
  struct name {                                           \
    static constexpr u32 types = (type_set);              \
    template <class T>                                    \
    using Signature = decltype(ops::name<T>);             \
    template <class T, class... Arguments>                \
    static GPUVEC_FN auto call(Arguments&&... operands) { \
      return ops::name<T>(operands...);                   \
    }                                                     \
  };
GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
}  // namespace rows

template <class Row, class Visitor>
GPUVEC_FN void with_instance_of(Type type, Visitor& visit) {
  with_type(type, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if constexpr ((Row::types & sets::just<T>) != 0) {
      visit(InstanceOf<Row, T, typename Row::template Signature<T>>{});
    }
  });
}

// Calls visit(Instance) for this operation at this type, if the table has one.
template <class Visitor>
GPUVEC_FN void with_instance(Op op, Type type, Visitor&& visit) {
  switch (op) {
#define GPUVEC_ROW(name, ...) \
  case Op::name:              \
    return with_instance_of<rows::name>(type, visit);
    GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}

}  // namespace gpuvec
