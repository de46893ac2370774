#include "cuda/kernel_store.h"

#include <algorithm>
#include <exception>
#include <optional>

#include "core/runtime/background.h"
#include "core/runtime/error.h"
#include "cuda/nvrtc.h"
#include "cuda/status.h"
#include "cuda/toolkit.h"

namespace gpuvec::cuda {
namespace {

// An expression is interpreted until it has lost about as long as a kernel takes to load.
constexpr double seconds_to_lose = 1e-4;
// Work of this size that comes a second time is taken to be a loop.
constexpr i64 long_launch = i64{1} << 16;

// Each takes some 100 MB while it works.
constexpr int most_compilers = 12;

constexpr std::size_t max_entries = 2048;

}  // namespace

// A model and not a clock, so that a script compiles the same kernels in every run.
double KernelStore::interpreter_seconds(const Program& program, i64 elements) const {
  constexpr double latency_of_instruction = 2e-7;
  constexpr double processor_seconds_of_instruction = 5e-10;
  constexpr double processor_seconds_of_addition = 2e-11;
  const auto instructions = static_cast<double>(program.code.size());
  const double of_element = instructions * processor_seconds_of_instruction +
                            program.cost * processor_seconds_of_addition;
  return instructions * latency_of_instruction +
         static_cast<double>(elements) * of_element / device_.processors;
}

KernelStore::Entry& KernelStore::entry_for(const Program& program, const Loop& loop) {
  std::string key(reinterpret_cast<const char*>(program.code.data()),
                  program.code.size() * sizeof(Instruction));
  key += loop.name;
  if (entries_.size() >= max_entries && entries_.count(key) == 0) {
    wait_for(stream_);  // A module must outlive its launches.
    entries_.clear();
  }
  return entries_[key];
}

std::string KernelStore::key_of(const std::string& source) {
  if (fingerprint_.empty()) fingerprint_ = compiler_fingerprint(device_.architecture);
  return fingerprint_ + '\n' + source;
}

std::unique_ptr<Module> KernelStore::load(const std::string& source,
                                          std::shared_ptr<Build>* build) {
  const std::string key = key_of(source);
  if (const std::optional<std::string> image = disk_.find(key)) {
    return std::make_unique<Module>(*image, generated_kernel_name);
  }
  const auto compile = [device = device_, disk = disk_, key, source] {
    const std::string image = nvrtc::compile(source, device.architecture);
    disk.insert(key, image);
    check(cudaSetDevice(device.index), "selecting the device");
    return std::make_unique<Module>(image, generated_kernel_name);
  };
  const auto own = std::make_shared<Build>();
  const auto task = [compile, own] {
    try {
      own->module = compile();
    } catch (const Error& error) {
      own->lacked_memory = error.fault() == Fault::out_of_memory;
    } catch (const std::exception&) {
      own->lacked_memory = true;
    }
    own->is_done = true;
  };
  std::unique_ptr<Module> module;
  if (build != nullptr && background::start(task, std::clamp(threads_ - 1, 1, most_compilers))) {
    *build = own;
  } else {
    module = compile();
  }
  ++compiles_;
  return module;
}

std::shared_ptr<const Module> KernelStore::obtain(const std::string& source) {
  if (loops_.size() >= max_entries / 8) loops_.clear();
  std::shared_ptr<const Module>& kept = loops_[source];
  if (!kept) kept = load(source);
  return kept;
}

const Module* KernelStore::choose(const Program& program, const Loop& loop, i64 elements) {
  if (policy_ == CompilePolicy::never) return nullptr;
  Entry& entry = entry_for(program, loop);
  const bool forced = policy_ == CompilePolicy::always;
  if (entry.build && forced) background::finish();
  if (entry.build) {
    if (!entry.build->is_done) return nullptr;
    const std::shared_ptr<Build> build = std::move(entry.build);
    entry = {};
    entry.module = std::move(build->module);
    entry.failed = !entry.module && !build->lacked_memory;
  }
  if (entry.module || (entry.failed && !forced)) return entry.module.get();

  entry.seconds_lost += interpreter_seconds(program, elements);
  entry.long_launches += static_cast<int>(elements >= long_launch);
  if (!forced && entry.seconds_lost < seconds_to_lose && entry.long_launches < 2) return nullptr;
  try {
    entry.module = load(generate_source(program, loop), forced ? nullptr : &entry.build);
  } catch (const Error& error) {
    if (forced || !is_usable()) throw;
    // The interpreter gives the same answer. gpu_check() shows what is wrong with NVRTC.
    entry.failed = error.fault() != Fault::out_of_memory;
    // A collection may make room. If it has not, the kernel must earn its next try anew.
    if (!entry.failed && !std::exchange(entry.lacked_memory, true)) throw;
    entry.seconds_lost = 0;
    entry.long_launches = 0;
  }
  return entry.module.get();
}

}  // namespace gpuvec::cuda
