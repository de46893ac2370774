// The rows and columns of a product, for Blas::restore_missing() on the host or the device.
#pragma once

#include "core/linalg/routines.h"

namespace gpuvec {

// All the rows of a product, or all its columns, each with the line of a factor that it came from.
struct Lines {
  const f64* source;
  f64* product;
  i64 count;
  i64 source_length, source_step, source_gap;  // along a line, and from one line to the next
  i64 product_length, product_step, product_gap;
  // Of the element of each line that is sure to have been computed, even in a symmetric product.
  i64 witness;
};

inline Lines rows_in(Factor a, Block product) {
  const bool is_plain = a.form == Form::plain;
  return {static_cast<const f64*>(a.stored.data),
          static_cast<f64*>(product.data),
          product.rows,
          a.width(),
          is_plain ? a.stored.stride : 1,
          is_plain ? 1 : a.stored.stride,
          product.columns,
          product.stride,
          1,
          product.columns - 1};
}

inline Lines columns_in(Factor b, Block product) {
  const bool is_plain = b.form == Form::plain;
  return {static_cast<const f64*>(b.stored.data),
          static_cast<f64*>(product.data),
          product.columns,
          b.height(),
          is_plain ? 1 : b.stored.stride,
          is_plain ? b.stored.stride : 1,
          product.rows,
          1,
          product.stride,
          0};
}

}  // namespace gpuvec
