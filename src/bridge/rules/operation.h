// From the name of an R function to a node.
#pragma once

#include <optional>
#include <string_view>

#include "bridge/runtime/call.h"

namespace gpuvec {

// An operation, and the type to which its operands are converted.
struct Operation {
  Op op;
  Type type;
};

// For operands of this common type. Empty if the device has no such operation.
std::optional<Operation> find_operation(std::string_view name, int arity, Type type);

NodePtr apply(const Call& call, Operation operation, NodePtr x);

// Recycles both operands to `length`.
NodePtr apply(const Call& call, Operation operation, NodePtr x, NodePtr y, i64 length);

}  // namespace gpuvec
