#include "shape.h"

#include <algorithm>
#include <string>

#include "core/error.h"

namespace gpuvec {
namespace {

bool is_array(const Shape& shape) { return shape.dim != R_NilValue; }

std::string format_dim(SEXP dim) {
  std::string text;
  for (R_xlen_t k = 0; k < Rf_xlength(dim); ++k) {
    text += (k == 0 ? "" : " x ") + std::to_string(INTEGER_ELT(dim, k));
  }
  return text;
}

// In arithmetic with a vector of another length, an array of one element is a scalar.
void demote_unit_array(Call& call, Shape& array, const Shape& other, const char* warning) {
  if (!is_array(array) || is_array(other) || array.length != 1 || other.length == 1) return;
  if (other.length > 0) call.warn(warning);
  array.dim = array.dimnames = R_NilValue;
}

void take_dim(Shape& result, const Shape& x, const Shape& y) {
  if (is_array(x) && is_array(y) && format_dim(x.dim) != format_dim(y.dim)) {
    throw Error(Fault::non_conformable,
                "non-conformable arrays: " + format_dim(x.dim) + " and " + format_dim(y.dim) + ".");
  }
  const Shape& array = is_array(x) ? x : y;
  if (array.length != result.length) {
    if (result.length == 0) return;
    throw Error(Fault::non_conformable, "dims [product " + std::to_string(array.length) +
                                            "] do not match the length of object [" +
                                            std::to_string(result.length) + "]");
  }
  result.dim = array.dim;
  result.dimnames = x.dimnames != R_NilValue ? x.dimnames : y.dimnames;
}

SEXP choose_names(const Shape& x, const Shape& y, i64 length, OperatorKind kind) {
  // For an empty result, R's arithmetic takes even the absence of names from the left.
  const bool left_counts = x.names != R_NilValue || kind == OperatorKind::arithmetic;
  if (left_counts && Rf_xlength(x.names) == length) return x.names;
  return Rf_xlength(y.names) == length ? y.names : R_NilValue;
}

}  // namespace

Shape shape_of(SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  // R shows a one-dimensional array's dimnames as its names.
  SEXP names = Rf_xlength(dim) == 1 ? R_NilValue : Rf_getAttrib(x, R_NamesSymbol);
  return {Rf_xlength(x), dim, Rf_getAttrib(x, R_DimNamesSymbol), names};
}

Shape combine_shapes(Call& call, SEXP x, SEXP y, OperatorKind kind) {
  Shape left = shape_of(x);
  Shape right = shape_of(y);
  const bool may_have_names = !is_array(left) && !is_array(right);
  if (kind == OperatorKind::arithmetic) {
    demote_unit_array(call, left, right,
                      "Recycling array of length 1 in array-vector arithmetic is deprecated.\n"
                      "  Use c() or as.vector() instead.");
    demote_unit_array(call, right, left,
                      "Recycling array of length 1 in vector-array arithmetic is deprecated.\n"
                      "  Use c() or as.vector() instead.");
  }
  const auto [shorter, longer] = std::minmax(left.length, right.length);
  Shape result = {shorter == 0 ? 0 : longer, R_NilValue, R_NilValue, R_NilValue};
  if (is_array(left) || is_array(right)) {
    take_dim(result, left, right);
  } else if (may_have_names) {
    result.names = choose_names(left, right, result.length, kind);
  }
  if (shorter > 0 && longer % shorter != 0) {
    call.warn("longer object length is not a multiple of shorter object length");
  }
  return result;
}

void set_shape(SEXP result, const Shape& shape) {
  if (shape.dim == R_NilValue && shape.names == R_NilValue) return;
  safely([&] {
    if (shape.names != R_NilValue) Rf_setAttrib(result, R_NamesSymbol, shape.names);
    if (shape.dim != R_NilValue) Rf_setAttrib(result, R_DimSymbol, shape.dim);
    if (shape.dimnames != R_NilValue) Rf_setAttrib(result, R_DimNamesSymbol, shape.dimnames);
    return R_NilValue;
  });
}

void inherit_other_attributes(SEXP result, SEXP operand) {
  if (Rf_xlength(operand) != Rf_xlength(result)) return;
  safely([&] {
    Rf_copyMostAttrib(operand, result);
    return R_NilValue;
  });
}

void copy_attributes(SEXP result, SEXP source) {
  safely([&] {
    SHALLOW_DUPLICATE_ATTRIB(result, source);
    return R_NilValue;
  });
}

}  // namespace gpuvec
