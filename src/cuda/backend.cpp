#include "cuda/backend.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "core/graph/type_info.h"
#include "core/runtime/error.h"
#include "core/runtime/memory.h"
#include "cuda/clustering.h"
#include "cuda/codegen.h"
#include "cuda/copy.h"
#include "cuda/device.h"
#include "cuda/interpreter.h"
#include "cuda/iterations.h"
#include "cuda/kernel_store.h"
#include "cuda/launcher.h"
#include "cuda/pool.h"
#include "cuda/routines.h"
#include "cuda/sort.h"
#include "cuda/staging.h"
#include "cuda/tally.h"
#include "cuda/toolkit.h"
#include "cuda/twisters.h"
#include "cuda/user_code.h"

namespace gpuvec::cuda {
namespace {

static_assert(Backend::slice_alignment % tile_length(max_pairs_per_thread) == 0,
              "a slice starts at a tile");

i64 tiles_in(Range range, int pairs) {
  return (range.size() + tile_length(pairs) - 1) / tile_length(pairs);
}

i64 blocks_of(i64 threads) { return (threads + block_threads - 1) / block_threads; }

Launch launch_over(Range range, void* output) {
  Launch launch = {};
  launch.begin = range.begin;
  launch.end = range.end;
  launch.output = output;
  return launch;
}

// Null unless the program only reads one array, which needs no kernel of its own.
const void* copied_array(const Program& program) {
  const bool copies = program.code.size() == 1 && program.code[0].step() == Step::load;
  return copies ? read_as<const void*>(program.arguments.data()) : nullptr;
}

// Each thread gets enough of a run to hide the cost of merging, and long runs are shared among
// enough blocks to fill the device.
Runs divide_runs(i64 run_length, i64 runs) {
  constexpr i64 least_for_a_thread = 8;
  Runs divided = {static_cast<u32>(run_length), 1, 1};
  while (divided.lanes < block_threads && run_length >= 2 * least_for_a_thread * divided.lanes) {
    divided.lanes *= 2;
  }
  const i64 useful = run_length / (4 * least_for_a_thread * block_threads);
  divided.blocks = static_cast<u32>(std::max<i64>(1, std::min(useful, max_merging_blocks / runs)));
  return divided;
}

class CudaTwisters final : public Twisters {
 public:
  explicit CudaTwisters(cudaStream_t stream) : stream_(stream) {}

  // A round of jumps takes about as long as 200 twists.
  i64 most_segments() const override { return 256; }
  i64 least_twists() const override { return 256; }

  void jump(const u32* states, i64 count, const JumpPolynomial& polynomial, u32* later) override {
    check(jump_twisters(states, count, polynomial, later, stream_), "moving a generator on");
  }
  void run(const u32* states, i64 twists_each, i64 twists, u32* words) override {
    check(run_twisters(states, twists_each, twists, words, stream_), "running a generator");
  }

 private:
  cudaStream_t stream_;
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(Device device, DiskCache kernels, ThreadPool& threads)
      : device_(device),
        stream_(make_stream()),
        pool_(device.index, stream()),
        staging_(device.index, stream(), threads),
        kernels_(device, stream(), std::move(kernels), threads.size()),
        user_code_(make_user_code(device.architecture, stream())),
        launcher_(stream(), pool_, kernels_, check_interrupt),
        loops_(device.processors, stream(), kernels_, check_interrupt),
        twisters_(stream()) {}

  const char* name() const override { return "cuda"; }
  DeviceDescription describe() override { return describe_device(device_); }
  Versions versions() override { return find_versions(); }

  void require_usable() override {
    cuda::require_usable();
    // Another package may have changed the thread's device.
    check(cudaSetDevice(device_.index), "selecting the device");
  }

  void wait() override { wait_for(stream()); }
  double seconds_waited() const override { return WaitTimer::total.count(); }
  void* library_stream() const override { return stream(); }

  void* allocate(std::size_t bytes) override { return pool_.allocate(bytes); }
  void release(void* address, std::size_t bytes) noexcept override {
    pool_.release(address, bytes);
  }
  void drop_caches() override {
    fourier_ = nullptr;  // with its plans
    pool_.trim();
  }

  DeviceMemory memory() override {
    DeviceMemory memory = {0, 0, pool_.reserved()};
    check(cudaMemGetInfo(&memory.free, &memory.total), "measuring the device's memory");
    return memory;
  }

