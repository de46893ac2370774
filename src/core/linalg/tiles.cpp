#include "core/linalg/tiles.h"

#include <algorithm>
#include <utility>

#include "core/linalg/library_call.h"

namespace gpuvec {
namespace {

constexpr i64 longest_extent = i64{1} << 28;
// cuBLAS adds singles in order, which loses a thousandth of a sum of 1e9 squares.
constexpr i64 longest_single_sum = i64{1} << 24;
constexpr i64 tile_alignment = 256;

// The multiply-adds of one call: half a second at 0.5 TFLOP/s, which is a 64th of an H100's rate.
// No card is that slow in single precision.
f64 most_work(Type type) {
  return (is_single(type) ? 0x1p40 : 0x1p37) / (is_complex_type(type) ? 4 : 1);
}

i64 halved(i64 extent) {
  return ((extent + 1) / 2 + tile_alignment - 1) / tile_alignment * tile_alignment;
}

struct Extents {
  i64 rows, columns, inner;

  // A thin matrix takes as long as one that fills a kernel's tiles, unless it is a vector.
  f64 work() const {
    const i64 least = rows == 1 || columns == 1 ? 1 : 32;
    const auto padded = [&](i64 extent) { return static_cast<f64>(std::max(extent, least)); };
    return padded(rows) * padded(columns) * padded(inner);
  }
};

// Dividing the inner extent changes how each sum rounds, and rewrites the product, so it goes last.
Extents tile_of(Type type, Extents whole, bool stays_square) {
  Extents tile = {std::min(whole.rows, longest_extent), std::min(whole.columns, longest_extent),
                  std::min(whole.inner, is_single(type) ? longest_single_sum : longest_extent)};
  while (tile.work() > most_work(type)) {
    if (tile.inner > 4 * std::max(tile.rows, tile.columns)) {
      tile.inner = halved(tile.inner);
    } else if (stays_square) {
      tile.rows = tile.columns = halved(tile.rows);
    } else {
      i64& longer = tile.rows > tile.columns ? tile.rows : tile.columns;
      longer = halved(longer);
    }
  }
  return tile;
}

void multiply_tile(Blas& blas, Type type, Factor a, Factor b, Block product, Update update) {
  const bool is_vector = product.columns == 1 && (b.form == Form::plain || b.stored.stride == 1);
  if (is_vector) return blas.multiply_vector(type, a, b.stored.data, product.data, update);
  blas.multiply(type, a, b, product, update);
}

void multiply_in_tiles(Engine& engine, Type type, Factor a, Factor b, Block product, Update update,
                       bool is_symmetric) {
  Blas& blas = use_blas(engine);
  const Extents tile = tile_of(type, {product.rows, product.columns, a.width()}, is_symmetric);
  in_slices(engine, {0, product.columns}, tile.columns, [&](Range columns) {
    in_slices(engine, {0, is_symmetric ? columns.end : product.rows}, tile.rows, [&](Range rows) {
      const Block part = part_of(type, product, rows, columns);
      in_slices(engine, {0, a.width()}, tile.inner, [&](Range inner) {
        const Update own = inner.begin > 0 && update == Update::replace ? Update::add : update;
        const Factor left = part_of(type, a, rows, inner);
        if (is_symmetric && rows.begin == columns.begin) {
          blas.multiply_by_transpose(type, left, part, own);
        } else {
          multiply_tile(blas, type, left, part_of(type, b, inner, columns), part, own);
        }
      });
    });
  });
}

// One half of the unknowns is solved for, and taken out of the equations for the other.
void substitute_by_halves(Engine& engine, Type type, Triangle a, Block sides) {
  const i64 order = sides.rows;
  if (order <= tile_alignment ||
      Extents{order, sides.columns, order}.work() <= 2 * most_work(type)) {
    return use_blas(engine).solve_triangular(type, a, sides);
  }
  Range first = {0, halved(order)};
  Range second = {first.end, order};
  if (a.upper == (a.square.form == Form::plain)) std::swap(first, second);
  const auto rows_of_sides = [&](Range rows) {
    return part_of(type, sides, rows, {0, sides.columns});
  };
  const auto solve_for = [&](Range rows) {
    const Triangle half = {part_of(type, a.square, rows, rows), a.upper, a.unit_diagonal};
    substitute_by_halves(engine, type, half, rows_of_sides(rows));
  };
  solve_for(first);
  multiply_blocks(engine, type, part_of(type, a.square, second, first),
                  {rows_of_sides(first), Form::plain}, rows_of_sides(second), Update::subtract);
  solve_for(second);
}

}  // namespace

void multiply_blocks(Engine& engine, Type type, Factor a, Factor b, Block product, Update update) {
  multiply_in_tiles(engine, type, a, b, product, update, false);
}

void multiply_by_transpose(Engine& engine, Type type, Factor a, Block product, Update update) {
  multiply_in_tiles(engine, type, a, a.transposed(), product, update, true);
}

void substitute(Engine& engine, Type type, Triangle a, Block sides) {
  in_slices(engine, {0, sides.columns}, sides_at_once(type, sides.rows), [&](Range columns) {
    substitute_by_halves(engine, type, a, part_of(type, sides, {0, sides.rows}, columns));
  });
}

// cuSOLVER's getrs counts the sides' elements in 32 bits. Fewer than 2,048 sides leave a GPU idle.
i64 sides_at_once(Type type, i64 order) {
  const auto padded = static_cast<f64>(std::max<i64>(order, 32));
  const f64 affordable = 2 * most_work(type) / (padded * padded);
  const i64 wanted = std::max<i64>(static_cast<i64>(affordable), 2048);
  return std::max<i64>(std::min(wanted, longest_extent / order), 1);
}

}  // namespace gpuvec
