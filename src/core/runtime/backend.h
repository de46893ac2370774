// What the engine needs from a device. Shapes, names and argument checks all sit above this line.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/program.h"
#include "core/linalg/routines.h"
#include "core/loop/job.h"
#include "core/runtime/twisters.h"
#include "core/runtime/user_code.h"
#include "ops/linkage.h"
#include "ops/margins.h"
#include "ops/reducers.h"
#include "ops/scanners.h"

namespace gpuvec {

class Memory;

// The positions from `begin` up to, not including, `end`.
struct Range {
  i64 begin, end;
  i64 size() const { return end - begin; }
};

// Long work is waited for this often, so that the user can interrupt it.
constexpr int slices_between_waits = 4;

struct DeviceMemory {
  std::size_t total, free;
  std::size_t reserved;  // held from the driver, in use or cached
};

struct DeviceDescription {
  std::string name;
  int index = -1;  // -1 for the CPU
  std::string capability;
  std::vector<std::string> other_gpus;
  int double_slowdown = 2;  // how many times as fast its arithmetic is in single precision
};

using Versions = std::vector<std::pair<std::string, std::string>>;

enum class CompilePolicy { when_it_pays, always, never };

// Copy `bytes` between a staging area and the host's data, from byte `offset` of the device's
// array. They run on any thread, on whole elements.
using Fill = std::function<void(void* staging, std::size_t offset, std::size_t bytes)>;
using Drain = std::function<void(const void* staging, std::size_t offset, std::size_t bytes)>;

// Calls take effect in order, but may return before they have: wait() waits.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual const char* name() const = 0;
  virtual DeviceDescription describe() = 0;
  // It loads every library, which can take seconds.
  virtual Versions versions() { return {}; }
  // Throws if this process can no longer use the device.
  virtual void require_usable() = 0;
  virtual void wait() = 0;
  // The time spent waiting for the device, in all calls so far.
  virtual double seconds_waited() const { return 0; }
  // The cudaStream_t that keeps this order, for a library to work in. Null on the CPU.
  virtual void* library_stream() const = 0;

  // Allocates device memory, or gives null if there is no room.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* address, std::size_t bytes) noexcept = 0;
  virtual void drop_caches() = 0;
  virtual DeviceMemory memory() = 0;

  // Whether programs can read and write the host's memory directly.
  virtual bool shares_host_memory() const = 0;
  virtual void upload(void* destination, std::size_t bytes, const Fill& fill) = 0;
  virtual void download(const void* source, std::size_t bytes, const Drain& drain) = 0;
  // Within the device, of whole elements.
  virtual void copy(void* destination, const void* source, std::size_t bytes) = 0;

  // How many elements make a fraction of a second's work. A multiple of slice_alignment.
  virtual i64 slice_length(const Program& program) const = 0;
  static constexpr i64 slice_alignment = 4096;
  // The same for reduce(), scan() and reduce_strands(), whose rounding may depend on it. If it is
  // longer, they divide their work themselves, and call check_interrupt().
  virtual i64 ordered_slice_length(const Program& program) const { return slice_length(program); }
  // For tests: sets the additions that a launch may take, or with 0 restores them. Returns how many
  // kernels have started since the last call.
  virtual i64 limit_launches(i64 /*additions*/) { return 0; }

  // These take at most one slice, which starts at a multiple of slice_alignment, and return the
  // bits of the sites that warned, unless they leave those to collect_warnings(). Scratch space
  // comes from `memory`. reduce() waits, and so does a scan that may overflow. The other scans and
  // compact() give their state only if the program has a further slice.

  // `output` receives the range's first element at its start. A program that scatters has none.
  virtual u64 map(const Program& program, Range range, void* output) = 0;
  // `reducer` is merged with the range's elements.
  virtual u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) = 0;
  // Both at once: `output` receives the running totals, which go on from `scanner`.
  virtual u64 scan(const Program& program, Range range, Scan scan, void* scanner, void* output,
                   Memory& memory) = 0;
  // Appends the positions where a logical program is TRUE, and ops::nowhere where it is NA, to
  // the `count` that `output` holds.
  virtual u64 compact(const Program& program, Range range, i64& count, i64* output,
                      Memory& memory) = 0;
  // The index of the first maximum in each run, or NA. This range holds whole runs, and starts at
  // one.
  virtual u64 find_maxima(const Program& program, Range range, i64 run_length, i32* output) = 0;
  // The totals of this range of `strands`, which holds whole sheets unless they are wider than
  // Strands::narrow. `output` starts at the first of all.
  virtual u64 reduce_strands(const Program& program, Range range, Strands strands, Margin margin,
                             f64* output) = 0;

  // After a wait: marks the sites that have warned since the last call.
  virtual void collect_warnings() {}

  // Adds to `counts` how often each of 1 to `bins` occurs in `codes`.
  virtual void tally(const i32* codes, i64 length, i64* counts, i32 bins) = 0;

  // The two steps of ops/linkage.h: the first neighbours, and then some of the merges.
  virtual void find_neighbours(const ops::Clustering& all) = 0;
  virtual void merge_clusters(const ops::Clustering& all, i64 budget) = 0;

  // Stable, and rising. Each missing value goes to one end or the other.
  virtual void sort(Type type, const void* values, void* sorted, i64 length, Memory& memory) = 0;
  // Stable, by the low `bits` of the keys, whose other bits must not change their order.
  virtual void sort_by_key(const u64* keys, int bits, const i64* items, i64* sorted, i64 length,
                           Memory& memory) = 0;

  // All of a job, in launches that are each short, unless its report says otherwise. It waits.
  virtual LoopReport run_loop(const LoopJob& job, Memory& memory) = 0;

  virtual Twisters& twisters() = 0;

  // The numerical libraries, which start at first use and take their workspaces from `memory`.
  virtual Blas& blas(Memory& memory) = 0;
  virtual Lapack& lapack(Memory& memory) = 0;
  virtual std::unique_ptr<SparseMultiplier> open_sparse(const CompressedRows& matrix,
                                                        Memory& memory) = 0;
  // The back end's Fourier transforms, or null if it has none.
  virtual Fourier* fourier(Memory& memory) = 0;
  // The type in which all but the sparse routines take such values.
  virtual Type library_type(Type type) const = 0;
  // Null on the CPU.
  virtual UserCode* user_code() { return nullptr; }

  // Returns the policy that held before.
  virtual CompilePolicy set_compile_policy(CompilePolicy policy) = 0;
  virtual i64 compiles() const = 0;

  // The engine's own. It throws to stop the work.
  std::function<void()> check_interrupt;
};

}  // namespace gpuvec
