// The functions that a nest may call, and how their arguments are matched.
#pragma once

#include <array>

#include "bridge/rules/shortcuts.h"

namespace gpuvec {

struct Callee {
  // When an array among the arguments would bring the call to gpuvec.
  enum class Reach {
    never,      // it works on plain values, or only on an array's attributes
    by_method,  // R dispatches on the first argument
    by_either,  // or, for an operator, on the second
    by_mask,    // the name must stand for a wrapper
    always,     // the same, but with no array too: it may make one
  };

  const char* name;
  SEXP function;  // R's own
  Reach reach;
  Shortcut shortcut;
  bool is_elementwise;
};

// The callee with this name, or null if there is none.
const Callee* callee_named(SEXP symbol);

// Whether the name stands for the callee in `scope`, and for its wrapper if it needs that.
bool is_in_sight(const Callee& callee, SEXP symbol, SEXP scope);

// The same for `<-` or `=`.
bool is_assignment_in_sight(SEXP symbol, SEXP scope);

// For each argument of a call, its place in a Given.
struct Places {
  std::array<int, Given::most> of;
  int count;  // of the Given
};

// False unless each argument is matched by its position or by its whole name.
bool match_arguments(const Callee& callee, SEXP call, Places& places);

}  // namespace gpuvec
