#include "bridge/rules/subscript.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shape.h"
#include "bridge/rules/survey.h"
#include "bridge/runtime/placing.h"
#include "core/algorithms/masks.h"
#include "core/algorithms/search.h"
#include "core/graph/affine.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

// Up to this many negative subscripts become jumps in the kernel; more become a mask.
constexpr i64 max_skips = 8;

// R words the error itself, from a short subscript with the same fault.
[[noreturn]] void refuse(Call& call, const char* kind, const std::vector<f64>& example) {
  if (placing().attempt != nullptr) throw Error(Fault::bad_argument, "R refuses this subscript.");
  call.raise_warnings();
  const Shield values(safely([&] { return Rcpp::wrap(example); }));
  call_r("refuse_subscript", {Shield(make_string(kind)), values, Shield(call.r_call())});
  throw Error(Fault::internal_error, "R accepted a subscript that gpuvec refused.");
}

// Whole doubles, with NA for what R takes as NA.
NodePtr whole_numbers(const Call& call, NodePtr node, bool as_integers) {
  if (as_integers && node->type() != Type::i32) {
    node = Node::apply(Op::to_integer, node->type(), {node}, call.origin());
  }
  if (node->type() == Type::i32) return to_precision(node, Type::f64);
  node = to_precision(node, Type::f64);
  return compute(Op::select, compute(Op::is_finite, node), compute(Op::r_trunc, node),
                 missing_values(Type::f64, node->length()));
}

Selection select_by_mask(Call& call, SEXP subscript, i64 extent) {
  const i64 length = std::max<i64>(extent, Rf_xlength(subscript));
  if (Rf_xlength(subscript) == 1 && !is_gpu_value(subscript) && LOGICAL_ELT(subscript, 0) == TRUE) {
    return {progression(0, 1, length), length};
  }
  const NodePtr given = node_of(call, subscript, "i");
  // Only data that came from elsewhere can hold a TRUE that is not 1.
  const NodePtr mask = recycle(given->is_test() ? given : as_logical(given), length);
  const auto [positions, has_missing] = positions_of_mask(call.engine(), mask);
  return {positions, length, has_missing, true, mask};
}

// `holes` are ranges of positions, in rising order and apart.
Selection select_all_but(const std::vector<Range>& holes, i64 extent) {
  i64 count = extent;
  for (const Range hole : holes) count -= hole.size();
  NodePtr positions = progression(0, 1, count);
  for (const Range hole : holes) {
    if (hole.size() == 0 || hole.end == extent) continue;
    positions = compute(Op::skip, positions, alongside(positions, hole.begin),
                        alongside(positions, hole.size()));
  }
  return {positions, extent};
}

// The positions that the subscripts from -`nearest` to -`farthest` leave out.
Range hole_between(f64 nearest, f64 farthest, i64 extent) {
  const auto cut = [extent](f64 position) {
    return static_cast<i64>(std::clamp(position, 0.0, static_cast<f64>(extent)));
  };
  return {cut(nearest - 1), cut(farthest)};
}

std::vector<Range> holes_of(SEXP subscript, i64 extent) {
  std::vector<f64> dropped;
  for (R_xlen_t k = 0; k < Rf_xlength(subscript); ++k) {
    const f64 value =
        TYPEOF(subscript) == INTSXP ? INTEGER_ELT(subscript, k) : REAL_ELT(subscript, k);
    dropped.push_back(-std::trunc(value));
  }
  std::sort(dropped.begin(), dropped.end());
  dropped.erase(std::unique(dropped.begin(), dropped.end()), dropped.end());
  std::vector<Range> holes(dropped.size());
  std::transform(dropped.begin(), dropped.end(), holes.begin(),
                 [extent](f64 each) { return hole_between(each, each, extent); });
  return holes;
}

Selection select_unless_listed(Engine& engine, const NodePtr& negatives, i64 extent) {
  if (extent == 0) return {Node::empty(Type::i64)};
  const NodePtr kept = stored_copy(engine, Node::constant(i32{1}, extent));
  const NodePtr listed = within(compute(Op::to_position, compute(Op::negate, negatives)), extent);
  write_at(engine, kept->data(), listed, alongside(listed, i32{0}));
  return {marked_positions(engine, kept), extent};
}

// `values` gives the subscripts as whole_numbers(), and is called only if they are irregular.
template <class Values>
Selection select_positive(Engine& engine, const Survey& survey, i64 count, Values values) {
  const auto end = static_cast<i64>(std::clamp(survey.highest, 0.0, 2 * longest_vector));
  if (survey.step && survey.lowest >= 1 && survey.highest <= longest_vector) {
    const auto start = static_cast<i64>(survey.first) - 1;
    return {progression(start, static_cast<i64>(*survey.step), count), end, false, survey.distinct};
  }
  NodePtr subscripts = values();
  if (survey.lowest < 1) {
    const NodePtr is_zero = compute(Op::equal, subscripts, alongside(subscripts, 0.0));
    const NodePtr counts =
        compute(Op::logical_or, compute(Op::is_na, subscripts), compute(Op::logical_not, is_zero));
    subscripts = Node::gather(subscripts, marked_positions(engine, counts));
  }
  return {compute(Op::to_position, subscripts), end, survey.has_missing, survey.distinct};
}

