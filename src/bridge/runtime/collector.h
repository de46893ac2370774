// Runs R's garbage collector on behalf of device memory, which R cannot see.
#pragma once

#include "core/runtime/memory.h"

namespace gpuvec {

// Collects if the memory in use has grown by a step since the last collection.
void collect_if_due(const Memory& memory);

void collect_everything(const Memory& memory);

struct Collections {
  i64 count;
  double seconds;
};
Collections collections_made();

}  // namespace gpuvec
