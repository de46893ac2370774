#include "cuda/launcher.h"

#include <algorithm>
#include <array>
#include <utility>

#include "cuda/interpreter.h"

namespace gpuvec::cuda {
namespace {

// These take an H200 from 2 to 11 ms, and so about half a second at most at a 64th of its rate.
constexpr i64 usual_additions = i64{1} << 34;
// A shorter launch would leave processors idle, and end no sooner.
constexpr i64 shortest_launch = i64{1} << 18;

using ReducerBytes = std::array<u64, max_reducer_bytes / sizeof(u64)>;

// As many blocks as fill a GPU, and then as many of their steps as `length` elements allow.
Grid part_of(Grid grid, i64 length) {
  if (grid.block_elements == 0) return grid;
  const i64 block_steps = std::max<i64>(length / grid.block_elements, 1);
  const i64 wanted =
      std::max(std::min<i64>(block_steps, reduction_blocks), block_steps / grid.steps);
  const i64 blocks = std::min(grid.blocks, wanted);
  // A step takes a few blocks as long as it takes many.
  const i64 steps = block_steps / std::max<i64>(blocks, reduction_blocks);
  return {blocks, std::clamp<i64>(steps, 1, grid.steps), grid.block_elements};
}

}  // namespace

// On the device. The threads' held states follow it.
struct Launcher::Workspace {
  std::array<u32, max_merging_blocks> arrivals;
  std::array<ReducerBytes, max_merging_blocks> partials;
  std::array<u64, max_reducer_bytes / sizeof(u32)> unwanted_total;
};

Launcher::Launcher(cudaStream_t stream, Pool& pool, KernelStore& kernels,
                   const std::function<void()>& check_interrupt)
    : stream_(stream),
      pool_(pool),
      kernels_(kernels),
      check_interrupt_(check_interrupt),
      warnings_(stream, pool),
      workspace_(make_workspace(0)),
      most_additions_(usual_additions) {}

i64 Launcher::launch_length(const Program& program) const {
  constexpr i64 cost_of_loop = 16;
  constexpr i64 cost_of_interpreting = 4;
  const i64 cost =
      program.cost + cost_of_loop + cost_of_interpreting * static_cast<i64>(program.code.size());
  i64 length = longest_slice;
  while (length > shortest_launch && length * cost > most_additions_) length /= 2;
  return length;
}

i64 Launcher::limit(i64 additions) {
  most_additions_ = additions > 0 ? additions : usual_additions;
  return std::exchange(started_, 0);
}

Launcher::OwnedWorkspace Launcher::make_workspace(std::size_t held_bytes) {
  const std::size_t bytes = sizeof(Workspace) + held_bytes;
  OwnedWorkspace workspace(static_cast<Workspace*>(pool_.allocate(bytes)), {&pool_, bytes});
  if (!workspace) check(cudaErrorMemoryAllocation, "making a kernel's workspace");
  check(cudaMemsetAsync(workspace.get(), 0, offsetof(Workspace, partials), stream_),
        "clearing a kernel's workspace");
  return workspace;
}

u64 Launcher::run(const Program& program, const Loop& loop, Launch launch, Grid grid, Total total) {
  const Grid part = part_of(grid, launch_length(program));
  // An interrupt between two parts would leave the shared workspace half used.
  OwnedWorkspace own;
  if (part.steps < grid.steps) {
    const std::size_t state_bytes = total.bytes > 0 ? total.bytes : max_strand_total_bytes;
    own = make_workspace(static_cast<std::size_t>(part.blocks) * block_threads * state_bytes);
  } else if (part.blocks < grid.blocks) {
    own = make_workspace(0);
  }
  Workspace* workspace = own ? own.get() : workspace_.get();
  // A total that nothing waits for must not arrive in place of a later one.
  launch.total = total.state != nullptr ? mailbox_.total()
                                        : reinterpret_cast<u64*>(&workspace->unwanted_total);
  launch.arrivals = reinterpret_cast<u32*>(&workspace->arrivals);
  if (launch.partials == nullptr) launch.partials = &workspace->partials;
  launch.part.held = workspace + 1;

  const u64 risk = start_parts(program, loop, launch, grid, part, total);
  if (total.state != nullptr) mailbox_.receive(total.state, total.bytes, stream_);
  return risk;
}

u64 Launcher::start_parts(const Program& program, const Loop& loop, Launch launch, Grid grid,
                          Grid part, Total total) {
  const i64 elements =
      (launch.end - launch.begin) * (launch.strands.width > 0 ? launch.strands.length() : 1);
  // A few threads with long loops lose as much to the interpreter as a full GPU would.
  const i64 like_a_full_gpu = grid.steps > 256 ? grid.steps * shortest_launch : 0;
  const Module* kernel = kernels_.choose(program, loop, std::max(elements, like_a_full_gpu));
  i64 count = 0;
  u64 risk = 0;
  for (i64 block = 0; block < grid.blocks; block += part.blocks) {
    for (i64 step = 0; step < grid.steps; step += part.steps, ++count, ++started_) {
      if (count > 0 && count % slices_between_waits == 0) {
        wait_for(stream_);
        check_interrupt_();
        // R code may have run, and used both the mailbox and the store.
        kernel = kernels_.choose(program, loop, 0);
      }
      const i64 end_step = std::min(step + part.steps, grid.steps);
      launch.part = {static_cast<u32>(block),
                     static_cast<u32>(grid.blocks),
                     step,
                     end_step,
                     end_step == grid.steps,
                     launch.part.held};
      const auto blocks = static_cast<unsigned>(std::min(part.blocks, grid.blocks - block));
      mailbox_.clear();
      if (!program.sites.empty() || total.may_overflow) warnings_.enter(program.sites, launch);
      if (kernel != nullptr) {
        kernel->launch(program, launch, blocks, stream_);
      } else {
        check(interpret(program, loop, launch, blocks, stream_), "launching a kernel");
      }
      if (!total.may_overflow) continue;
      wait_for(stream_);
      risk |= warnings_.collect() & overflow_risk_bit;
    }
  }
  return risk;
}

}  // namespace gpuvec::cuda
