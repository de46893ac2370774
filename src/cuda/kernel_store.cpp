#include "cuda/kernel_store.h"

#include <optional>

#include "core/runtime/error.h"
#include "cuda/nvrtc.h"
#include "cuda/status.h"
#include "cuda/toolkit.h"

namespace gpuvec::cuda {
namespace {

// An expression is interpreted until the time lost would have paid for something better.
constexpr double seconds_to_compile = 0.1;
constexpr double seconds_to_load = 0.0005;

// Work of this size that comes a second time is taken to be a loop, and compiled at once.
constexpr i64 large_launch = i64{1} << 25;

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
         static_cast<double>(elements) * of_element / processors_;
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

std::unique_ptr<Module> KernelStore::load(const std::string& source, bool may_compile) {
  const std::string key = compiler_fingerprint(architecture_) + '\n' + source;
  std::optional<std::string> image = disk_.find(key);
  if (!image) {
    if (!may_compile) return nullptr;
    image = nvrtc::compile(source, architecture_);
    ++compiles_;
    disk_.insert(key, *image);
  }
  return std::make_unique<Module>(*image, generated_kernel_name);
}

std::shared_ptr<const Module> KernelStore::obtain(const std::string& source) {
  if (loops_.size() >= max_entries / 8) loops_.clear();
  std::shared_ptr<const Module>& kept = loops_[source];
  if (!kept) kept = load(source, true);
  return kept;
}

const Module* KernelStore::choose(const Program& program, const Loop& loop, i64 elements) {
  if (policy_ == CompilePolicy::never) return nullptr;
  Entry& entry = entry_for(program, loop);
  const bool forced = policy_ == CompilePolicy::always;
  if (entry.module || (entry.failed && !forced)) return entry.module.get();

  entry.seconds_lost += interpreter_seconds(program, elements);
  entry.large_launches += static_cast<int>(elements >= large_launch);
  const bool pays = forced || entry.seconds_lost >= seconds_to_compile || entry.large_launches > 1;
  if (!pays && (entry.sought_on_disk || entry.seconds_lost < seconds_to_load)) return nullptr;
  try {
    entry.sought_on_disk = true;
    entry.module = load(generate_source(program, loop), pays);
  } catch (const Error& error) {
    if (forced || !is_usable()) throw;
    // The interpreter gives the same answer. gpu_check() shows what is wrong with NVRTC.
    entry.failed = error.fault() != Fault::out_of_memory;
    // A collection may make room. If it has not, the kernel must earn its next try anew.
    if (!entry.failed && !std::exchange(entry.lacked_memory, true)) throw;
    entry.seconds_lost = 0;
    entry.large_launches = 0;
  }
  return entry.module.get();
}

}  // namespace gpuvec::cuda
