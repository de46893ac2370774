// Runs a range of a compiled loop's iterations. It changes none of its arguments.
#pragma once

#include <functional>
#include <vector>

#include "core/loop/interpreter.h"
#include "core/runtime/engine.h"

namespace gpuvec {

// For one slot. An input or a target has `values`, and another array a `capacity` to start from.
struct LoopArgument {
  c128 scalar = {0, 0};  // its bytes
  NodePtr values;
  i32 capacity = 0;
};

// The fields of `launch` before `scratch` are set.
struct LoopRequest {
  const LoopBody& body;
  std::vector<LoopArgument> arguments;
  LoopLaunch launch;
};

struct LoopOutcome {
  i64 end;   // of the iterations that are done
  i32 site;  // at which the next has failed, or 0
  // By slot: each target as those iterations leave it, and each output, with room for all.
  std::vector<NodePtr> arrays;
};

// The capacities in `request` grow as far as the iterations need.
LoopOutcome run_iterations(Engine& engine, LoopRequest& request);

// Runs the first iteration of `request` by the interpreter, on arrays in the host's memory, and
// writes its targets in place. It gives up once `is_enough`, which it asks every thousand turns,
// and then returns body_paused. Otherwise it returns what the body does.
i32 probe_iteration(LoopRequest& request, LoopObserver& observer,
                    const std::function<bool()>& is_enough);

}  // namespace gpuvec
