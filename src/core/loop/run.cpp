#include "core/loop/run.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/graph/planner.h"
#include "core/loop/emitter.h"
#include "core/loop/job.h"

namespace gpuvec {
namespace {

using Role = LoopRegister::Role;

// `place` gives the address of each array that does not lie in scratch, from its slot and length.
LoopJob lay_out(const LoopRequest& request, bool may_pause, bool is_compiled,
                const std::function<void*(std::size_t, i64)>& place) {
  const LoopBody& body = request.body;
  LoopJob job = {body, request.launch, {}, may_pause};
  std::size_t bytes = may_pause || !is_compiled ? body.held_bytes() : 0;
  for (std::size_t slot = 0; slot < body.slots.size(); ++slot) {
    const LoopRegister& own = body.registers[body.slots[slot]];
    const LoopArgument& argument = request.arguments[slot];
    const i64 capacity = argument.values ? argument.values->length() : argument.capacity;
    if (own.role == Role::scalar) {
      job.slots.push_back(bit_cast<Slot>(argument.scalar));
    } else if (own.role == Role::local) {
      job.slots.push_back({bytes, static_cast<u64>(capacity)});
      const bool has_room = is_compiled && is_kept_in_thread(own, may_pause);
      if (!has_room) bytes += (bytes_of(own.type, capacity) + 15) / 16 * 16;
    } else {
      void* address = place(slot, own.role == Role::output ? capacity * job.count() : capacity);
      job.slots.push_back({bit_cast<u64>(address), static_cast<u64>(capacity)});
    }
  }
  job.slots.push_back({0, 0});  // C++ has no empty array.
  job.launch.thread_bytes = static_cast<i64>(bytes);
  return job;
}

// Doubling bounds the tries of a vector that grows by one element at a time.
void grow(LoopRequest& request, const LoopReport& report) {
  for (std::size_t slot = 0; slot < request.arguments.size(); ++slot) {
    i32& capacity = request.arguments[slot].capacity;
    if (report.needs[slot] <= capacity) continue;
    capacity = std::min(std::max(report.needs[slot], 2 * capacity), LoopBody::max_capacity);
  }
}

NodePtr array_for(Engine& engine, const LoopRegister& own, const NodePtr& values, i64 length) {
  if (length == 0) return Node::empty(own.type);
  if (own.role == Role::input) return values;
  if (own.role == Role::output) {
    return Node::stored(own.type, length, engine.memory.allocate(bytes_of(own.type, length)));
  }
  return stored_copy(engine, own.role == Role::target ? values : Node::constant(i32{0}, length));
}

}  // namespace

i64 host_clock() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(now).count();
}

LoopOutcome run_iterations(Engine& engine, LoopRequest& request) {
  const LoopBody& body = request.body;
  const auto role_at = [&](std::size_t slot) { return body.registers[body.slots[slot]].role; };
  bool has_targets = false;
  for (std::size_t slot = 0; slot < body.slots.size(); ++slot) {
    if (role_at(slot) == Role::input) store(engine, request.arguments[slot].values);
    has_targets |= role_at(slot) == Role::target;
  }
  LoopOutcome outcome = {request.launch.end, 0, {}};
  for (bool may_pause = false;; engine.check_interrupt()) {
    outcome.arrays.assign(body.slots.size(), nullptr);
    const auto place = [&](std::size_t slot, i64 length) {
      const LoopRegister& own = body.registers[body.slots[slot]];
      outcome.arrays[slot] = array_for(engine, own, request.arguments[slot].values, length);
      return outcome.arrays[slot]->data();
    };
    const LoopJob job = lay_out(request, may_pause, !engine.backend->shares_host_memory(), place);
    if (job.count() == 0) return outcome;
    ++engine.counts.launches;
    const LoopReport report = engine.backend->run_loop(job, engine.memory);
    engine.has_waited();
    grow(request, report);
    may_pause |= report.is_paused != 0;
    if (report.lacks_room != 0 || report.is_paused != 0) continue;
    if (report.failure == 0) return outcome;
    outcome.end = static_cast<i64>(~report.failure >> 32);
    outcome.site = static_cast<i32>(~report.failure & 0xFFFFFFFFU);
    // Later iterations may have written their elements.
    if (!has_targets) return outcome;
    request.launch.end = outcome.end;
  }
}

i32 probe_iteration(LoopRequest& request, LoopObserver& observer,
                    const std::function<bool()>& is_enough) {
  request.launch.end = request.launch.begin + 1;
  const LoopBody& body = request.body;
  const std::pair<f64, i64> before = {observer.charged, observer.lines};
  for (;;) {
    std::vector<std::vector<Slot>> rooms;
    const auto room_of = [&](std::size_t bytes) {
      return static_cast<void*>(rooms.emplace_back(bytes / sizeof(Slot) + 1).data());
    };
    LoopJob job = lay_out(request, true, false, [&](std::size_t slot, i64 length) {
      const NodePtr& values = request.arguments[slot].values;
      return values ? values->data()
                    : room_of(bytes_of(body.registers[body.slots[slot]].type, length));
    });
    LoopReport report = {};
    job.launch.scratch =
        static_cast<char*>(room_of(static_cast<std::size_t>(job.launch.thread_bytes)));
    job.launch.report = &report;
    job.launch.clock = host_clock;
    job.launch.ticks = -1;  // It pauses at each look at the clock.
    LoopInterpreter interpreter(body, &observer);
    i32 resume = 0;
    i32 status = body_paused;
    do {
      LoopThread thread(job.launch, 0);
      status = interpreter.run(job.slots.data(), thread, job.launch.begin, resume);
    } while (status == body_paused && !is_enough());
    if (status != body_lacks_room) return status;
    grow(request, report);
    std::tie(observer.charged, observer.lines) = before;
  }
}

}  // namespace gpuvec
