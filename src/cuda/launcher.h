// Runs a program inside a loop, in launches that are each short.
//
// A desktop's driver ends a kernel that holds the display for two seconds, and most desktop cards
// have a 64th of an H100's rate in double precision. So the elements of one launch follow the
// program's cost. Most passes just take shorter slices. A reduction or a scan cannot, because its
// grid fixes the order of its additions. Its grid is run in *parts* instead:
//
//            steps of each thread's loop ->
//   blocks   | part 1 | part 2 | part 3 |     Between two parts of a row, each thread leaves its
//      |     | part 4 | part 5 | part 6 |     total in memory, and takes it up again.
//
// Every thread adds the same numbers in the same order however the grid is divided.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "cuda/kernel_store.h"
#include "cuda/mailbox.h"
#include "cuda/pool.h"
#include "cuda/warning_log.h"

namespace gpuvec::cuda {

// Fixed, because it is part of a reduction's order.
constexpr i64 longest_slice = i64{1} << 28;

struct Grid {
  i64 blocks;
  i64 steps = 1;
  i64 block_elements = 0;  // at each step; 0 for a grid that one slice keeps short enough
};

// Where a loop's last state goes, if the host is to wait for it.
struct Total {
  void* state = nullptr;
  std::size_t bytes = 0;
  bool may_overflow = false;  // which it reports among the warnings
};

class Launcher {
 public:
  Launcher(cudaStream_t stream, Pool& pool, KernelStore& kernels,
           const std::function<void()>& check_interrupt);

  // The most elements for one launch: a power of two.
  i64 launch_length(const Program& program) const;
  // Implements Backend::limit_launches().
  i64 limit(i64 additions);

  // The loop's own fields of `launch` are set. Returns overflow_risk_bit, or 0.
  u64 run(const Program& program, const Loop& loop, Launch launch, Grid grid, Total total = {});
  // Implements Backend::collect_warnings().
  void collect_warnings() { warnings_.collect(); }

 private:
  struct Workspace;
  struct Release {
    Pool* pool;
    std::size_t bytes;
    void operator()(Workspace* workspace) const noexcept { pool->release(workspace, bytes); }
  };
  using OwnedWorkspace = std::unique_ptr<Workspace, Release>;

  OwnedWorkspace make_workspace(std::size_t held_bytes);
  u64 start_parts(const Program& program, const Loop& loop, Launch launch, Grid grid, Grid part,
                  Total total);

  cudaStream_t stream_;
  Pool& pool_;
  KernelStore& kernels_;
  const std::function<void()>& check_interrupt_;
  Mailbox mailbox_;
  WarningLog warnings_;
  OwnedWorkspace workspace_;
  i64 most_additions_;
  i64 started_ = 0;
};

}  // namespace gpuvec::cuda
