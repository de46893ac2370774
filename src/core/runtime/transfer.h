// Moves values between the device and the host. The host holds them as R does: single precision
// is widened or narrowed on the way, so only half as many bytes cross the bus.
#pragma once

#include <functional>
#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// Returns the host's elements in a range, which stay valid until it is called again.
using HostReader = std::function<const void*(Range)>;

// Asks `read` for at most `piece_length` elements at a time.
NodePtr upload(Engine& engine, Type type, i64 length, const HostReader& read, i64 piece_length);
NodePtr upload(Engine& engine, Type type, i64 length, const void* host);

// Like upload(), for a node that dies before `host` changes. Copies nothing if it need not.
NodePtr borrow(Engine& engine, Type type, i64 length, const void* host);

// A lazy node is computed in pieces, and not stored. The range starts at a multiple of
// Backend::slice_alignment.
void download(Engine& engine, const NodePtr& node, Range range, void* host);

// A few elements, as doubles. Like the result of a reduction, they do not count as a transfer.
std::vector<f64> read_at(Engine& engine, const NodePtr& node, const std::vector<i64>& positions);
// The same for a short range of a stored node, in its own type.
void read_stored(Engine& engine, const Node& node, Range range, void* host);

}  // namespace gpuvec
