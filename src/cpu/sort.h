// Stable sorts on threads. Backend says what each does.
#pragma once

#include "core/runtime/memory.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec::cpu {

void sort(ThreadPool& threads, Type type, const void* values, void* sorted, i64 length,
          Memory& memory);
void sort_by_key(ThreadPool& threads, const u64* keys, const i64* items, i64* sorted, i64 length,
                 Memory& memory);

}  // namespace gpuvec::cpu
