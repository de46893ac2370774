// A back end with its memory and its counts. Only R's thread uses it.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "core/graph/node.h"
#include "core/runtime/backend.h"
#include "core/runtime/memory.h"
#include "core/runtime/progress.h"

namespace gpuvec {

struct Counts {
  i64 launches = 0;  // passes over the data; one that runs in slices counts once
  i64 compiles = 0;  // of users' kernels; the back end counts its own
  i64 waits = 0;     // for a value, or for warnings; those within a library do not count
  i64 uploads = 0, downloads = 0;
  std::size_t bytes_up = 0, bytes_down = 0;
};

// A mask that a subscript has counted. Assignments name one mask several times.
struct CountedMask {
  Fingerprint mask;
  i64 trues = 0, missing = 0;
  std::weak_ptr<Node> positions;
};

struct Engine {
  Engine(std::unique_ptr<Backend> device, std::size_t memory_limit, std::function<void()> poll,
         Display progress)
      : backend(std::move(device)), memory(*backend, memory_limit), display(std::move(progress)) {
    backend->check_interrupt = std::move(poll);
  }

  // Called between slices of long work. It throws to stop that work.
  void check_interrupt() const { backend->check_interrupt(); }

  // Until the device has done all that it was given.
  void wait();
  // For after a call of the back end that waits. It costs nothing more to read the warnings then.
  void has_waited();
  // Notes that a pass with these sites has run, and may have raised warnings.
  void expect_warnings(const WarningSites& sites);
  // Waits only if some are unread.
  void read_warnings() {
    if (!unread.empty()) wait();
  }

  std::unique_ptr<Backend> backend;
  Memory memory;
  Display display;
  Counts counts;
  std::deque<CountedMask> counted_masks;  // the newest first
  // The sites of the passes since the last wait.
  WarningSites unread;
  std::size_t newly_unread = 0;  // of those, for the bridge to reset
  // Raised by computed values, and not yet shown.
  std::deque<std::shared_ptr<WarningSite>> warnings;
};

// Calls work(slice) over `range`, and lets the user interrupt between slices.
template <class Work>
void in_slices(Engine& engine, Range range, i64 slice_length, Work&& work) {
  if (range.size() > 0 && range.size() <= slice_length) return work(range);
  Progress progress(engine.display);
  for (i64 begin = range.begin; begin < range.end; begin += slice_length) {
    if (begin != range.begin) {
      if ((begin - range.begin) / slice_length % slices_between_waits == 0) engine.wait();
      engine.check_interrupt();
      progress.reach(static_cast<double>(begin - range.begin) / static_cast<double>(range.size()));
    }
    work(Range{begin, range.end - begin < slice_length ? range.end : begin + slice_length});
  }
}

}  // namespace gpuvec
