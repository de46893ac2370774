// The norm of a matrix that is known only by its products, such as an inverse. R's solve() needs
// that for its condition number, and cuSOLVER has no routine for it.
#pragma once

#include <functional>

#include "core/runtime/engine.h"

namespace gpuvec {

// The matrix, or its adjoint, times a vector.
using LinearMap = std::function<NodePtr(const NodePtr&, Form)>;

// A lower bound, which is usually exact, from four to eleven products. The vectors are doubles,
// real or complex. Not finite if a product is not.
f64 estimate_one_norm(Engine& engine, Type type, i64 order, const LinearMap& apply);

}  // namespace gpuvec
