// R's three-valued logic, on 0, 1 and NA.
#pragma once

#include "ops/missing.h"

namespace gpuvec::ops {

template <class T>
GPUVEC_FN T logical_not(T x) {
  return is_na(x) ? x : x == 0;
}

template <class T>
GPUVEC_FN T logical_and(T a, T b) {
  if (a == 0 || b == 0) return 0;
  return is_na(a) || is_na(b) ? na_integer : 1;
}

template <class T>
GPUVEC_FN T logical_or(T a, T b) {
  return logical_not(logical_and(logical_not(a), logical_not(b)));
}

}  // namespace gpuvec::ops
