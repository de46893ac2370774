#include "bridge/runtime/placing.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "bridge/runtime/call.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/startup.h"
#include "core/algorithms/sum.h"
#include "core/graph/planner.h"
#include "core/runtime/host.h"

namespace gpuvec {
namespace {

struct Unsettled {
  NodePtr node;
  i64 cause;
};

// Never destroyed, as the nodes must not outlive the engine's memory at exit.
std::vector<Unsettled>& unsettled() {
  static auto* const kept = new std::vector<Unsettled>();
  return *kept;
}

bool is_settled(const Unsettled& kept) {
  return kept.node->inputs()[0] == nullptr || kept.node->times_computed > 0;
}

}  // namespace

Placing& placing() {
  static auto* const state = new Placing();
  return *state;
}

i64 least_placed() {
  return static_cast<i64>(
      std::clamp(std::ceil(std::min(min_length(), placing().lowered_least)), 2.0, 0x1p53));
}

bool places_all() { return min_length() <= 1; }

bool may_place(i64 length, f64 nanoseconds) {
  Placing& state = placing();
  credit_work(length);
  if (length >= state.ceiling || host::fork_generation() != state.fork_generation) {
    ++state.tally.above_ceiling;
    return false;
  }
  if (runtime_if_started() != nullptr) return true;
  state.left_to_r += nanoseconds;
  if (state.left_to_r < state.start_cost && !places_all()) {
    ++state.tally.before_start;
    return false;
  }
  // A bad setting is the user's to see, so this is no part of an attempt.
  Call::run(R_NilValue, [](Call& /*call*/) {
    runtime();
    return R_NilValue;
  });
  return true;
}

void note_trouble(const std::string& fault, const std::string& message, i64 length) {
  Placing& state = placing();
  const bool is_lasting = fault == "cuda_error" || fault == "forked";
  if (fault != "out_of_memory" && !is_lasting) return;
  ++state.tally.above_ceiling;
  state.ceiling = is_lasting ? 0 : std::min(state.ceiling, length);
  if (state.trouble.empty() && fault != "forked") state.trouble = message;
}

void settle(Engine& engine, const NodePtr& node) {
  if (!store_if_costly(engine, node)) sum(engine, compute(Op::is_na, node), {false, false});
}

void keep_unsettled(Engine& engine, NodePtr node) {
  constexpr std::size_t most = 64;
  std::vector<Unsettled>& kept = unsettled();
  kept.erase(std::remove_if(kept.begin(), kept.end(), is_settled), kept.end());
  kept.push_back({std::move(node), placing().causes});
  if (kept.size() > most) settle_kept(engine);
}

// The newest first, as its pass computes those beneath it.
void settle_kept(Engine& engine, i64 mark) {
  std::vector<Unsettled>& kept = unsettled();
  while (!kept.empty() && kept.back().cause > mark) {
    const Unsettled newest = kept.back();
    try {
      if (!is_settled(newest)) settle(engine, newest.node);
    } catch (...) {
      newest.node->times_computed = 0;  // A pass that fails has counted it as computed.
      throw;
    }
    drop_unsettled(newest.cause - 1);
  }
}

void raise_placed_warnings(bool all) {
  Runtime* started = runtime_if_started();
  if (started == nullptr) return;
  const bool has_news =
      all && (has_unsettled() || !started->engine.unread.empty() || started->must_announce_cpu);
  if (!has_news && started->engine.warnings.empty()) return;
  if (host::fork_generation() != placing().fork_generation) return;
  const bool must_announce_later = !all && std::exchange(started->must_announce_cpu, false);
  Call::run(R_NilValue, [&](Call& call) {
    Engine& engine = call.engine();
    started->must_announce_cpu = must_announce_later;
    if (all) settle_kept(engine);
    if (all) engine.read_warnings();
    return R_NilValue;
  });
}

void drop_unsettled(i64 mark) {
  while (!unsettled().empty() && unsettled().back().cause > mark) unsettled().pop_back();
}

bool has_unsettled() { return !unsettled().empty(); }

}  // namespace gpuvec
