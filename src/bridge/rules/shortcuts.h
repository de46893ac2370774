// The usual case of each common call, in C++ alone. At a million elements a kernel takes 10
// microseconds, and a version's R code takes 30 or more.
//
// A shortcut only saves time. Its function's version must give the same result, and takes all that
// the shortcut declines: labels, options, other classes, and every bad argument.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bridge/rules/given.h"
#include "bridge/runtime/call.h"

namespace gpuvec {

// Gives R's NULL to decline.
using Shortcut = SEXP (*)(Call& call, const Given& given);

// Each with the names of its functions.
using Shortcuts = std::vector<std::pair<Shortcut, std::vector<std::string_view>>>;

// The shortcut for the function with this name, or null if it has none.
Shortcut shortcut_for(std::string_view name);

// In shortcuts_arrays.cpp: subscripts, shapes, and the makers of arrays.

Shortcuts shortcuts_for_arrays();

// seq_along(), which only nests reach.
SEXP count_along(Call& call, const Given& given);

// `i + 1` and the like for a compact sequence, as another. R would write out each element, and a
// subscript would then read them all. Null for any other call on plain values.
SEXP shifted_sequence(const Given& given);

// In shortcuts_maths.cpp: element-wise functions, summaries and products.

Shortcuts shortcuts_for_maths();

// Any operator, and any Math function of one argument.
SEXP operate(Call& call, const Given& given);
SEXP transform(Call& call, const Given& given);

// Whether the shortcut of `name` takes a function, and knows the one that `f` is or names.
bool takes_as_function(std::string_view name, SEXP f, SEXP caller);

// In shortcuts_distributions.cpp: densities, distribution functions and quantile functions.

Shortcuts shortcuts_for_distributions();

const std::vector<std::string>& distribution_names();

// Tests turn this off, to compare each shortcut with its version.
inline bool are_shortcuts_used = true;

}  // namespace gpuvec