  bool shares_host_memory() const override { return false; }
  void upload(void* destination, std::size_t bytes, const Fill& fill) override {
    staging_.upload(destination, bytes, fill);
  }
  void download(const void* source, std::size_t bytes, const Drain& drain) override {
    const WaitTimer timer;
    staging_.download(source, bytes, drain);
    clear_suspects();
  }
  void copy(void* destination, const void* source, std::size_t bytes) override {
    check(copy_on_device({destination, source, bytes}, stream()), "copying an array");
  }

  i64 slice_length(const Program& program) const override {
    return launcher_.launch_length(program);
  }
  i64 ordered_slice_length(const Program& /*program*/) const override { return longest_slice; }
  i64 limit_launches(i64 additions) override {
    loops_.limit(additions);
    return launcher_.limit(additions);
  }

  u64 map(const Program& program, Range range, void* output) override {
    if (const void* source = copied_array(program)) {
      const char* first = static_cast<const char*>(source) + bytes_of(program.result, range.begin);
      copy(output, first, bytes_of(program.result, range.size()));
      return 0;
    }
    const Loop loop = map_loop(program);
    return launcher_.run(program, loop, launch_over(range, output), {tiles_in(range, loop.pairs)});
  }

  u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) override {
    const i64 tiles = tiles_in(range, reduction_pairs);
    const i64 blocks = std::min<i64>(tiles, blocks_for(reduction));
    const Grid grid = {blocks, (tiles + blocks - 1) / blocks, tile_length(reduction_pairs)};
    u64 warned = 0;
    with_reducer(reduction, [&](auto tag) {
      using Reducer = typename decltype(tag)::type;
      Reducer total = {};
      warned = launcher_.run(program, loop_of(reduction), launch_over(range, nullptr), grid,
                             {&total, sizeof(total)});
      static_cast<Reducer*>(reducer)->merge(total);
    });
    return warned;
  }

  u64 scan(const Program& program, Range range, Scan scan, void* scanner, void* output,
           Memory& memory) override {
    std::size_t bytes = 0;
    with_scanner(scan, [&](auto tag) { bytes = sizeof(typename decltype(tag)::type); });
    return run_scan(program, loop_of(scan), launch_over(range, output),
                    {scanner, bytes, may_overflow(scan)}, memory);
  }

  u64 compact(const Program& program, Range range, i64& count, i64* output,
              Memory& memory) override {
    return run_scan(program, compaction_loop(), launch_over(range, output), {&count, sizeof(count)},
                    memory);
  }

  u64 find_maxima(const Program& program, Range range, i64 run_length, i32* output) override {
    Launch launch = launch_over(range, output);
    const i64 runs = range.size() / run_length;
    launch.runs = divide_runs(run_length, runs);
    return launcher_.run(program, maxima_loop(), launch,
                         {blocks_of(runs * launch.runs.lanes) * launch.runs.blocks});
  }

  u64 reduce_strands(const Program& program, Range range, Strands strands, Margin margin,
                     f64* output) override {
    Launch launch = launch_over(range, output);
    launch.strands = strands;
    const i64 steps = (strands.length() + strands.lanes - 1) / strands.lanes;
    return launcher_.run(program, loop_of(margin), launch,
                         {blocks_of(range.size() * strands.lanes), steps, block_threads});
  }

  void collect_warnings() override { launcher_.collect_warnings(); }

  void tally(const i32* codes, i64 length, i64* counts, i32 bins) override {
    check(tally_codes(codes, length, counts, bins, stream()), "counting");
  }

  void find_neighbours(const ops::Clustering& all) override {
    check(launch_neighbours(all, stream()), "finding neighbours");
  }

  void merge_clusters(const ops::Clustering& all, i64 budget) override {
    check(launch_merges(all, budget, stream()), "merging clusters");
  }

  void sort(Type type, const void* values, void* sorted, i64 length, Memory& memory) override {
    with_workspace(memory, [&](void* workspace, std::size_t& bytes) {
      return radix_sort(workspace, bytes, type, values, sorted, length, stream());
    });
  }

  void sort_by_key(const u64* keys, int bits, const i64* items, i64* sorted, i64 length,
                   Memory& memory) override {
    const Buffer sorted_keys = memory.allocate(sizeof(u64) * static_cast<std::size_t>(length));
    with_workspace(memory, [&](void* workspace, std::size_t& bytes) {
      return radix_sort_by_key(workspace, bytes, keys, static_cast<u64*>(sorted_keys.get()), bits,
                               items, sorted, length, stream());
    });
  }

  LoopReport run_loop(const LoopJob& job, Memory& memory) override {
    return loops_.run(job, memory);
  }

  Twisters& twisters() override { return twisters_; }

