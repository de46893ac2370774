// The R object of gpu_generator(): a list of one external pointer.
//
// The pointer protects a record of the generator's requests, which R saves with it: see
// vignettes/formats.Rmd. A pointer with no live generator, after loading or a failed call, gets one
// by repeating them.
#pragma once

#include <memory>
#include <string>

#include "bridge/runtime/call.h"
#include "core/algorithms/generator.h"

namespace gpuvec {

// Takes the live generator from its pointer for one request. Unless commit() returns it, the
// request is as if never made.
class GeneratorLease {
 public:
  // Rejects anything but a gpu_generator.
  GeneratorLease(Call& call, SEXP generator);

  // At most once.
  NodePtr take(Output output, i64 count);
  void commit();

 private:
  Call& call_;
  SEXP pointer_;
  std::unique_ptr<Generator> generator_;
  Output output_ = Output::uniform_f64;
  i64 count_ = 0;
};

// The arguments have been checked.
SEXP new_generator(const std::string& kind, double seed, double offset, SEXP r_call);

// Its kind, seed and offset, and how many numbers it has given.
SEXP describe_generator(SEXP generator, SEXP r_call);

}  // namespace gpuvec
