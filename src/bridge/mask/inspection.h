// A wrapper's plan, and its look at the arguments of one call. Errors leave by R's own jump.
#pragma once

#include <string_view>

#include "bridge/mask/frame.h"

namespace gpuvec {

// The elements of the plan that wrapper_test() makes. A saved plan may lack the last two.
enum Plan {
  package_field,
  name_field,
  when_field,
  formals_field,
  roles_field,
  primitive_field,
  draws_field,
  placing_field
};
inline SEXP field_of_plan(SEXP plan, Plan field) {
  return field < Rf_xlength(plan) ? VECTOR_ELT(plan, field) : R_NilValue;
}

inline const char* name_in(SEXP plan) { return CHAR(STRING_ELT(VECTOR_ELT(plan, name_field), 0)); }

// What each formal is to the version. One with a size role bears on the length of what it makes.
enum Role { data_role = 1, required_role = 2, unknown_role = 4, size_role = 8 };

// Whether a method other than gpuvec's comes first for `x`.
bool is_foreign(SEXP x);

// Evaluates the arguments that hold a call's data, and sees whether the version applies.
class Inspection {
 public:
  Inspection(SEXP plan, SEXP frame);

  // Those that a method would otherwise have been left to evaluate.
  void evaluate_dots();

  Dots dots;
  SEXP first = nullptr, second = nullptr;
  bool is_method, applies, has_resident;
  bool is_incomplete = false;  // R words the error for a missing argument.
  int evaluated_dots = 0;
  // At least the length of what a maker of arrays would make.
  f64 size_bound = 1;

  // For gpu_run(): the argument with the most numbers, and whether a long one is on the device.
  SEXP longest = nullptr;
  i64 longest_size = 0;
  bool is_on_device = false;
  bool has_s4 = false;

  // Whether an argument is a data frame, a factor or the like that is worth the device.
  bool has_object = false;

 private:
  void inspect(SEXP value, int role);
  void look_for_object(SEXP value);
  void inspect_dots(bool is_primitive, int role);
  void measure(SEXP value, int columns);

  std::string_view when_;
  SEXP frame_;
  bool is_placing_;
  bool is_sized_ = false;
};

}  // namespace gpuvec
