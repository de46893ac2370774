#include "cpu/loops.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>
#include <vector>

#include "core/graph/type_info.h"
#include "cpu/interpreter.h"

namespace gpuvec::cpu {
namespace {

struct Tasks {
  Range range;
  i64 length = task_length;

  std::size_t count() const {
    return static_cast<std::size_t>((range.size() + length - 1) / length);
  }
  Range operator[](std::size_t task) const {
    const i64 begin = range.begin + static_cast<i64>(task) * length;
    return {begin, std::min(begin + length, range.end)};
  }
};

// Calls work(interpreter, block, task) over the tasks; returns the sites that warned.
template <class Work>
u64 in_blocks(ThreadPool& threads, const Program& program, Tasks tasks, Work work) {
  std::atomic<u64> warned = 0;
  threads.run(tasks.count(), [&](std::size_t task) {
    Interpreter interpreter(program);
    const Tasks blocks = {tasks[task], Interpreter::block_length};
    for (std::size_t block = 0; block < blocks.count(); ++block) {
      work(interpreter, blocks[block], task);
    }
    warned |= interpreter.warned();
  });
  return warned;
}

template <class Reducer>
Reducer with_block(Reducer reducer, Interpreter& interpreter, Range block, int /*terms*/) {
  const auto* elements = static_cast<const typename Reducer::Element*>(interpreter.view(block));
  for (i64 i = 0; i < block.size(); ++i) ops::feed(reducer, elements[i], block.begin + i);
  return reducer;
}

ops::Sums with_block(ops::Sums sums, Interpreter& interpreter, Range block, int terms) {
  interpreter.view(block);
  for (int k = 0; k < terms; ++k) {
    const f64* elements = interpreter.term(k);
    ops::CompensatedSum sum = sums.of[k];
    for (i64 i = 0; i < block.size(); ++i) sum.add(elements[i]);
    sums.of[k] = sum;
  }
  return sums;
}

template <class Reducer>
u64 reduce_into(ThreadPool& threads, const Program& program, Range range, Reducer& total) {
  std::vector<Reducer> partials(Tasks{range}.count());
  const auto add = [&](Interpreter& interpreter, Range block, std::size_t task) {
    partials[task] = with_block(partials[task], interpreter, block, program.terms);
  };
  const u64 warned = in_blocks(threads, program, {range}, add);
  for (const Reducer& partial : partials) total.merge(partial);
  return warned;
}

// The elements wait in `output` while the total before each task is found.
template <class Scanner>
u64 scan_into(ThreadPool& threads, const Program& program, Range range, Scanner& total,
              typename Scanner::Element* output) {
  const Tasks tasks = {range};
  std::vector<Scanner> partials(tasks.count());
  std::atomic<bool> at_risk = false;
  const auto add = [&](Interpreter& interpreter, Range block, std::size_t task) {
    auto* elements = output + (block.begin - range.begin);
    interpreter.write(block, elements);
    Scanner partial = partials[task];
    for (i64 i = 0; i < block.size(); ++i) {
      partial.add(elements[i]);
      if (ops::risks_overflow(partial, elements[i])) at_risk = true;
    }
    partials[task] = partial;
  };
  const u64 warned = in_blocks(threads, program, tasks, add);
  for (Scanner& partial : partials) total.merge(std::exchange(partial, total));
  threads.run(tasks.count(), [&](std::size_t task) {
    Scanner running = partials[task];
    const Range own = tasks[task];
    for (i64 i = own.begin - range.begin; i < own.end - range.begin; ++i) {
      running.add(output[i]);
      output[i] = running.value();
    }
  });
  return at_risk ? warned | overflow_risk_bit : warned;
}

i32 index_in_run(const ops::FirstMaximum& found, i64 run_begin) {
  return found.index == 0 ? ops::na_integer : static_cast<i32>(found.index - run_begin);
}

template <class Total>
using StrandTotals = std::array<Total, Strands::narrow>;

// Narrow sheets are read from end to end, since a block spans many of their rows.
template <class Total>
void total_whole_sheets(Interpreter& interpreter, Range own, Strands strands, f64* output) {
  StrandTotals<Total> totals = {};
  const Range positions = {own.begin / strands.width * strands.sheet,
                           own.end / strands.width * strands.sheet};
  const Tasks blocks = {positions, Interpreter::block_length};
  i64 sheet = own.begin / strands.width;
  i64 left = strands.sheet;
  i64 strand = 0;
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    const auto* elements = static_cast<const f64*>(interpreter.view(blocks[block]));
    for (i64 i = 0, size = blocks[block].size(); i < size; ++i) {
      totals[strand].add(elements[i]);
      if (++strand == strands.width) strand = 0;
      if (--left > 0) continue;
      for (i64 k = 0; k < strands.width; ++k)
        strands.write(output, sheet, k, std::exchange(totals[k], {}));
      ++sheet;
      left = strands.sheet;
      strand = 0;
    }
  }
}

// Adds some steps of neighbouring strands, which lie in one sheet, to their totals.
template <class Total>
void add_steps(Interpreter& interpreter, Range group, Range steps, Strands strands, Total* totals) {
  const i64 start = group.begin / strands.width * strands.sheet;
  const i64 end = start + std::min(strands.sheet, steps.end * strands.width);
  const i64 first = start + steps.begin * strands.width + group.begin % strands.width;
  const bool is_unbroken = group.size() == strands.width;
  const i64 size = is_unbroken ? Interpreter::block_length : group.size();
  i64 strand = 0;
  for (i64 begin = first; begin < end; begin += is_unbroken ? size : strands.width) {
    const Range block = {begin, std::min(begin + size, end)};
    const auto* elements = static_cast<const f64*>(interpreter.view(block));
    for (i64 i = 0; i < block.size(); ++i) {
      totals[strand].add(elements[i]);
      if (++strand == group.size()) strand = 0;
    }
  }
}

// The first of these strands, with as many of its neighbours as a block spans.
Range first_group(Range own, Strands strands) {
  const i64 sheet_end = (own.begin / strands.width + 1) * strands.width;
  return {own.begin, std::min({own.end, sheet_end, own.begin + Strands::narrow})};
}

template <class Total>
void write_totals(Range own, Strands strands, const Total* totals, f64* output) {
  for (i64 k = own.begin; k < own.end; ++k) {
    strands.write(output, k / strands.width, k % strands.width, totals[k - own.begin]);
  }
}

template <class Total>
void total_side_by_side(Interpreter& interpreter, Range own, Strands strands, f64* output) {
  while (own.size() > 0) {
    const Range group = first_group(own, strands);
    StrandTotals<Total> totals = {};
    add_steps(interpreter, group, {0, strands.length()}, strands, totals.data());
    write_totals(group, strands, totals.data(), output);
    own.begin = group.end;
  }
}

}  // namespace

