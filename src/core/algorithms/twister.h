// The words of R's default generator, made in parallel.
//
// The sequence is cut into segments of J words. It is linear over the field of two elements, so the
// state J words on is a sum of the next 19,937 states: those whose terms occur in t^J modulo the
// characteristic polynomial (Haramoto and others, 2008). Each round of such jumps doubles the
// segments whose start is known:
//
//   by J:  0 -> 1        by 2 J:  0 -> 2, 1 -> 3        by 4 J:  0 -> 4, ..., 3 -> 7
//
// So the only polynomials needed are t^624 and its repeated squares.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

// The 624 words of `state`, which is the host's, and then those of `twists` twists, as stored
// integers. Each run of 624 is a state.
NodePtr twister_words(Engine& engine, const u32* state, i64 twists);

}  // namespace gpuvec
