#include "cuda/user_code.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "cuda/copy.h"
#include "cuda/library_support.h"
#include "cuda/module.h"
#include "cuda/resources.h"

namespace gpuvec::cuda {
namespace {

// Short copies and then a kernel. As a graph they cost the host a third of what two launches do.
class CopyingGraph {
 public:
  CopyingGraph(const ShortCopies& copies, const Module& module, const LaunchShape& shape,
               void** arguments) {
    constexpr const char* doing = "making a graph";
    cudaGraph_t graph = nullptr;
    check(cudaGraphCreate(&graph, 0), doing);
    graph_.reset(graph);
    check(cudaGraphAddKernelNode(&copy_node_, graph, nullptr, 0, &copies.launch()), doing);
    kernel_node_ = module.add_to(graph, copy_node_, shape, arguments);
    cudaGraphExec_t instance = nullptr;
    check(cudaGraphInstantiateWithFlags(&instance, graph, 0), doing);
    instance_.reset(instance);
  }

  // Launches that are still waiting keep the values that they were given.
  void launch(const ShortCopies& copies, const Module& module, const LaunchShape& shape,
              void** arguments, cudaStream_t stream) const {
    check(cudaGraphExecKernelNodeSetParams(instance_.get(), copy_node_, &copies.launch()),
          "updating a graph");
    module.update_in(instance_.get(), kernel_node_, shape, arguments);
    check(cudaGraphLaunch(instance_.get(), stream), "launching a kernel");
  }

 private:
  Owned<cudaGraph_t, cudaGraphDestroy> graph_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> instance_;
  cudaGraphNode_t copy_node_ = nullptr, kernel_node_ = nullptr;
};

class Kernel final : public LoadedKernel {
 public:
  Kernel(const std::string& image, const std::string& symbol, std::string name, cudaStream_t stream)
      : module_(image, symbol.c_str()),
        name_(std::move(name)),
        stream_(stream),
        max_threads_(module_.max_threads()),
        max_shared_bytes_(module_.allow_all_shared_memory()) {}

  // A module must outlive its launches.
  ~Kernel() override {
    if (is_usable()) cudaStreamSynchronize(stream_);
  }

  u32 max_threads() const override { return max_threads_; }
  u32 max_shared_bytes() const override { return max_shared_bytes_; }

  void launch(const std::vector<Copy>& copies, const LaunchShape& shape,
              void** arguments) override {
    const bool is_empty = std::count(shape.grid.begin(), shape.grid.end(), 0) > 0;
    if (has_run_ && !is_empty && ShortCopies::suit(copies.data(), copies.size())) {
      const ShortCopies together(copies.data(), copies.size());
      if (!graph_) graph_.emplace(together, module_, shape, arguments);
      graph_->launch(together, module_, shape, arguments, stream_);
    } else {
      for (const Copy& copy : copies) check(copy_on_device(copy, stream_), "copying an array");
      if (is_empty) return;
      module_.launch(shape, arguments, stream_);
    }
    suspect(name_);
    // Most faults show at the first launch, which is therefore worth a wait.
    if (!std::exchange(has_run_, true)) wait_for(stream_);
  }

 private:
  Module module_;
  std::optional<CopyingGraph> graph_;
  std::string name_;
  cudaStream_t stream_;
  u32 max_threads_, max_shared_bytes_;
  bool has_run_ = false;
};

struct LibraryNames {
  const char *file, *prefix, *suffix;
  StatusCheck require;
  bool has_pointer_mode;
};

// In the order of Library.
constexpr std::array<LibraryNames, 3> libraries = {
    {{GPUVEC_CUBLAS_NAME, "cublas", "_v2", {"cuBLAS", 3}, true},
     {GPUVEC_CUSOLVER_NAME, "cusolverDn", "", {"cuSOLVER", 2}, false},
     {GPUVEC_CUSPARSE_NAME, "cusparse", "", {"cuSPARSE", 2}, true}}};

class CudaUserCode final : public UserCode {
 public:
  CudaUserCode(int architecture, cudaStream_t stream)
      : architecture_(architecture), stream_(stream) {}

  int architecture() const override { return architecture_; }
  bool is_usable() const noexcept override { return cuda::is_usable(); }

  std::unique_ptr<LoadedKernel> load(const std::string& image, const std::string& symbol,
                                     const std::string& name) override {
    return std::make_unique<Kernel>(image, symbol, name, stream_);
  }

  void* handle(Library library, int cuda_version) override {
    if (cuda_version != 0 && cuda_version / 1000 != CUDART_VERSION / 1000) {
      throw Error(Fault::unsupported,
                  "This code was built with CUDA " + std::to_string(cuda_version / 1000) +
                      ", so it cannot use the library handles of gpuvec, which was built with "
                      "CUDA " GPUVEC_CUDA_VERSION ". Install both with one toolkit.");
    }
    const LibraryNames& names = libraries.at(static_cast<std::size_t>(library));
    const SharedLibrary opened = SharedLibrary::of_toolkit(names.file);
    const auto name = [&](const char* verb) {
      return names.prefix + std::string(verb) + names.suffix;
    };
    OwnedHandle& owned = handles_.at(static_cast<std::size_t>(library));
    if (!owned) {
      owned = create(names.require, opened.find<int(Handle*)>(name("Create").c_str()),
                     opened.find<int(Handle)>(name("Destroy").c_str()));
    }
    // The last borrower may have changed these. The first also resets cuBLAS's workspace.
    const auto set_stream = opened.find<int(Handle, cudaStream_t)>(name("SetStream").c_str());
    names.require(set_stream(owned.get(), stream_));
    if (names.has_pointer_mode) {
      constexpr int on_host = 0;
      const auto set_mode = opened.find<int(Handle, int)>(name("SetPointerMode").c_str());
      names.require(set_mode(owned.get(), on_host));
    }
    return owned.get();
  }

  void check(int status, const std::string& name) override {
    suspect(name);
    // A client's code cannot be run again, so its lack of memory is a failure like any other.
    cuda::check(static_cast<cudaError_t>(status), ("running `" + name + "`").c_str(),
                Fault::cuda_error);
  }

  void finish(const std::string& name) override {
    check(cudaDeviceSynchronize(), name);
    clear_suspects();
  }

 private:
  int architecture_;
  cudaStream_t stream_;
  std::array<OwnedHandle, libraries.size()> handles_;
};

}  // namespace

std::unique_ptr<UserCode> make_user_code(int architecture, cudaStream_t stream) {
  return std::make_unique<CudaUserCode>(architecture, stream);
}

}  // namespace gpuvec::cuda
