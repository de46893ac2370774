#include "core/passes.h"

#include <utility>

namespace gpuvec {
namespace {

template <class Launch>
void run_pass(Engine& engine, const Program& program, Range range, Launch launch) {
  if (range.size() == 0) return;
  ++engine.counts.launches;
  u64 warned = 0;
  in_slices(engine, range, engine.backend->slice_length(program),
            [&](Range slice) { warned |= launch(slice); });
  for (std::size_t site = 0; site < program.sites.size(); ++site) {
    if ((warned >> site & 1) != 0 && !std::exchange(program.sites[site]->reported, true)) {
      engine.warnings.push_back(program.sites[site]);
    }
  }
}

}  // namespace

void map(Engine& engine, const Program& program, Range range, void* output) {
  run_pass(engine, program, range, [&](Range slice) {
    const std::size_t offset = bytes_of(program.result, slice.begin - range.begin);
    return engine.backend->map(program, slice, static_cast<char*>(output) + offset);
  });
}

void reduce(Engine& engine, const Program& program, Reduction reduction, void* reducer) {
  run_pass(engine, program, {0, program.length},
           [&](Range slice) { return engine.backend->reduce(program, slice, reduction, reducer); });
}

}  // namespace gpuvec
