#include "cuda/backend.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "core/error.h"
#include "cuda/codegen.h"
#include "cuda/device.h"
#include "cuda/interpreter.h"
#include "cuda/kernel_store.h"
#include "cuda/nvrtc.h"
#include "cuda/pool.h"
#include "cuda/staging.h"

namespace gpuvec::cuda {
namespace {

static_assert(Backend::slice_alignment % tile_length(max_pairs_per_thread) == 0,
              "a slice starts at a tile");

using ReducerBytes = std::array<u64, max_reducer_bytes / sizeof(u64)>;

// On the device, shared by all launches: they run one after another.
struct Workspace {
  u64 warned;
  u32 arrivals;
  std::array<ReducerBytes, max_reduction_blocks> partials;
};

// In pinned memory. A reduction writes here directly, which saves a copy and its latency.
struct Mailbox {
  ReducerBytes reducer;
  u64 warned;
};

unsigned tiles_in(Range range, int pairs) {
  return static_cast<unsigned>((range.size() + tile_length(pairs) - 1) / tile_length(pairs));
}

class CudaBackend final : public Backend {
 public:
  CudaBackend(Device device, DiskCache kernels, ThreadPool& threads)
      : device_(device),
        stream_(make_stream()),
        pool_(device.index, stream()),
        staging_(device.index, stream(), threads),
        kernels_(device.architecture, device.processors, stream(), std::move(kernels)),
        mailbox_(make_pinned(sizeof(Mailbox))),
        workspace_(static_cast<Workspace*>(pool_.allocate(sizeof(Workspace)))) {
    if (workspace_ == nullptr) throw Error(Fault::no_device, "the GPU's memory is full");
    check(cudaMemsetAsync(workspace_, 0, sizeof(Workspace), stream()), "clearing the workspace");
  }
  ~CudaBackend() override { pool_.release(workspace_); }

  const char* name() const override { return "cuda"; }
  DeviceDescription describe() override { return describe_device(device_); }

  void require_usable() override {
    cuda::require_usable();
    // Another package may have changed the thread's device.
    check(cudaSetDevice(device_.index), "selecting the device");
  }

  void wait() override { wait_for(stream()); }

  void* allocate(std::size_t bytes) override { return pool_.allocate(bytes); }
  void release(void* address, std::size_t /*bytes*/) noexcept override { pool_.release(address); }
  void drop_caches() override { pool_.trim(); }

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
    staging_.download(source, bytes, drain);
  }

  // Fixed, because the slices are part of a reduction's order.
  i64 slice_length(const Program& /*program*/) const override { return i64{1} << 28; }

  u64 map(const Program& program, Range range, void* output) override {
    const Launch launch = launch_over(range, output);
    if (const Module* kernel = kernels_.choose(program, std::nullopt, range)) {
      kernel->launch(program, launch, tiles_in(range, map_pairs(program)), stream());
    } else {
      check(interpret_map(program, launch, stream()), "launching a kernel");
    }
    return program.sites.empty() ? 0 : wait_for_warnings();
  }

  u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) override {
    const Launch launch = launch_over(range, &mailbox().reducer);
    const unsigned blocks =
        std::min<unsigned>(tiles_in(range, reduction_pairs), max_reduction_blocks);
    if (const Module* kernel = kernels_.choose(program, reduction, range)) {
      kernel->launch(program, launch, blocks, stream());
    } else {
      check(interpret_reduction(program, reduction, launch, blocks, stream()),
            "launching a kernel");
    }
    const u64 warned = program.sites.empty() ? 0 : wait_for_warnings();
    wait();
    with_reducer(reduction, [&](auto tag) {
      using Reducer = typename decltype(tag)::type;
      static_cast<Reducer*>(reducer)->merge(read_as<Reducer>(&mailbox().reducer));
    });
    return warned;
  }

  CompilePolicy set_compile_policy(CompilePolicy policy) override {
    return kernels_.set_policy(policy);
  }
  i64 compiles() const override { return kernels_.compiles(); }

 private:
  cudaStream_t stream() const { return stream_.get(); }
  Mailbox& mailbox() const { return *static_cast<Mailbox*>(mailbox_.get()); }

  Launch launch_over(Range range, void* output) const {
    return {range.begin,          range.end, output, &workspace_->warned, &workspace_->partials,
            &workspace_->arrivals};
  }

  u64 wait_for_warnings() {
    u64& warned = mailbox().warned;
    check(cudaMemcpyAsync(&warned, &workspace_->warned, sizeof(warned), cudaMemcpyDeviceToHost,
                          stream()),
          "reading a kernel's warnings");
    wait();
    if (warned != 0) {
      check(cudaMemsetAsync(&workspace_->warned, 0, sizeof(warned), stream()),
            "clearing a kernel's warnings");
    }
    return warned;
  }

  Device device_;
  Stream stream_;
  Pool pool_;
  Staging staging_;
  KernelStore kernels_;
  PinnedMemory mailbox_;
  Workspace* workspace_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(int index, DiskCache kernels, ThreadPool& threads) {
  return std::make_unique<CudaBackend>(open_device(index), std::move(kernels), threads);
}

std::string compile_program(const Program& program, std::optional<Reduction> reduction,
                            int architecture) {
  return nvrtc::compile(generate_source(program, reduction), architecture);
}

}  // namespace gpuvec::cuda