  Blas& blas(Memory& memory) override { return started(blas_, make_blas, memory); }
  Lapack& lapack(Memory& memory) override { return started(lapack_, make_lapack, memory); }
  std::unique_ptr<SparseMultiplier> open_sparse(const CompressedRows& matrix,
                                                Memory& memory) override {
    return make_sparse_multiplier(stream(), memory, matrix);
  }
  Fourier* fourier(Memory& memory) override { return &started(fourier_, make_fourier, memory); }
  Type library_type(Type type) const override { return type; }
  UserCode* user_code() override { return user_code_.get(); }

  CompilePolicy set_compile_policy(CompilePolicy policy) override {
    return kernels_.set_policy(policy);
  }
  i64 compiles() const override { return kernels_.compiles(); }

 private:
  cudaStream_t stream() const { return stream_.get(); }

  template <class Library, class Make>
  Library& started(std::unique_ptr<Library>& library, Make make, Memory& memory) {
    if (!library) library = make(stream(), memory);
    return *library;
  }

  // Whole numbers add up alike in any order, so there all processors can have an equal share.
  int blocks_for(Reduction reduction) const {
    const int each = (reduction_blocks + device_.processors - 1) / device_.processors;
    const bool is_exact = reduction == Reduction::IntegerSum || reduction == Reduction::Tally;
    return is_exact ? each * device_.processors : reduction_blocks;
  }

  u64 run_scan(const Program& program, const Loop& loop, Launch launch, Total total,
               Memory& memory) {
    const i64 tiles = tiles_in({launch.begin, launch.end}, loop.pairs);
    const std::size_t tree_bytes =
        2 * total.bytes * first_node_of(scan_levels, static_cast<u32>(tiles));
    const Buffer tree = memory.allocate(tree_bytes);
    check(cudaMemsetAsync(tree.get(), 0, tree_bytes, stream()), "clearing a scan's workspace");
    launch.partials = tree.get();
    std::memcpy(launch.carried, total.state, total.bytes);
    if (launch.end == program.length && !total.may_overflow) total.state = nullptr;
    return launcher_.run(program, loop, launch, {tiles, 1, tile_length(loop.pairs)}, total);
  }

  // CUB first says how much it needs.
  template <class Sort>
  static void with_workspace(Memory& memory, Sort sort) {
    std::size_t bytes = 0;
    check(sort(nullptr, bytes), "sorting");
    const Buffer workspace = memory.allocate(std::max<std::size_t>(bytes, 1));
    check(sort(workspace.get(), bytes), "sorting");
  }

  Device device_;
  Stream stream_;
  Pool pool_;
  Staging staging_;
  KernelStore kernels_;
  std::unique_ptr<UserCode> user_code_;
  Launcher launcher_;
  LoopRunner loops_;
  CudaTwisters twisters_;
  std::unique_ptr<Blas> blas_;
  std::unique_ptr<Lapack> lapack_;
  std::unique_ptr<Fourier> fourier_;
};

}  // namespace

bool is_built() { return true; }

std::unique_ptr<Backend> make_backend(int index, DiskCache kernels, ThreadPool& threads,
                                      const Tell& tell) {
  try {
    const Device device = open_device(index);
    load_kernels(device, kernels, tell);
    return std::make_unique<CudaBackend>(device, std::move(kernels), threads);
  } catch (const Error& error) {
    if (error.fault() != Fault::out_of_memory) throw;
    throw Error(Fault::no_device, "the GPU's memory is full");
  }
}

std::string compile_program(const Program& program, const std::string& loop, int architecture) {
  const std::unordered_map<std::string, Loop> loops = {
#define GPUVEC_REDUCER(name) {"reduce " #name, loop_of(Reduction::name)},
#define GPUVEC_SCANNER(name, r_name) {"scan " #name, loop_of(Scan::name)},
#define GPUVEC_MARGIN(name) {"strands " #name, loop_of(Margin::name)},
      {"compact", compaction_loop()},
      {"maxima", maxima_loop()},
      GPUVEC_REDUCERS(GPUVEC_REDUCER) GPUVEC_SCANNERS(GPUVEC_SCANNER)
          GPUVEC_MARGINS(GPUVEC_MARGIN)};
#undef GPUVEC_MARGIN
#undef GPUVEC_REDUCER
#undef GPUVEC_SCANNER
  const Loop chosen = loops.count(loop) != 0 ? loops.at(loop) : map_loop(program);
  Compiled compiled = compile_source({generate_source(program, chosen), architecture});
  // The assembler only warns where it ignores a launch bound.
  if (!compiled.succeeded || compiled.log.find("ptxas") != std::string::npos)
    throw Error(Fault::cuda_error, "NVRTC failed.\n" + compiled.log);
  return std::move(compiled.image);
}

}  // namespace gpuvec::cuda
