// Sorting and linear algebra on the short arrays of one iteration, by one thread. Matrices lie by
// columns. Those that return a flag give 0 where R might refuse, or answer otherwise.
//
// None may return one of its arguments: NVRTC 12.0 and 13.0 can then drop the whole call.
#pragma once

#include "ops/iteration.h"

namespace gpuvec::steps {

using Reals = View<f64>;
using Wholes = View<i32>;

// Shell's sort, with Tokuda's ratio of gaps (1992). It needs no room, and the threads of a warp
// stay near each other in memory.
template <class T, class Before>
GPUVEC_FN void shell_sort(View<T> x, i32 count, Before before) {
  i32 gap = 1;
  while (gap < count / 5) gap = gap * 9 / 4 + 2;
  for (; gap > 0; gap = (gap - 1) * 4 / 9) {
    for (i32 next = gap; next < count; ++next) {
      const T moved = x[next];
      i32 place = next;
      for (; place >= gap && before(moved, x[place - gap]); place -= gap) x[place] = x[place - gap];
      x[place] = moved;
    }
  }
}

// None may be missing.
GPUVEC_LONG_FN i32 sort(Reals x, i32 count) {
  shell_sort(x, count, [](f64 a, f64 b) { return a < b; });
  return 1;
}

// Stable, with missing values last. The positions count from zero.
GPUVEC_LONG_FN i32 order(Reals keys, Wholes positions, i32 count) {
  for (i32 k = 0; k < count; ++k) positions[k] = k;
  shell_sort(positions, count, [keys](i32 j, i32 k) {
    const f64 a = keys[j];
    const f64 b = keys[k];
    if (ops::is_na(a) != ops::is_na(b)) return ops::is_na(b) != 0;
    return a < b || (!(a > b) && j < k);
  });
  return 1;
}

template <class T>
GPUVEC_FN void exchange(View<T> x, i32 j, i32 k) {
  const T kept = x[j];
  x[j] = x[k];
  x[k] = kept;
}

// The element that sorting would put at `rank`, by Hoare's FIND (1961). None may be missing.
GPUVEC_LONG_FN f64 ranked(Reals x, i32 count, i32 rank) {
  i32 low = 0;
  i32 high = count - 1;
  for (int round = 0; low < high; ++round) {
    // An unlucky order must not make this quadratic.
    if (round == 64) {
      sort(x, count);
      break;
    }
    const f64 pivot = x[rank];
    i32 left = low;
    i32 right = high;
    while (left <= right) {
      while (x[left] < pivot) ++left;
      while (pivot < x[right]) --right;
      if (left <= right) exchange(x, left++, right--);
    }
    if (right < rank) low = left;
    if (rank < left) high = right;
  }
  return x[rank];
}

// Tied values get `share` of the way from their lowest rank to their highest. Missing ones all
// differ.
GPUVEC_LONG_FN i32 rank_by(Reals keys, Wholes positions, Reals ranks, i32 count, f64 share) {
  for (i32 first = 0; first < count;) {
    i32 end = first + 1;
    while (end < count && keys[positions[end]] == keys[positions[first]]) ++end;
    const f64 rank = first + 1 + share * (end - 1 - first);
    for (; first < end; ++first) ranks[positions[first]] = rank;
  }
  return 1;
}

// Falling, by Williams's heapsort (1964), which leaves equal weights as sample() tries them.
GPUVEC_FN i32 sort_weights(Reals weights, Wholes members, i32 count) {
  const auto swap = [=](i32 j, i32 k) {
    exchange(weights, j, k);
    exchange(members, j, k);
  };
  const auto sink = [=](i32 parent, i32 end) {
    for (i32 child = 2 * parent + 1; child < end; parent = child, child = 2 * child + 1) {
      if (child + 1 < end && weights[child] > weights[child + 1]) ++child;
      if (!(weights[parent] > weights[child])) break;
      swap(parent, child);
    }
  };
  for (i32 parent = count / 2; parent-- > 0;) sink(parent, count);
  for (i32 end = count - 1; end > 0; --end) {
    swap(0, end);
    sink(0, end);
  }
  return 1;
}

// The positions that numeric subscripts of any sign pick from `extent`, with -1 for NA. `picked`
// has room for the greater of the two counts. Returns how many, or -1 if R would refuse them.
GPUVEC_LONG_FN i32 resolve_subscripts(Reals subscripts, i32 count, i32 extent, Wholes picked) {
  bool leaves_out = false;
  i32 found = 0;
  for (i32 k = 0; k < count; ++k) {
    const f64 subscript = subscripts[k];
    if (ops::is_infinite(subscript) != 0 || (subscript < 0 && subscript > -1)) return -1;
    leaves_out |= subscript < 0;
    if (!(subscript < 1))
      picked[found++] = subscript < extent + 1.0 ? static_cast<i32>(subscript) - 1 : -1;
  }
  if (!leaves_out) return found;
  if (found > 0) return -1;
  for (i32 k = 0; k < extent; ++k) picked[k] = 1;
  for (i32 k = 0; k < count; ++k) {
    if (subscripts[k] < 0 && -subscripts[k] < extent + 1.0)
      picked[static_cast<i32>(-subscripts[k]) - 1] = 0;
  }
  for (i32 k = 0; k < extent; ++k) {
    if (picked[k] != 0) picked[found++] = k;
  }
  return found;
}

// Gauss's elimination with partial pivoting, in place. Returns the permutation's sign, or 0 for a
// zero pivot.
GPUVEC_FN i32 factorise(Reals a, Wholes pivots, i32 order) {
  i32 sign = 1;
  for (i32 k = 0; k < order; ++k) {
    i32 best = k;
    for (i32 i = k + 1; i < order; ++i) {
      if (fabs(a[i + k * order]) > fabs(a[best + k * order])) best = i;
    }
    pivots[k] = best;
    if (a[best + k * order] == 0) return 0;
    if (best != k) sign = -sign;
    for (i32 j = 0; j < order; ++j) exchange(a, k + j * order, best + j * order);
    for (i32 i = k + 1; i < order; ++i) a[i + k * order] /= a[k + k * order];
    for (i32 j = k + 1; j < order; ++j) {
      const f64 factor = a[k + j * order];
      for (i32 i = k + 1; i < order; ++i) a[i + j * order] -= a[i + k * order] * factor;
    }
  }
  return sign;
}

// Overwrites the `columns` of `b` with the solutions.
GPUVEC_FN i32 substitute(Reals lu, Wholes pivots, Reals b, i32 order, i32 columns) {
  for (i32 first = 0; first < order * columns; first += order) {
    for (i32 k = 0; k < order; ++k) exchange(b, first + k, first + pivots[k]);
    for (i32 k = 0; k < order; ++k) {
      for (i32 i = k + 1; i < order; ++i) b[first + i] -= lu[i + k * order] * b[first + k];
    }
    for (i32 k = order; k-- > 0;) {
      b[first + k] /= lu[k + k * order];
      for (i32 i = 0; i < k; ++i) b[first + i] -= lu[i + k * order] * b[first + k];
    }
  }
  return 1;
}

// NaN unless all its elements are finite.
GPUVEC_FN f64 one_norm(Reals a, i32 order) {
  f64 norm = 0;
  for (i32 j = 0; j < order; ++j) {
    f64 sum = 0;
    for (i32 i = 0; i < order; ++i) sum += fabs(a[i + j * order]);
    if (ops::is_finite(sum) == 0) return ops::not_a_number<f64>();
    norm = fmax(norm, sum);
  }
  return norm;
}

// The upper factor, in place. A pivot that is all rounding counts as a failure.
GPUVEC_FN i32 cholesky(Reals a, i32 order) {
  for (i32 j = 0; j < order; ++j) {
    for (i32 i = 0; i <= j; ++i) {
      f64 rest = a[i + j * order];
      for (i32 k = 0; k < i; ++k) rest -= a[k + i * order] * a[k + j * order];
      if (i == j && !(rest > 1e-13 * a[j + j * order] && rest > 0)) return 0;
      a[i + j * order] = i == j ? sqrt(rest) : rest / a[i + i * order];
    }
    for (i32 i = j + 1; i < order; ++i) a[i + j * order] = 0;
  }
  return 1;
}

}  // namespace gpuvec::steps
