#include "cpu/backend.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <utility>
#include <vector>

#include "core/host.h"
#include "core/type_info.h"
#include "cpu/interpreter.h"

namespace gpuvec::cpu {
namespace {

// One thread's share at a time. Reductions merge these in order, so the number of threads does
// not change a result.
constexpr i64 task_length = i64{1} << 15;

std::size_t tasks_in(Range range) {
  return static_cast<std::size_t>((range.size() + task_length - 1) / task_length);
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(ThreadPool& threads) : threads_(threads) {}

  const char* name() const override { return "cpu"; }
  DeviceDescription describe() override { return {"CPU", -1, "", {}, {}}; }
  void require_usable() override {}
  void wait() override {}

  void* allocate(std::size_t bytes) override {
    void* address = std::malloc(bytes);
    if (address == nullptr) return nullptr;
    host::advise_huge_pages(address, bytes);
    allocated_ += bytes;
    return address;
  }

  void release(void* address, std::size_t bytes) noexcept override {
    std::free(address);
    allocated_ -= bytes;
  }

  void drop_caches() override {}
  DeviceMemory memory() override { return {host::total_memory(), host::free_memory(), allocated_}; }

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

  i64 slice_length(const Program& program) const override {
    constexpr i64 additions_for_each_thread = i64{1} << 27;
    const i64 tasks = additions_for_each_thread / task_length / std::max(program.cost, 8);
    return std::max<i64>(tasks, 1) * task_length * threads_.size();
  }

  u64 map(const Program& program, Range range, void* output) override {
    return in_blocks(program, range, [&](Interpreter& interpreter, Range block, std::size_t) {
      const std::size_t offset = bytes_of(program.result, block.begin - range.begin);
      interpreter.write(block, static_cast<char*>(output) + offset);
    });
  }

  u64 reduce(const Program& program, Range range, Reduction reduction, void* reducer) override {
    u64 warned = 0;
    with_reducer(reduction, [&](auto tag) {
      using Reducer = typename decltype(tag)::type;
      warned = reduce_into(program, range, *static_cast<Reducer*>(reducer));
    });
    return warned;
  }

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

  // Calls work(interpreter, block, task) over the range; returns the sites that warned.
  template <class Work>
  u64 in_blocks(const Program& program, Range range, Work work) {
    std::atomic<u64> warned = 0;
    threads_.run(tasks_in(range), [&](std::size_t task) {
      Interpreter interpreter(program);
      const i64 first = range.begin + static_cast<i64>(task) * task_length;
      const i64 end = std::min(first + task_length, range.end);
      for (i64 begin = first; begin < end; begin += Interpreter::block_length) {
        work(interpreter, Range{begin, std::min(begin + Interpreter::block_length, end)}, task);
      }
      warned |= interpreter.warned();
    });
    return warned;
  }

  template <class Reducer>
  u64 reduce_into(const Program& program, Range range, Reducer& total) {
    std::vector<Reducer> partials(tasks_in(range));
    const u64 warned =
        in_blocks(program, range, [&](Interpreter& interpreter, Range block, std::size_t task) {
          const auto* elements =
              static_cast<const typename Reducer::Element*>(interpreter.view(block));
          Reducer partial = partials[task];
          for (i64 i = 0; i < block.size(); ++i) partial.add(elements[i]);
          partials[task] = partial;
        });
    for (const Reducer& partial : partials) total.merge(partial);
    return warned;
  }

  ThreadPool& threads_;
  std::size_t allocated_ = 0;
  CompilePolicy policy_ = CompilePolicy::when_it_pays;
};

}  // namespace

std::unique_ptr<Backend> make_backend(ThreadPool& threads) {
  return std::make_unique<CpuBackend>(threads);
}

}  // namespace gpuvec::cpu
