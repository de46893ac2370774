// Writes a loop's body as plain C++ over src/ops, for NVRTC and for any host's compiler. The text
// holds only numbers and gpuvec's own names.
#pragma once

#include <string>

#include "core/loop/body.h"

namespace gpuvec {

// A struct gpuvec::Body with run(), as ops/iteration.h calls it. One that `may_pause` can go on in
// a later launch, and is slower: it jumps into its loops, and has no array in registers.
std::string emit_body(const LoopBody& body, bool may_pause);

// That body within a CUDA kernel, which takes the slots and a LoopLaunch.
std::string loop_source(const LoopBody& body, bool may_pause);
constexpr int loop_block_threads = 128;

// Whether that text keeps this array within the thread, and so needs no scratch for it.
bool is_kept_in_thread(const LoopRegister& array, bool may_pause);

}  // namespace gpuvec
