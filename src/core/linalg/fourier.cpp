#include "core/linalg/fourier.h"

#include <algorithm>

#include "core/linalg/library_call.h"

namespace gpuvec {
namespace {

constexpr std::size_t max_axes = 3;
// For one call with several runs. cuFFT refuses 2^31 elements in runs that have a large prime
// factor, and its workspace for those is several times the data.
constexpr i64 most_for_a_batch = i64{1} << 26;
// For one call with several axes, likewise. Going axis by axis costs a transpose for each.
constexpr i64 most_for_an_array = i64{1} << 28;

NodePtr transform(Engine& engine, Fourier& fourier, const NodePtr& values,
                  const std::vector<i64>& extents, i64 count, bool inverse) {
  for (const i64 extent : extents) fourier.require_extent(extent);
  const Type type = engine.backend->library_type(values->type());
  const i64 length = values->length();
  // Lazy values are computed straight into the result's memory, and transformed there.
  const bool is_ready = values->is_stored() && values->type() == type;
  const NodePtr result =
      is_ready ? blank(engine, type, length) : writable(engine, {values, length, 1}).node;
  const i64 each = length / count;
  in_slices(engine, {0, count}, std::max<i64>(most_for_a_batch / each, 1), [&](Range batch) {
    const auto start_in = [&](const NodePtr& node) {
      return static_cast<char*>(node->data()) + bytes_of(type, batch.begin * each);
    };
    fourier.transform({type, extents, batch.size()}, inverse, start_in(is_ready ? values : result),
                      start_in(result));
  });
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
  if (extents.size() <= max_axes && values->length() <= most_for_an_array) {
    return transform(engine, fourier, values, extents, 1, inverse);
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
