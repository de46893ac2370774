// Products and triangular systems of any size, as a series of calls that each suit the libraries.
//
// A call is short enough for a desktop card, and R can interrupt between two. Its extents are far
// below 2^31, near which cuBLAS fails. The shape and the type alone decide the tiles, so no result
// depends on the card or on its free memory. An extent of zero leaves the product as it is.
#pragma once

#include "core/runtime/engine.h"

namespace gpuvec {

void multiply_blocks(Engine& engine, Type type, Factor a, Factor b, Block product,
                     Update update = Update::replace);

// Writes at least the upper triangle of `a` times its transpose.
void multiply_by_transpose(Engine& engine, Type type, Factor a, Block product,
                           Update update = Update::replace);

// The solution replaces `sides`.
void substitute(Engine& engine, Type type, Triangle a, Block sides);

// How many right-hand sides one call may take, for a square system of this order.
i64 sides_at_once(Type type, i64 order);

}  // namespace gpuvec
