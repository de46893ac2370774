// A library's sequence of random numbers, read in arrays of any length.
#pragma once

#include <memory>
#include <utility>

#include "core/runtime/engine.h"

namespace gpuvec {

// Saved generators hold these numbers.
enum class Output { uniform_f64 = 1, uniform_f32 = 2, normal_f64 = 3, normal_f32 = 4 };

class Sequence {
 public:
  Sequence() = default;
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  virtual ~Sequence() = default;

  // Writes the next numbers to the back end's memory. Uniforms lie in (0, 1]. Normals come in
  // pairs.
  virtual void write(Output output, void* destination, i64 count) = 0;
};

class Generator {
 public:
  explicit Generator(std::unique_ptr<Sequence> sequence) : sequence_(std::move(sequence)) {}

  // `count` is positive. If either throws, the position in the sequence is lost.
  NodePtr take(Engine& engine, Output output, i64 count);
  // The same calls of the library, in little memory.
  void skip(Engine& engine, Output output, i64 count);

 private:
  NodePtr take_spare(Output output);
  NodePtr generate(Engine& engine, Output output, i64 count, bool keep);

  std::unique_ptr<Sequence> sequence_;
  // The second of a pair of normals, which starts the next request if that is of its kind.
  NodePtr spare_;
  Output spare_output_ = Output::normal_f64;
};

}  // namespace gpuvec
