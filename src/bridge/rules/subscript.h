// R's subscripts as positions. A regular one, such as a range, takes no memory.
#pragma once

#include <vector>

#include "bridge/runtime/call.h"
#include "core/graph/assignment.h"

namespace gpuvec {

struct Selection {
  NodePtr positions;  // ops::nowhere for NA
  i64 end = 0;        // a vector must be this long to hold them all
  bool has_missing = false;
  bool distinct = true;
  NodePtr mask = nullptr;  // that marks them, if the one subscript of a vector is a mask
  // One for each axis, if each subscript of a block is a rising range.
  std::vector<Span> box = {};  // NOLINT(readability-redundant-member-init): g++ wants it.
};

// Each subscript is a number, a logical, NULL or a gap. R refuses a subscript beyond an array's
// extent, but not one beyond a vector's end.
Selection select_in_vector(Call& call, SEXP subscript, i64 length);

// The one subscript of x[i], which may be a matrix with a column for each of the dimensions.
Selection select_elements(Call& call, SEXP x, SEXP subscript);

// One subscript for each dimension. `counts` receives how many positions each gave.
Selection select_block(Call& call, SEXP x, SEXP subscripts, std::vector<i64>& counts);

}  // namespace gpuvec
