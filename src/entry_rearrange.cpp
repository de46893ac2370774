// Entry points that rearrange arrays. R has checked the arguments, and gives the result's shape.
#include "core/graph/rearrange.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "core/graph/planner.h"
#include "core/linalg/matrix.h"

using namespace gpuvec;

// Recycles each piece to its length, and then joins them as join() does.
// [[Rcpp::export(rng = false)]]
SEXP cpp_join(SEXP pieces, const std::vector<double>& lengths, double runs, SEXP shape,
              SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    checked_length(std::accumulate(lengths.begin(), lengths.end(), 0.0));
    std::vector<SEXP> operands;
    int r_type = LGLSXP;
    for (R_xlen_t k = 0; k < Rf_xlength(pieces); ++k) {
      SEXP piece = VECTOR_ELT(pieces, k);
      require_operand(call, piece, "...");
      operands.push_back(piece);
      r_type = std::max<int>(r_type, TYPEOF(piece));
    }
    const Type type = common_type(operands);
    std::vector<NodePtr> nodes;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const NodePtr node = promote(node_of(call, operands[k], "..."), type);
      nodes.push_back(recycle(node, static_cast<i64>(lengths.at(k))));
    }
    NodePtr joined = join(call.engine(), type, std::move(nodes), static_cast<i64>(runs));
    return make_array(call, std::move(joined), r_type, shape_in(shape));
  });
}

// Each element `each` times, recycled to `length`. With no elements, or `each` zero, it pads with
// NA.
// [[Rcpp::export(rng = false)]]
SEXP cpp_repeat(SEXP x, double each, double length, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    const NodePtr source = node_of(call, x, "x");
    const i64 count = checked_length(length);
    NodePtr node = source->length() == 0 || each == 0
                       ? resize(source, count)
                       : repeat(source, static_cast<i64>(each), count);
    keep_apart_if_small(call.engine(), node, *source);
    return make_array(call, std::move(node), TYPEOF(x), shape_in(shape));
  });
}

// The array `x` with its axes in the order `axes`, which count from one.
// [[Rcpp::export(rng = false)]]
SEXP cpp_permute(SEXP x, const std::vector<int>& axes, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    require_operand(call, x, "x");
    NodePtr node = node_of(call, x, "x");
    const std::vector<i64> extents = extents_in(shape_of(x).dim);
    if (axes == std::vector{2, 1}) {
      return make_array(call, transposed({node, extents.at(0), extents.at(1)}).node, TYPEOF(x),
                        shape_in(shape));
    }
    std::vector<i64> steps = {node->length() > 0 ? 1 : 0};
    for (const i64 extent : extents) steps.push_back(steps.back() * extent);
    std::vector<Axis> moved;
    for (const int axis : axes) {
      const i64 extent = extents.at(axis - 1);
      if (extent != 1) moved.push_back({Node::position(extent), steps.at(axis - 1)});
    }
    const auto by_step = [](const Axis& a, const Axis& b) { return a.step < b.step; };
    if (!std::is_sorted(moved.begin(), moved.end(), by_step))
      node = Node::gather(node, grid(moved));
    return make_array(call, std::move(node), TYPEOF(x), shape_in(shape));
  });
}
