// The arguments of a call that a shortcut may take, and the tests that shortcuts make of them.
#pragma once

#include <array>
#include <initializer_list>
#include <optional>

#include "bridge/object/operand.h"

namespace gpuvec {

// A call's arguments, in the order of the formals. Null stands for one that was left out.
struct Given {
  static constexpr int most = 6;

  const char* name;
  SEXP caller;  // in which the name of a function is looked up
  std::array<SEXP, most> values = {};
  int count = 0;
  SEXP draws = R_NilValue;                        // the door's
  mutable std::optional<i64> key = std::nullopt;  // from R's generator, for all tries of a draw

  SEXP operator[](int index) const { return values[index]; }
  // Whether the first `required` are there, and none after the first `allowed`.
  bool has(int required, int allowed) const;
};

// Real numbers, at least one, with no labels and no class of their own. Those of a handle are on
// the device.
bool is_bare(SEXP x);

inline bool is_bare_double(SEXP x) { return is_bare(x) && type_of_operand(x) == Type::f64; }
inline bool is_vector(SEXP x) { return Rf_getAttrib(x, R_DimSymbol) == R_NilValue; }

// Whether the call belongs on the device for the sake of `x` itself.
bool leads(SEXP x);

// The plain number or flag that `x` is, or else NaN.
f64 number_in(SEXP x);

// The same, but 0 for a flag.
inline f64 count_in(SEXP x) { return TYPEOF(x) != LGLSXP ? number_in(x) : 0; }

// 0 or 1, or -1 for what is no plain flag.
int flag_in(SEXP x, bool by_default);

// The first of `names` whose function in base R is `f`, or is what `f` names or wraps; or null.
const char* which_function(SEXP f, SEXP caller, std::initializer_list<const char*> names);

}  // namespace gpuvec
