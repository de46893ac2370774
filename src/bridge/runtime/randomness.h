// Calls that draw: from R's generator, or from a gpu_generator().
#pragma once

#include <functional>
#include <optional>

#include "bridge/runtime/call.h"
#include "core/algorithms/entropy.h"

namespace gpuvec {

// Draws a key for a stream from R's own generator.
i64 draw_key();

// It draws `key` unless an earlier try of the call has.
class EntropyOfR final : public Entropy {
 public:
  explicit EntropyOfR(std::optional<i64>& key) : key_(&key) {}

  i64 key() override { return key_->has_value() ? **key_ : key_->emplace(draw_key()); }

 private:
  std::optional<i64>* key_;
};

// Like Call::run(). `generator` is the user's argument, where NULL means R's own. Either moves on
// only if the body asks it for something, and only once if the body runs twice.
SEXP run_with_entropy(SEXP r_call, SEXP generator,
                      const std::function<SEXP(Call&, Entropy&)>& body);

}  // namespace gpuvec
