// Runs a loop's body on the host, line by line, with the bits that its text would give there. It
// is the CPU back end's way to run one, and every back end's way to look into a few iterations.
#pragma once

#include <vector>

#include "core/loop/body.h"

namespace gpuvec {

// Sees what a probe's iterations do.
class LoopObserver {
 public:
  virtual ~LoopObserver() = default;

  // Stands in for R's tape.
  virtual f64 answer(i32 place, Request request) = 0;
  virtual void record(i32 place, f64 value) = 0;

  f64 charged = 0;  // R's modelled nanoseconds
  i64 lines = 0;
};

class LoopInterpreter {
 public:
  explicit LoopInterpreter(const LoopBody& body, LoopObserver* observer = nullptr);

  // As a Body of ops/iteration.h. After a pause it must go on with the same iteration.
  i32 run(const Slot* slots, LoopThread& thread, i64 iteration, i32& resume);

  struct Machine;
  struct Line {
    // Returns the next line, or null when the body must return.
    const Line* (*run)(const Line*, Machine&);
    int target, index, site;
    int operands[5];
  };

 private:
  void bind(const Slot* slots, const LoopThread& thread, i64 iteration);

  const LoopBody& body_;
  LoopObserver* observer_;
  std::vector<Line> lines_;
  std::vector<Slot> registers_;
  std::vector<int> bound_;  // the registers that an iteration starts by setting
  i32 warned_ = 0;
};

}  // namespace gpuvec
