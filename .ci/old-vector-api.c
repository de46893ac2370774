// conda-forge builds its R packages for 4.5, and rlang, vctrs and data.table call these functions,
// which 4.6 hides. Preloading this lets testthat, and so the whole suite, run on 4.6. gpuvec itself
// uses none of them.
#include <stddef.h>
#include <stdint.h>

// The start of a vector, as "R Internals" describes it.
typedef struct {
  uint64_t flags;
  void* links[3];
  ptrdiff_t length, true_length;
} Vector;

enum { scalar_bit = 1 << 5, altrep_bit = 1 << 7, growable_bit = 1 << 13 };

void SETLENGTH(Vector* x, ptrdiff_t length) {
  x->length = length;
  x->flags = (x->flags & ~(uint64_t)scalar_bit) | (length == 1 ? scalar_bit : 0);
}

ptrdiff_t XTRUELENGTH(const Vector* x) { return x->flags & altrep_bit ? 0 : x->true_length; }
ptrdiff_t TRUELENGTH(const Vector* x) { return XTRUELENGTH(x); }
void SET_TRUELENGTH(Vector* x, ptrdiff_t length) { x->true_length = length; }
void SET_GROWABLE_BIT(Vector* x) { x->flags |= growable_bit; }
int IS_GROWABLE(const Vector* x) { return x->flags & growable_bit && x->length < XTRUELENGTH(x); }
