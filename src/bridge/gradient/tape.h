// Traced values, and the tape of the steps that made them. R/gradient-tape.R explains both.
//
// Rules are R code, and their errors leave by R's own jump, so nothing in this folder may own a
// resource while it evaluates any.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// The tape that is being recorded, or NULL if there is none.
SEXP running_tape();

bool is_traced(SEXP x);

// The value that a traced `x` stands for, or else `x` itself.
SEXP value_of(SEXP x);

// The number of the step that made the traced `x`, from one. That must be on the running tape.
int step_of(SEXP x);

SEXP new_traced(SEXP value, int step);

// The elements of a step. Its `backward` turns its adjoint into parts of its inputs' adjoints, and
// is one of:
//   a function   backward(g, open), which gives a list of them
//   a list       the slopes of an element-wise function: see partials.h
//   numbers      the places, from one, of the elements that were picked from the one input
//   NULL         for the one input's own elements, recycled
//   TRUE         for their sum
enum StepPart { inputs_part, backward_part, size_part, all_step_parts };

SEXP step_numbered(int step);

inline R_xlen_t size_of_step(int step) {
  return static_cast<R_xlen_t>(REAL(VECTOR_ELT(step_numbered(step), size_part))[0]);
}

// `value`, traced if one in the list `inputs` is, or if `is_leaf`.
SEXP record_step(SEXP value, SEXP inputs, SEXP backward, bool is_leaf = false);

// From this length values live on the device. Infinite if no tape is running.
double long_length();

// Whether `x` is on the device, and so short that R would be faster than a launch.
bool belongs_on_host(SEXP x);

// `x`, moved to the side on which it belongs.
SEXP by_length(SEXP x);

// The same elements with no attributes, traced if `x` is.
SEXP flat(SEXP x);

// Calls a function of the package on values that are not code, and that the caller protects.
SEXP call_rule(const char* function, std::initializer_list<SEXP> arguments);

// A list of those.
SEXP list_of(std::initializer_list<SEXP> values);

[[noreturn]] void refuse_derivative(const char* reason);

}  // namespace gpuvec
