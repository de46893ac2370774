#include "cpu/backend.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/graph/type_info.h"
#include "core/runtime/host.h"
#include "core/runtime/spares.h"
#include "cpu/iterations.h"
#include "cpu/loops.h"
#include "cpu/routines.h"
#include "cpu/sort.h"
#include "cpu/twisters.h"

namespace gpuvec::cpu {
namespace {

// A team for ops/linkage.h.
struct OneThread {
  static constexpr i32 rank = 0, size = 1;
  static void sync() {}
  static ops::Neighbour least(ops::Neighbour best) { return best; }
};

// malloc() gives larger blocks back to the system, and touching fresh pages is dearer than most
// work.
constexpr std::size_t smallest_spare = std::size_t{128} << 10;

constexpr i64 usual_loop_nanoseconds = 100'000'000;

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(ThreadPool& threads) : threads_(threads) {}

  const char* name() const override { return "cpu"; }
  DeviceDescription describe() override { return {"CPU", -1, "", {}}; }
  void require_usable() override {}
  void wait() override {}
  void* library_stream() const override { return nullptr; }

  void* allocate(std::size_t bytes) override {
    if (void* spare = spares_.take(bytes)) {
      allocated_ += bytes;
      return spare;
    }
    if (bytes >= smallest_spare) drop_caches();
    void* address = std::malloc(bytes);
    if (address == nullptr) return nullptr;
    host::advise_huge_pages(address, bytes);
    allocated_ += bytes;
    return address;
  }

  void release(void* address, std::size_t bytes) noexcept override {
    if (bytes < smallest_spare || !spares_.keep(address, bytes)) std::free(address);
    allocated_ -= bytes;
  }

  void drop_caches() override { spares_.clear(std::free); }
  DeviceMemory memory() override {
    return {host::total_memory(), host::free_memory(), allocated_ + spares_.bytes()};
  }

  bool shares_host_memory() const override { return true; }

  void upload(void* destination, std::size_t bytes, const Fill& fill) override {
    in_chunks(bytes, [&](std::size_t offset, std::size_t count) {
      fill(static_cast<char*>(destination) + offset, offset, count);
    });
  }

  void download(const void* source, std::size_t bytes, const Drain& drain) override {
    in_chunks(bytes, [&](std::size_t offset, std::size_t count) {
      drain(static_cast<const char*>(source) + offset, offset, count);
    });
  }

  void copy(void* destination, const void* source, std::size_t bytes) override {
    in_chunks(bytes, [&](std::size_t offset, std::size_t count) {
      std::memcpy(static_cast<char*>(destination) + offset,
                  static_cast<const char*>(source) + offset, count);
    });
  }

  i64 slice_length(const Program& program) const override {
    constexpr i64 additions_for_each_thread = i64{1} << 27;
    const i64 tasks = additions_for_each_thread / task_length / std::max(program.cost, 8);
    return std::max<i64>(tasks, 1) * task_length * threads_.size();
  }

  u64 map(const Program& program, Range range, void* output) override {
    return cpu::map(threads_, program, range, output);
  }
  u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) override {
    return cpu::reduce(threads_, program, range, reduction, reducer);
  }
  u64 scan(const Program& program, Range range, Scan scan, void* scanner, void* output,
           Memory& /*memory*/) override {
    return cpu::scan(threads_, program, range, scan, scanner, output);
  }
  u64 compact(const Program& program, Range range, i64& count, i64* output,
              Memory& /*memory*/) override {
    return cpu::compact(threads_, program, range, count, output);
  }
  u64 find_maxima(const Program& program, Range range, i64 run_length, i32* output) override {
    return cpu::find_maxima(threads_, program, range, run_length, output);
  }
  u64 reduce_strands(const Program& program, Range range, Strands strands, Margin margin,
                     f64* output) override {
    if (range.size() * strands.length() <= 2 * slice_length(program)) {
      return cpu::reduce_strands(threads_, program, range, strands, margin, output);
    }
    return reduce_long_strands(threads_, program, range, strands, margin, output,
                               {slice_length(program), check_interrupt});
  }

  void tally(const i32* codes, i64 length, i64* counts, i32 bins) override {
    for (const i32* code = codes; code < codes + length; ++code) {
      if (*code >= 1 && *code <= bins) ++counts[*code - 1];
    }
  }

  void find_neighbours(const ops::Clustering& all) override {
    OneThread team;
    for (i32 cluster = 0; cluster < all.size; ++cluster) ops::find_neighbour(team, all, cluster);
  }

  void merge_clusters(const ops::Clustering& all, i64 budget) override {
    OneThread team;
    ops::merge_clusters(team, all, budget);
  }

  void sort(Type type, const void* values, void* sorted, i64 length, Memory& memory) override {
    cpu::sort(threads_, type, values, sorted, length, memory);
  }
  void sort_by_key(const u64* keys, int /*bits*/, const i64* items, i64* sorted, i64 length,
                   Memory& memory) override {
    cpu::sort_by_key(threads_, keys, items, sorted, length, memory);
  }

  i64 limit_launches(i64 additions) override {
    loop_nanoseconds_ = additions > 0 ? additions : usual_loop_nanoseconds;
    return 0;
  }
  LoopReport run_loop(const LoopJob& job, Memory& memory) override {
    return cpu::run_loop(threads_, job, memory, loop_nanoseconds_, check_interrupt);
  }

  Twisters& twisters() override { return *twisters_; }

  Blas& blas(Memory& /*memory*/) override { return *blas_; }
  Lapack& lapack(Memory& /*memory*/) override { return *lapack_; }
  std::unique_ptr<SparseMultiplier> open_sparse(const CompressedRows& matrix,
                                                Memory& /*memory*/) override {
    return make_sparse_multiplier(threads_, matrix);
  }
  Fourier* fourier(Memory& /*memory*/) override { return nullptr; }
  Type library_type(Type type) const override { return widened(type); }

  CompilePolicy set_compile_policy(CompilePolicy policy) override {
    return std::exchange(policy_, policy);
  }
  i64 compiles() const override { return 0; }

 private:
  template <class Copy>
  void in_chunks(std::size_t bytes, Copy copy) {
    constexpr std::size_t chunk = std::size_t{4} << 20;
    threads_.run((bytes + chunk - 1) / chunk, [&](std::size_t index) {
      copy(index * chunk, std::min(chunk, bytes - index * chunk));
    });
  }

  ThreadPool& threads_;
  std::unique_ptr<Twisters> twisters_ = make_twisters(threads_);
  std::unique_ptr<Blas> blas_ = make_blas();
  std::unique_ptr<Lapack> lapack_ = make_lapack();
  Spares spares_;
  std::size_t allocated_ = 0;
  i64 loop_nanoseconds_ = usual_loop_nanoseconds;
  CompilePolicy policy_ = CompilePolicy::when_it_pays;
};

}  // namespace

std::unique_ptr<Backend> make_backend(ThreadPool& threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace gpuvec::cpu
