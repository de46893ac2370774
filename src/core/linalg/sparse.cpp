#include "core/linalg/sparse.h"

#include <algorithm>
#include <climits>
#include <cmath>

#include "core/algorithms/ordering.h"
#include "core/algorithms/search.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/library_call.h"
#include "core/linalg/norms.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

NodePtr as_doubles(const NodePtr& whole) { return to_precision(whole, Type::f64); }

bool all_true(Engine& engine, const NodePtr& mask) {
  return count_truths(engine, mask).trues == mask->length();
}

// For each of 0 to count - 1, how many of the rising integers are at most that.
NodePtr count_up_to(Engine& engine, const NodePtr& rising, i64 count) {
  const NodePtr table = stored_copy(
      engine,
      join(engine, Type::f64, {as_doubles(rising), Node::constant(ops::infinity<f64>(), 1)}));
  const NodePtr counts = Node::search(table, as_doubles(Node::position(count)));
  return compute(Op::to_integer, as_doubles(counts));
}

int longest_column(Engine& engine, const CompressedColumns& parts) {
  const auto starts_from = [&](i64 first) {
    return as_doubles(slice(parts.starts, first, parts.columns));
  };
  return static_cast<int>(
      largest_magnitude(engine, compute(Op::subtract, starts_from(1), starts_from(0))));
}

CompressedColumns transposed(Engine& engine, const CompressedColumns& parts) {
  if (parts.values->length() == 0) {
    return {parts.columns, parts.rows, Node::constant(i32{0}, parts.rows + 1), parts.indices,
            parts.values};
  }
  const NodePtr rows = as_doubles(parts.indices);
  const NodePtr keys = compute(Op::to_position, compute(Op::add, rows, alongside(rows, 1.0)));
  const NodePtr order =
      sorting_positions(engine, {{keys, std::ilogb(static_cast<f64>(parts.rows)) + 1}});
  const NodePtr ends = count_up_to(engine, Node::gather(parts.indices, order), parts.rows);
  const NodePtr columns =
      count_up_to(engine, slice(parts.starts, 1, parts.columns), order->length());
  return {parts.columns, parts.rows,
          stored_copy(engine, join(engine, Type::i32, {Node::constant(i32{0}, 1), ends})),
          stored_copy(engine, Node::gather(columns, order)),
          stored_copy(engine, Node::gather(parts.values, order))};
}

}  // namespace

bool is_well_formed(Engine& engine, const CompressedColumns& parts) {
  const auto& [rows, columns, starts, indices, values] = parts;
  const i64 entries = values->length();
  if (starts->type() != Type::i32 || indices->type() != Type::i32 ||
      widened(values->type()) != Type::f64 || starts->length() != columns + 1 ||
      indices->length() != entries || entries > INT_MAX) {
    return false;
  }
  const NodePtr is_rising =
      compute(Op::less_equal, slice(starts, 0, columns), slice(starts, 1, columns));
  const NodePtr is_inside =
      compute(Op::logical_and, compute(Op::greater_equal, indices, alongside(indices, i32{0})),
              compute(Op::less, indices, alongside(indices, static_cast<i32>(rows))));
  return read_at(engine, starts, {0, columns}) == std::vector<f64>{0, static_cast<f64>(entries)} &&
         all_true(engine, is_rising) && all_true(engine, is_inside);
}

const CompressedColumns& SparseMatrix::parts_of_transpose(Engine& engine) {
  if (!layouts_[0].parts.values) layouts_[0].parts = transposed(engine, parts());
  return layouts_[0].parts;
}

SparseMultiplier& SparseMatrix::multiplier(Engine& engine, bool transpose, Type type) {
  Layout& layout = layouts_.at(transpose ? 1 : 0);
  if (!transpose) parts_of_transpose(engine);
  Product& product = layout.products.at(is_single(type) ? 1 : 0);
  if (!product.multiplier) {
    const auto& [rows, columns, starts, indices, values] = layout.parts;
    product.values = to_precision(values, type);
    for (const NodePtr& part : {starts, indices, product.values}) store(engine, part);
    product.multiplier = engine.backend->open_sparse(
        {type, static_cast<int>(columns), static_cast<int>(rows),
         static_cast<int>(values->length()), longest_column(engine, layout.parts),
         static_cast<const i32*>(starts->data()), static_cast<const i32*>(indices->data()),
         product.values->data()},
        engine.memory);
  }
  return *product.multiplier;
}

Matrix SparseMatrix::multiply(Engine& engine, bool transpose, const Matrix& dense) {
  const i64 rows = transpose ? parts().columns : parts().rows;
  Matrix zeros = {constant_of(dense.type(), 0, rows * dense.columns), rows, dense.columns};
  if (parts().values->length() == 0 || dense.columns == 0) return zeros;
  if (is_complex_type(dense.type())) {
    const auto part = [&](Op op) {
      return multiply(engine, transpose, dense.with(compute(op, dense.node))).node;
    };
    return zeros.with(compute(Op::make_complex, part(Op::real_part), part(Op::imaginary_part)));
  }
  SparseMultiplier& routine = multiplier(engine, transpose, dense.type());
  store(engine, dense.node);
  Matrix product = blank(engine, dense.type(), rows, dense.columns);
  // A launch stays short, as one that reads 2^32 entries is.
  const i64 at_once = std::max<i64>((i64{1} << 32) / (parts().values->length() + rows), 1);
  in_slices(engine, {0, dense.columns}, at_once, [&](Range columns) {
    routine.multiply(part_of(dense.type(), block_of(dense), {0, dense.rows}, columns).data,
                     part_of(dense.type(), block_of(product), {0, rows}, columns));
  });
  ++engine.counts.launches;
  return product;
}

}  // namespace gpuvec
