// The uploads of plain vectors that gpu_run() keeps, so that a loop sends its data once.
//
// A kept vector is never stale, for two reasons. The cache holds a reference, so R copies the
// vector before it assigns into it. And compiled code, which may write with no such care, is ruled
// out: the cache is open only during code in which bridge/mask/reachable.h finds none. As a last
// guard, a sample of the elements is compared at each use.
#pragma once

#include "bridge/runtime/r_api.h"
#include "core/runtime/engine.h"

namespace gpuvec {

// Returns whether it was open. Closing it forgets all.
bool open_upload_cache(bool is_open);
bool is_upload_cache_open();
void forget_uploads();

// Null unless `x` is kept.
NodePtr kept_upload(SEXP x);
void keep_upload(const Engine& engine, SEXP x, NodePtr node);

// For work that is too quick in R to pay for an upload alone: whether `x` is kept, or has now been
// met twice and so is likely to be met again.
bool is_worth_keeping(SEXP x);

}  // namespace gpuvec
