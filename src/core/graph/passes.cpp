#include "core/graph/passes.h"

#include <algorithm>
#include <type_traits>
#include <utility>

namespace gpuvec {
namespace {

// Returns the bits that the launches are known to have set.
template <class Launch>
u64 run_pass(Engine& engine, const Program& program, Range range, Launch launch, i64 slice_length) {
  if (range.size() == 0) return 0;
  ++engine.counts.launches;
  u64 warned = 0;
  in_slices(engine, range, slice_length, [&](Range slice) { warned |= launch(slice); });
  mark_raised(program.sites, warned);
  engine.expect_warnings(program.sites);
  return warned;
}

// After a pass over all of `program`. R code that ran between its slices may have stored a node.
void adopt_kept(const Program& program) {
  for (const auto& [node, copy] : program.kept) {
    if (node->kind() == Node::Kind::apply && copy->data() != nullptr)
      node->store(copy->give_up_memory());
  }
}

template <class Launch>
u64 run_pass(Engine& engine, const Program& program, Range range, Launch launch) {
  return run_pass(engine, program, range, launch, engine.backend->slice_length(program));
}

}  // namespace

void map(Engine& engine, const Program& program, Range range, void* output) {
  run_pass(engine, program, range, [&](Range slice) {
    const std::size_t offset = bytes_of(program.result, slice.begin - range.begin);
    return engine.backend->map(program, slice, static_cast<char*>(output) + offset);
  });
  if (range.size() == program.length) adopt_kept(program);
}

void copy(Engine& engine, const Node& node, void* output) {
  constexpr i64 slice_bytes = i64{1} << 30;
  engine.counts.launches += static_cast<i64>(node.length() > 0);
  in_slices(engine, {0, static_cast<i64>(node.bytes())}, slice_bytes, [&](Range slice) {
    engine.backend->copy(static_cast<char*>(output) + slice.begin,
                         static_cast<const char*>(node.data()) + slice.begin,
                         static_cast<std::size_t>(slice.size()));
  });
}

void scatter(Engine& engine, const Program& program) {
  run_pass(engine, program, {0, program.length},
           [&](Range slice) { return engine.backend->map(program, slice, nullptr); });
}

void reduce(Engine& engine, const Program& program, Reduction reduction, void* reducer) {
  run_pass(
      engine, program, {0, program.length},
      [&](Range slice) { return engine.backend->reduce(program, slice, reduction, reducer); },
      engine.backend->ordered_slice_length(program));
  adopt_kept(program);
  if (program.length > 0) engine.has_waited();
}

bool scan(Engine& engine, const Program& program, Scan scan, void* output) {
  bool overflowed = false;
  with_scanner(scan, [&](auto tag) {
    using Scanner = typename decltype(tag)::type;
    Scanner scanner = {};
    const auto launch = [&](Range slice) {
      auto* totals = static_cast<typename Scanner::Element*>(output) + slice.begin;
      return engine.backend->scan(program, slice, scan, &scanner, totals, engine.memory);
    };
    const u64 bits = run_pass(engine, program, {0, program.length}, launch,
                              engine.backend->ordered_slice_length(program));
    overflowed = (bits & overflow_risk_bit) != 0;
    if constexpr (std::is_same_v<Scanner, ops::RunningIntegerSum>)
      overflowed = scanner.overflowed();
  });
  adopt_kept(program);
  if (may_overflow(scan)) engine.has_waited();
  return overflowed;
}

void compact(Engine& engine, const Program& program, i64* output) {
  i64 count = 0;
  run_pass(engine, program, {0, program.length}, [&](Range slice) {
    return engine.backend->compact(program, slice, count, output, engine.memory);
  });
  adopt_kept(program);
}

void find_maxima(Engine& engine, const Program& program, i64 run_length, i32* output) {
  const auto launch = [&](Range slice) {
    return engine.backend->find_maxima(program, slice, run_length,
                                       output + slice.begin / run_length);
  };
  run_pass(engine, program, {0, program.length}, launch,
           engine.backend->slice_length(program) / run_length * run_length);
  adopt_kept(program);
}

void reduce_strands(Engine& engine, const Program& program, Strands strands, Margin margin,
                    f64* output) {
  // However long the strands are, a slice needs enough of them to fill the device.
  const i64 wanted =
      engine.backend->ordered_slice_length(program) / std::min<i64>(strands.length(), 4096);
  const i64 unit = strands.width > Strands::narrow ? 1 : strands.width;
  const auto launch = [&](Range slice) {
    return engine.backend->reduce_strands(program, slice, strands, margin, output);
  };
  run_pass(engine, program, {0, program.length / strands.sheet * strands.width}, launch,
           std::max<i64>(wanted / unit, 1) * unit);
  adopt_kept(program);
}

}  // namespace gpuvec