Selection select_by_number(Call& call, SEXP subscript, i64 extent, bool on_axis) {
  Engine& engine = call.engine();
  const f64 limit = on_axis ? INT_MAX : longest_vector;
  const std::optional<Survey> on_host = survey_on_host(subscript, limit);
  const NodePtr given = on_host ? nullptr : node_of(call, subscript, "i");
  NodePtr node;
  const auto values = [&] {
    if (!node) node = whole_numbers(call, given ? given : node_of(call, subscript, "i"), on_axis);
    return node;
  };
  const std::optional<Survey> known = on_host ? on_host : survey_of_graph(*given, limit);
  const Survey survey = known ? *known : survey_on_device(engine, values());
  if (on_axis && survey.highest > static_cast<f64>(extent)) refuse(call, "axis", {2});
  if (survey.lowest >= 0) return select_positive(engine, survey, Rf_xlength(subscript), values);
  if (survey.has_missing) refuse(call, "axis", {-1, NA_REAL});
  if (survey.highest > 0) refuse(call, "axis", {-1, 1});
  if (survey.step && std::fabs(*survey.step) <= 1) {
    return select_all_but({hole_between(-survey.highest, -survey.lowest, extent)}, extent);
  }
  if (on_host && Rf_xlength(subscript) <= max_skips) {
    return select_all_but(holes_of(subscript, extent), extent);
  }
  return select_unless_listed(engine, values(), extent);
}

Selection select(Call& call, SEXP subscript, i64 extent, bool on_axis) {
  if (subscript == R_MissingArg) return {progression(0, 1, extent), extent};
  if (Rf_xlength(subscript) == 0) return {Node::empty(Type::i64)};
  if (TYPEOF(subscript) == INTSXP || TYPEOF(subscript) == REALSXP) {
    return select_by_number(call, subscript, extent, on_axis);
  }
  if (TYPEOF(subscript) != LGLSXP) call.reject("i", subscript, "a numeric or logical subscript");
  if (on_axis && Rf_xlength(subscript) > extent) refuse(call, "mask", {});
  return select_by_mask(call, subscript, extent);
}

Selection select_by_rows(Call& call, SEXP subscript, const std::vector<i64>& extents) {
  const i64 rows = Rf_nrows(subscript);
  if (rows == 0) return {Node::empty(Type::i64)};
  const NodePtr columns = whole_numbers(call, node_of(call, subscript, "i"), true);
  NodePtr index = Node::constant(1.0, rows);
  f64 step = 1;
  i64 start = 0;
  for (const i64 extent : extents) {
    index = compute(Op::fold_subscript, index, slice(columns, start, rows),
                    alongside(index, static_cast<f64>(extent)), alongside(index, step));
    keep_bounded(call.engine(), index);
    step *= static_cast<f64>(extent);
    start += rows;
  }
  const Survey survey = survey_on_device(call.engine(), index);
  if (survey.lowest < 0)
    refuse(call, "rows", {survey.lowest == ops::negative_subscript ? -1.0 : 2.0, 1});
  return select_positive(call.engine(), survey, rows, [&] { return index; });
}

}  // namespace

Selection select_in_vector(Call& call, SEXP subscript, i64 length) {
  return select(call, subscript, length, false);
}

Selection select_elements(Call& call, SEXP x, SEXP subscript) {
  const std::vector<i64> extents = extents_in(shape_of(x).dim);
  const bool is_numeric = TYPEOF(subscript) == INTSXP || TYPEOF(subscript) == REALSXP;
  if (is_numeric && !extents.empty() && Rf_isMatrix(subscript) == TRUE &&
      Rf_ncols(subscript) == static_cast<int>(extents.size())) {
    return select_by_rows(call, subscript, extents);
  }
  return select_in_vector(call, subscript, Rf_xlength(x));
}

Selection select_block(Call& call, SEXP x, SEXP subscripts, std::vector<i64>& counts) {
  const std::vector<i64> extents = extents_in(shape_of(x).dim);
  if (static_cast<R_xlen_t>(extents.size()) != Rf_xlength(subscripts)) {
    throw Error(Fault::bad_argument, "incorrect number of dimensions");
  }
  Selection block = {nullptr, Rf_xlength(x)};
  std::vector<Axis> axes;
  i64 step = Rf_xlength(x) > 0 ? 1 : 0;
  f64 length = 1;
  for (const i64 extent : extents) {
    SEXP subscript = VECTOR_ELT(subscripts, static_cast<R_xlen_t>(axes.size()));
    const Selection along = select(call, subscript, extent, true);
    block.has_missing |= along.has_missing;
    block.distinct &= along.distinct;
    counts.push_back(along.positions->length());
    length *= static_cast<f64>(counts.back());
    axes.push_back({along.positions, step});
    const std::optional<Affine> even = as_affine(*along.positions);
    if (even && even->first >= 0 && (even->step == 1 || counts.back() == 1)) {
      block.box.push_back({static_cast<i64>(even->first), counts.back(), extent});
    }
    step *= extent;
  }
  if (length > longest_vector || *std::max_element(counts.begin(), counts.end()) > INT_MAX) {
    throw Error(Fault::bad_argument, "The subscripts pick more elements than an array can hold.");
  }
  if (block.box.size() < axes.size()) block.box.clear();
  block.positions = grid(axes);
  return block;
}

}  // namespace gpuvec
