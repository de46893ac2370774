#include "bridge/mask/inspection.h"

#include <algorithm>
#include <cmath>

#include "bridge/mask/wrapper.h"
#include "bridge/object/altrep.h"
#include "bridge/object/holdings.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

// A QR decomposition is data too, as in qr.coef().
SEXP data_in(SEXP x) {
  const bool is_qr = TYPEOF(x) == VECSXP && Rf_xlength(x) > 0 && Rf_inherits(x, "qr") == TRUE;
  return is_qr ? VECTOR_ELT(x, 0) : x;
}

// A count, an extent and a step all multiply the length, by themselves or by their reciprocals.
f64 size_factor(SEXP x, bool is_first) {
  const R_xlen_t length = Rf_xlength(x);
  const bool is_number = TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP;
  f64 factor = static_cast<f64>(std::max<R_xlen_t>(length, 1));
  if (!is_number || (is_first && length > 1)) return factor;
  if (length > 16 || find_handle(x) != nullptr) return HUGE_VAL;
  for (R_xlen_t k = 0; k < length; ++k) {
    const int whole = TYPEOF(x) == INTSXP ? INTEGER_ELT(x, k) : 0;
    const f64 size = std::fabs(TYPEOF(x) == REALSXP ? REAL_ELT(x, k) : ops::to_f64(whole));
    if (size > 0) factor *= 1 + std::max(size, 1 / size);
  }
  return factor;
}

}  // namespace

bool is_foreign(SEXP x) {
  if (Rf_isObject(x) == FALSE) return false;
  const std::string_view first = CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0));
  return first != "gpu_array" && first != "gpu_sparse";
}

Inspection::Inspection(SEXP plan, SEXP frame)
    : dots(frame),
      when_(CHAR(STRING_ELT(VECTOR_ELT(plan, when_field), 0))),
      frame_(frame),
      is_placing_(field_of_plan(plan, placing_field) != R_NilValue) {
  is_method = has_resident = when_ == "dispatched";
  applies = is_method || when_ == "always";
  if (is_method) first = dots.at(0);
  const int* role = INTEGER(VECTOR_ELT(plan, roles_field));
  for (SEXP formal = VECTOR_ELT(plan, formals_field); formal != R_NilValue;
       formal = CDR(formal), ++role) {
    is_sized_ |= (*role & size_role) != 0;
    if (TAG(formal) == R_DotsSymbol) {
      if ((*role & data_role) == 0) continue;
      inspect_dots(VECTOR_ELT(plan, primitive_field) != R_NilValue, *role);
    } else if (is_missing(TAG(formal), frame)) {
      is_incomplete |= (*role & required_role) != 0;
    } else if ((*role & data_role) != 0) {
      inspect(Rf_eval(TAG(formal), frame), *role);
    }
  }
  if (when_ == "objects") applies = false;
  // A short draw in a loop must not run the version's R code.
  if (is_sized_ && !has_resident && size_bound < min_length()) applies = false;
}

void Inspection::inspect(SEXP value, int role) {
  if ((role & size_role) != 0) size_bound *= size_factor(value, first == nullptr);
  if (first != nullptr && second == nullptr) second = value;
  if (first == nullptr) first = value;
  // R's primitives take a handle with no class for a plain vector, and so does gpu_run().
  SEXP data = data_in(value);
  has_resident |=
      is_resident(data) && ((when_ != "later" && !is_placing_) || Rf_isObject(data) == TRUE);
  applies |= has_resident || (when_ == "within" && holds(value, true, !is_placing_));
  if (is_placing_) measure(data, 0);
  has_s4 |= Rf_isS4(value) != FALSE;
  look_for_object(value);
}

void Inspection::look_for_object(SEXP value) {
  if (has_object || !is_foreign(value)) return;
  has_object =
      is_object_for_device(value, is_placing_ ? static_cast<f64>(least_placed()) : HUGE_VAL);
}

// A method of another class may take the remaining arguments as code, as data.table's `[` does.
void Inspection::inspect_dots(bool is_primitive, int role) {
  const int count = count_dots(frame_);
  if (first == nullptr && count > 0) {
    SEXP head = dots.at(0);
    evaluated_dots = 1;
    const bool has_method = when_ == "later" && head != nullptr && Rf_isObject(head) == TRUE;
    if (has_method || (is_primitive && head != nullptr && is_foreign(head))) {
      first = head;
      look_for_object(head);
      applies = false;
      return;
    }
  } else if (first != nullptr && is_foreign(first)) {
    return;
  }
  dots.each(count, [&](int /*index*/, SEXP value) { inspect(value, role); });
  evaluated_dots = count;
}

void Inspection::evaluate_dots() {
  const int count = count_dots(frame_);
  dots.each(count, [](int /*index*/, SEXP /*value*/) {});
  evaluated_dots = count;
}

// A data frame counts as all its cells, and another list as its longest element near the start.
// `columns` is zero outside a list.
void Inspection::measure(SEXP value, int columns) {
  const bool is_frame = Rf_inherits(value, "data.frame") == TRUE;
  if (TYPEOF(value) == VECSXP && columns == 0 && (is_frame || Rf_isObject(value) == FALSE)) {
    for (R_xlen_t k = 0; k < std::min<R_xlen_t>(Rf_xlength(value), 8); ++k) {
      measure(VECTOR_ELT(value, k), is_frame ? static_cast<int>(Rf_xlength(value)) : 1);
    }
  } else if (is_number_type(TYPEOF(value))) {
    SEXP object = find_handle(value);
    is_on_device |= object != nullptr && handle_of(object).node() != nullptr;
    const i64 size = Rf_xlength(value) * std::max(columns, 1);
    if (size <= longest_size) return;
    longest = value;
    longest_size = size;
  }
}

}  // namespace gpuvec
