#include "bridge/rules/shape.h"

#include <algorithm>
#include <string>

#include "core/runtime/error.h"

namespace gpuvec {
namespace {

bool is_array(const Shape& shape) { return shape.dim != R_NilValue; }

std::string format_dim(SEXP dim) {
  std::string text;
  for (const i64 extent : extents_in(dim)) {
    text += (text.empty() ? "" : " x ") + std::to_string(extent);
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
  if (is_array(x) && is_array(y) && extents_in(x.dim) != extents_in(y.dim)) {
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

// The elements of a list or a character vector that belong to these axes.
SEXP of_axes(SEXP each, const std::vector<int>& axes) {
  if (each == R_NilValue) return R_NilValue;
  SEXP picked = Rf_allocVector(TYPEOF(each), static_cast<R_xlen_t>(axes.size()));
  for (R_xlen_t k = 0; k < Rf_xlength(picked); ++k) {
    if (TYPEOF(each) == STRSXP) {
      SET_STRING_ELT(picked, k, STRING_ELT(each, axes[k]));
    } else {
      SET_VECTOR_ELT(picked, k, VECTOR_ELT(each, axes[k]));
    }
  }
  return picked;
}

// A single element keeps a name only if just one of its axes has any.
SEXP names_of_line(SEXP labels, const std::vector<int>& axes) {
  if (labels == R_NilValue) return R_NilValue;
  if (!axes.empty()) return VECTOR_ELT(labels, axes[0]);
  SEXP found = R_NilValue;
  for (R_xlen_t axis = 0; axis < Rf_xlength(labels); ++axis) {
    if (VECTOR_ELT(labels, axis) == R_NilValue) continue;
    if (found != R_NilValue) return R_NilValue;
    found = VECTOR_ELT(labels, axis);
  }
  return found;
}

}  // namespace

std::vector<i64> extents_in(SEXP dim) {
  std::vector<i64> extents;
  extents.reserve(Rf_xlength(dim));
  for (R_xlen_t k = 0; k < Rf_xlength(dim); ++k) extents.push_back(INTEGER_ELT(dim, k));
  return extents;
}

i64 checked_length(f64 length) {
  if (length <= longest_vector) return static_cast<i64>(length);
  throw Error(Fault::bad_argument, "The result would have more than 2^52 elements.");
}

Shape shape_of(SEXP x) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  // R shows a one-dimensional array's dimnames as its names.
  SEXP names = Rf_xlength(dim) == 1 ? R_NilValue : Rf_getAttrib(x, R_NamesSymbol);
  return {Rf_xlength(x), dim, Rf_getAttrib(x, R_DimNamesSymbol), names};
}

Shape shape_in(SEXP list) {
  return {0, VECTOR_ELT(list, 0), VECTOR_ELT(list, 1), VECTOR_ELT(list, 2)};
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
  Shape result = {recycled_length(shorter, longer), R_NilValue, R_NilValue, R_NilValue};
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

void set_block_shape(SEXP result, const std::vector<i64>& counts, SEXP dim, SEXP labels,
                     bool drop) {
  std::vector<int> kept;
  for (std::size_t axis = 0; axis < counts.size(); ++axis) {
    if (!drop || counts[axis] != 1) kept.push_back(static_cast<int>(axis));
  }
  safely([&] {
    if (kept.size() <= 1) {
      Rf_setAttrib(result, R_NamesSymbol, names_of_line(labels, kept));
      return R_NilValue;
    }
    SEXP extents = PROTECT(Rf_allocVector(INTSXP, static_cast<R_xlen_t>(kept.size())));
    std::transform(kept.begin(), kept.end(), INTEGER(extents),
                   [&](int axis) { return static_cast<int>(counts[axis]); });
    Rf_setAttrib(extents, R_NamesSymbol, of_axes(Rf_getAttrib(dim, R_NamesSymbol), kept));
    Rf_setAttrib(result, R_DimSymbol, extents);
    const auto is_labelled = [&](int axis) { return VECTOR_ELT(labels, axis) != R_NilValue; };
    if (labels != R_NilValue &&
        (kept.size() == counts.size() || std::any_of(kept.begin(), kept.end(), is_labelled))) {
      SEXP dimnames = PROTECT(of_axes(labels, kept));
      Rf_setAttrib(dimnames, R_NamesSymbol, of_axes(Rf_getAttrib(labels, R_NamesSymbol), kept));
      Rf_setAttrib(result, R_DimNamesSymbol, dimnames);
      UNPROTECT(1);
    }
    UNPROTECT(1);
    return R_NilValue;
  });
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

void copy_other_attributes(SEXP result, SEXP source) {
  safely([&] {
    Rf_copyMostAttrib(source, result);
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
