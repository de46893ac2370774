// The usual case of each common call, in C++ alone. At a million elements a kernel takes 10
// microseconds, and a version's R code takes 30 or more.
//
// A shortcut only saves time. Its function's version must give the same result, and takes all that
// the shortcut declines: labels, options, other classes, and every bad argument.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "bridge/runtime/call.h"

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

// Gives R's NULL to decline.
using Shortcut = SEXP (*)(Call& call, const Given& given);

// Null if the function has none.
Shortcut shortcut_for(std::string_view name);

// Whether the shortcut of `name` takes a function, and knows the one that `f` is or names.
bool takes_as_function(std::string_view name, SEXP f, SEXP caller);

bool are_shortcuts_used();
// For tests. Returns whether they were in use.
bool use_shortcuts(bool are_used);

}  // namespace gpuvec
