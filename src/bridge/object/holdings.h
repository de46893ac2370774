// What data frames, fits and other objects hold, as far as it bears on using the device.
#pragma once

#include <limits>

#include "bridge/runtime/r_api.h"
#include "ops/types.h"

namespace gpuvec {

struct Holdings {
  f64 cells = 0;                                           // of the largest vector or data frame
  f64 fewest_rows = std::numeric_limits<f64>::infinity();  // of the handles with device memory
  bool has_arrays = false;                                 // with the class gpu_array

  bool has_handles() const { return fewest_rows < std::numeric_limits<f64>::infinity(); }
};

// Of `x` and the lists within it. A long list is searched only near its start.
Holdings holdings_of(SEXP x);

// Whether `x` is a data frame, or numbers that stand for a factor, dates or a series; and either
// holds values on the device, or has `least` cells.
bool is_object_for_device(SEXP x, f64 least);

}  // namespace gpuvec
