// The loops around a program, on threads. Backend says what each does.
#pragma once

#include <functional>

#include "core/runtime/backend.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec::cpu {

// One thread's share at a time. These are merged in order, so the number of threads does not
// change a result.
constexpr i64 task_length = i64{1} << 15;

u64 map(ThreadPool& threads, const Program& program, Range range, void* output);
u64 reduce(ThreadPool& threads, const Program& program, Range range, Reduction reduction,
           void* reducer);
u64 scan(ThreadPool& threads, const Program& program, Range range, Scan scan, void* scanner,
         void* output);
u64 compact(ThreadPool& threads, const Program& program, Range range, i64& count, i64* output);
u64 find_maxima(ThreadPool& threads, const Program& program, Range range, i64 run_length,
                i32* output);

u64 reduce_strands(ThreadPool& threads, const Program& program, Range range, Strands strands,
                   Margin margin, f64* output);

struct Pauses {
  i64 elements;  // between two
  const std::function<void()>& check_interrupt;
};

// As reduce_strands(), with the same bits, for strands that take too long to finish at one go.
u64 reduce_long_strands(ThreadPool& threads, const Program& program, Range range, Strands strands,
                        Margin margin, f64* output, const Pauses& pauses);

}  // namespace gpuvec::cpu