u64 map(ThreadPool& threads, const Program& program, Range range, void* output) {
  return in_blocks(threads, program, {range}, [&](Interpreter& interpreter, Range block, auto) {
    if (program.scatters) {
      interpreter.view(block);
    } else {
      const std::size_t offset = bytes_of(program.result, block.begin - range.begin);
      interpreter.write(block, static_cast<char*>(output) + offset);
    }
  });
}

u64 reduce(ThreadPool& threads, const Program& program, Range range, Reduction reduction,
           void* reducer) {
  u64 warned = 0;
  with_reducer(reduction, [&](auto tag) {
    using Reducer = typename decltype(tag)::type;
    warned = reduce_into(threads, program, range, *static_cast<Reducer*>(reducer));
  });
  return warned;
}

u64 scan(ThreadPool& threads, const Program& program, Range range, Scan scan, void* scanner,
         void* output) {
  u64 warned = 0;
  with_scanner(scan, [&](auto tag) {
    using Scanner = typename decltype(tag)::type;
    warned = scan_into(threads, program, range, *static_cast<Scanner*>(scanner),
                       static_cast<typename Scanner::Element*>(output));
  });
  return warned;
}

u64 compact(ThreadPool& threads, const Program& program, Range range, i64& count, i64* output) {
  std::vector<std::vector<i64>> found(Tasks{range}.count());
  const auto collect = [&](Interpreter& interpreter, Range block, std::size_t task) {
    const auto* mask = static_cast<const i32*>(interpreter.view(block));
    std::array<i64, Interpreter::block_length> positions;
    std::size_t marked = 0;
    // This loop has no branch, since a mask is often as good as random.
    for (i64 i = 0; i < block.size(); ++i) {
      positions[marked] = ops::is_na(mask[i]) != 0 ? ops::nowhere : block.begin + i;
      marked += static_cast<std::size_t>(mask[i] != 0);
    }
    found[task].insert(found[task].end(), positions.begin(), positions.begin() + marked);
  };
  const u64 warned = in_blocks(threads, program, {range}, collect);
  for (const std::vector<i64>& positions : found) {
    count = std::copy(positions.begin(), positions.end(), output + count) - output;
  }
  return warned;
}

