#include "core/algorithms/clustering.h"

#include "core/graph/planner.h"
#include "core/linalg/library_call.h"
#include "core/runtime/transfer.h"

namespace gpuvec {

NodePtr cluster(Engine& engine, const NodePtr& gaps, const NodePtr& members, ops::Linkage linkage) {
  // Some tens of milliseconds for one block of a GPU.
  constexpr i64 distances_in_launch = i64{1} << 27;
  const i64 size = members->length();
  const NodePtr own_gaps = stored_copy(engine, gaps);
  const NodePtr own_members = stored_copy(engine, members);
  const NodePtr counts = stored_copy(engine, Node::constant(i64{0}, 2));
  const Buffer nearest = engine.memory.allocate(size * sizeof(ops::Neighbour));
  const Buffer stale = engine.memory.allocate(size * sizeof(i32));
  NodePtr merges = blank(engine, Type::f64, 3 * (size - 1));
  const ops::Clustering all = {static_cast<i32>(size),
                               linkage,
                               static_cast<f64*>(own_gaps->data()),
                               static_cast<f64*>(own_members->data()),
                               static_cast<ops::Neighbour*>(nearest.get()),
                               static_cast<i32*>(stale.get()),
                               static_cast<u64*>(counts->data()),
                               static_cast<f64*>(merges->data())};
  engine.backend->find_neighbours(all);
  engine.counts.launches += 2;
  Progress progress(engine.display);
  for (i64 done = 0; done < size - 1; read_stored(engine, *counts, {0, 1}, &done)) {
    engine.check_interrupt();
    progress.reach(static_cast<f64>(done) / static_cast<f64>(size));
    engine.backend->merge_clusters(all, distances_in_launch);
  }
  return merges;
}

}  // namespace gpuvec
