// Where the randomness of one call comes from.
#pragma once

#include "core/graph/node.h"

namespace gpuvec {

// A sampler's operation, with a key and each position before its parameters.
template <class... Parameters>
NodePtr keyed(Op op, Type type, i64 key, i64 length, const Parameters&... parameters) {
  return Node::apply(op, type,
                     {Node::constant(key, length), Node::position(length), parameters...});
}

class Entropy {
 public:
  Entropy() = default;
  Entropy(const Entropy&) = delete;
  Entropy& operator=(const Entropy&) = delete;
  virtual ~Entropy() = default;

  // The same each time.
  virtual i64 key() = 0;

  // Strictly between 0 and 1.
  virtual NodePtr uniforms(Type type, i64 length) {
    return keyed(Op::uniform, type, key(), length);
  }
  virtual NodePtr normals(Type type, i64 length) {
    return keyed(Op::draw_normal, type, key(), length);
  }
};

}  // namespace gpuvec
