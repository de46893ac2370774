// What a wrapper decides under gpu_run() before any R code runs: whether the call is worth the
// device. R/mask-place-costs.R gives each function its rule. Errors leave by R's own jump.
#pragma once

#include <string_view>

#include "bridge/mask/inspection.h"
#include "bridge/rules/shortcuts.h"

namespace gpuvec {

// The elements of a plan's rule, which placing_rule() makes.
enum Rule {
  kind_field,
  cost_field,
  classed_field,
  frames_field,
  version_field,
  dispatches_field,
  warns_alike_field,
  methods_field
};
inline SEXP rule_of(SEXP plan, Rule field) {
  return VECTOR_ELT(VECTOR_ELT(plan, placing_field), field);
}
inline std::string_view kind_of_rule(SEXP plan) {
  return CHAR(STRING_ELT(rule_of(plan, kind_field), 0));
}

// The number of elements that the call works on, or zero to leave it to R.
i64 length_to_place(SEXP plan, SEXP frame, Inspection& inspection);

// Whether numericDeriv() is running, whose expression is left to R.
bool is_finite_difference(SEXP package);

// The result of an operator, a function of one argument or a shortcut, which need no R code. R's
// NULL asks for the version, and null leaves the call to R.
SEXP place_at_once(SEXP plan, SEXP frame, Inspection& inspection, i64 length);

// The same for a call within a nest, once the back end has started. Null leaves it to its wrapper.
SEXP place_in_nest(Shortcut shortcut, const Given& given, SEXP r_call);

// Whether the assignment that R has begun could gain from the device.
bool may_place_assignment(SEXP package);

}  // namespace gpuvec
