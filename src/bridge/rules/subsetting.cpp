#include "bridge/rules/subsetting.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "core/algorithms/masks.h"
#include "core/graph/assignment.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

// Before R 4.6, assignment makes both parts of a complex number NA, unlike coercion.
NodePtr replacement_of(Call& call, SEXP value, Type type) {
  const NodePtr own = node_of(call, value, "value");
  NodePtr promoted = promote(own, type);
  if (!is_complex_type(type) || is_complex_type(own->type()) ||
      running_r_version() >= R_Version(4, 6, 0))
    return promoted;
  const NodePtr is_marked = compute(Op::logical_and, compute(Op::is_na, own),
                                    compute(Op::logical_not, compute(Op::is_nan, own)));
  return compute(Op::select, is_marked, missing_values(type, own->length()), promoted);
}

void check_replacement(Call& call, const Selection& selection, i64 given, R_xlen_t axes) {
  constexpr const char* uneven =
      "number of items to replace is not a multiple of replacement length";
  const i64 count = selection.positions->length();
  if (count > 0 && given == 0) throw Error(Fault::bad_argument, "replacement has length zero");
  const bool fits = count == 0 || count % given == 0;
  const bool has_missing = selection.has_missing && given > 1;
  // Of these two faults, R finds the NA first in a matrix, and second in other arrays.
  if (!fits && axes > (has_missing ? 2 : 1)) throw Error(Fault::bad_argument, uneven);
  if (has_missing)
    throw Error(Fault::bad_argument, "NAs are not allowed in subscripted assignments");
  if (selection.end > R_XLEN_T_MAX) {
    throw Error(Fault::bad_argument, "The subscript lies beyond the longest vector, of 2^52.");
  }
  if (!fits) call.warn(uneven);
}

// x[x < 0] <- 0 needs no count and no positions, so it stays lazy.
bool fills_by_mask(SEXP x, SEXP subscripts, SEXP value) {
  SEXP mask = VECTOR_ELT(subscripts, 0);
  return Rf_xlength(subscripts) == 1 && TYPEOF(mask) == LGLSXP && Rf_xlength(value) == 1 &&
         Rf_xlength(mask) > 0 && Rf_xlength(mask) <= Rf_xlength(x);
}

NodePtr fill_by_mask(Call& call, SEXP x, SEXP subscript, SEXP value, Type type) {
  const i64 length = Rf_xlength(x);
  const NodePtr mask = recycle(node_of(call, subscript, "i"), length);
  const NodePtr is_true =
      compute(Op::logical_and, mask, compute(Op::logical_not, compute(Op::is_na, mask)));
  const NodePtr values = recycle(replacement_of(call, value, type), length);
  return compute(Op::select, is_true, values, promote(node_of(call, x, "x"), type));
}

// Sets `count` to the elements that it replaces.
NodePtr replace(Call& call, SEXP x, SEXP subscripts, SEXP value, Type type, i64& count) {
  const bool is_block = Rf_xlength(subscripts) > 1;
  std::vector<i64> counts;
  const Selection selection = is_block ? select_block(call, x, subscripts, counts)
                                       : select_elements(call, x, VECTOR_ELT(subscripts, 0));
  check_replacement(call, selection, Rf_xlength(value), Rf_xlength(subscripts));
  const NodePtr& positions = selection.positions;
  count = positions->length();
  NodePtr values = recycle(replacement_of(call, value, type), positions->length());
  NodePtr base = promote(node_of(call, x, "x"), type);
  if (selection.end > base->length()) base = resize(base, selection.end);
  if (positions->kind() == Node::Kind::position && positions->length() == base->length()) {
    return values;
  }
  if (selection.mask && !selection.has_missing && count > 0) {
    if (NodePtr chosen = choose_by_mask(base, selection.mask, *positions, values)) return chosen;
  }
  return assign(call.engine(), base, {positions, values, selection.distinct, selection.box});
}

}  // namespace

SEXP pick(Call& call, SEXP x, const Selection& selection, const Shape& shape) {
  const NodePtr source = node_of(call, x, "x");
  NodePtr picked = selection.has_missing || selection.end > source->length()
                       ? gather_or_missing(source, selection.positions)
                       : Node::gather(source, selection.positions);
  keep_apart_if_small(call.engine(), picked, *source);
  SEXP result = make_array(call, std::move(picked), TYPEOF(x), shape);
  call.work = Rf_xlength(result);
  return result;
}

SEXP pick_block(Call& call, SEXP x, SEXP subscripts, SEXP labels, bool drop) {
  std::vector<i64> counts;
  const Shield result(pick(call, x, select_block(call, x, subscripts, counts)));
  set_block_shape(result, counts, shape_of(x).dim, labels, drop);
  return result;
}

SEXP with_assigned(Call& call, SEXP x, SEXP subscripts, SEXP value) {
  const Type type = common_type(x, value);
  i64 count = Rf_xlength(x);
  NodePtr node = fills_by_mask(x, subscripts, value)
                     ? fill_by_mask(call, x, VECTOR_ELT(subscripts, 0), value, type)
                     : replace(call, x, subscripts, value, type, count);
  // R numbers its types in the order in which they absorb each other.
  const Shield result(make_result(call, std::move(node), std::max(TYPEOF(x), TYPEOF(value))));
  copy_other_attributes(result, x);
  if (Rf_xlength(result) == Rf_xlength(x)) copy_attributes(result, x);
  mark_as_gpu_array(result);
  call.work = count;
  return result;
}

}  // namespace gpuvec