u64 find_maxima(ThreadPool& threads, const Program& program, Range range, i64 run_length,
                i32* output) {
  if (run_length > task_length) {
    u64 warned = 0;
    for (i64 begin = range.begin; begin < range.end; begin += run_length) {
      ops::FirstMaximum found = {};
      warned |= reduce_into(threads, program, {begin, begin + run_length}, found);
      *output++ = index_in_run(found, begin);
    }
    return warned;
  }
  const Tasks tasks = {range, task_length / run_length * run_length};
  std::vector<ops::FirstMaximum> unfinished(tasks.count());
  return in_blocks(threads, program, tasks, [&](Interpreter& interpreter, Range block, auto task) {
    const auto* elements = static_cast<const f64*>(interpreter.view(block));
    ops::FirstMaximum found = unfinished[task];
    i64 run = (block.begin - range.begin) / run_length;
    for (i64 position = block.begin; position < block.end; ++run) {
      const i64 run_end = range.begin + (run + 1) * run_length;
      for (; position < std::min(run_end, block.end); ++position) {
        found.add(elements[position - block.begin], position);
      }
      if (position < run_end) break;
      output[run] = index_in_run(std::exchange(found, {}), run_end - run_length);
    }
    unfinished[task] = found;
  });
}

u64 reduce_strands(ThreadPool& threads, const Program& program, Range range, Strands strands,
                   Margin margin, f64* output) {
  static_assert(Strands::narrow <= Interpreter::block_length, "strands side by side are a block");
  const bool is_narrow = strands.width <= Strands::narrow;
  const i64 unit = is_narrow ? strands.width : Strands::narrow;
  const Tasks tasks = {range, std::max<i64>(task_length / strands.length() / unit, 1) * unit};
  std::atomic<u64> warned = 0;
  with_margin(margin, [&](auto tag) {
    using Total = typename decltype(tag)::type;
    const auto total = is_narrow ? total_whole_sheets<Total> : total_side_by_side<Total>;
    threads.run(tasks.count(), [&](std::size_t task) {
      Interpreter interpreter(program);
      total(interpreter, tasks[task], strands, output);
      warned |= interpreter.warned();
    });
  });
  return warned;
}

u64 reduce_long_strands(ThreadPool& threads, const Program& program, Range range, Strands strands,
                        Margin margin, f64* output, const Pauses& pauses) {
  std::vector<Range> groups;
  for (i64 first = range.begin; first < range.end; first = groups.back().end) {
    groups.push_back(first_group({first, range.end}, strands));
  }
  const i64 steps = std::max<i64>(pauses.elements / range.size(), 1);
  std::atomic<u64> warned = 0;
  with_margin(margin, [&](auto tag) {
    std::vector<typename decltype(tag)::type> totals(static_cast<std::size_t>(range.size()));
    for (i64 step = 0; step < strands.length(); step += steps) {
      if (step > 0) pauses.check_interrupt();
      threads.run(groups.size(), [&](std::size_t task) {
        Interpreter interpreter(program);
        add_steps(interpreter, groups[task], {step, step + steps}, strands,
                  totals.data() + (groups[task].begin - range.begin));
        warned |= interpreter.warned();
      });
    }
    write_totals(range, strands, totals.data(), output);
  });
  return warned;
}

}  // namespace gpuvec::cpu
