#include "core/linalg/fourier.h"

#include <algorithm>
#include <utility>

#include "core/linalg/library_call.h"

namespace gpuvec {
namespace {

constexpr std::size_t max_axes = 3;

NodePtr transform(Engine& engine, Fourier& fourier, const NodePtr& values, std::vector<i64> extents,
                  i64 count, bool inverse) {
  const Type type = engine.backend->library_type(values->type());
  const i64 length = values->length();
  // Lazy values are computed straight into the result's memory, and transformed there.
  const bool is_ready = values->is_stored() && values->type() == type;
  const NodePtr result =
      is_ready ? blank(engine, type, length) : writable(engine, {values, length, 1}).node;
  fourier.transform({type, std::move(extents), count}, inverse,
                    (is_ready ? values : result)->data(), result->data());
  ++engine.counts.launches;
  return to_precision(result, values->type());
}

}  // namespace

NodePtr transform_runs(Engine& engine, Fourier& fourier, const NodePtr& values, i64 length,
                       bool inverse) {
  if (values->length() == 0 || length == 1) return values;
  return transform(engine, fourier, values, {length}, values->length() / length, inverse);
}

NodePtr transform_array(Engine& engine, Fourier& fourier, const NodePtr& values,
                        std::vector<i64> extents, bool inverse) {
  if (values->length() <= 1) return values;
  extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
  if (extents.size() <= max_axes) {
    return transform(engine, fourier, values, std::move(extents), 1, inverse);
  }
  // Each transpose moves the first axis to the end, so the last one restores their order.
  NodePtr result = values;
  for (const i64 extent : extents) {
    result = transform_runs(engine, fourier, result, extent, inverse);
    result = transposed({result, extent, result->length() / extent}).node;
  }
  return result;
}

}  // namespace gpuvec
