// R's distributions as lazy graphs.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/algorithms/entropy.h"
#include "core/runtime/engine.h"

namespace gpuvec {

struct Parameter {
  NodePtr values;    // doubles, at least one
  bool may_be_read;  // to choose the type of counts; reading a long lazy array would cost a pass
};

struct DrawRequest {
  std::string_view distribution;  // R's name, and a word for the form: "chisq ncp"
  i64 length;
  std::vector<Parameter> parameters;
  std::optional<Type> precision;  // if the caller named one
  Origin origin;                  // for the warning of invalid parameters
};

NodePtr draw(Engine& engine, Entropy& entropy, const DrawRequest& request);

// NA of the type that draw() would give, for a request with an empty parameter.
NodePtr missing_draws(const DrawRequest& request);

}  // namespace gpuvec
