// Agglomerative clustering with a list of nearest neighbours (Anderberg 1973, Murtagh 1983), and
// the updates of Lance and Williams (1967).
//
// Each cluster has the number of its first member, and remembers the nearest of those after it. Of
// equal distances the first wins, which gives R's merges where they tie.
//
// A *team* of threads works on each merge together: one block on a GPU, and one thread on the CPU.
// It has a `rank` and a `size`, sync(), and least(), which gives all its threads the best of their
// candidates.
#pragma once

#include "ops/iteration.h"

namespace gpuvec::ops {

enum class Linkage : i32 { ward, single, complete, average, mcquitty, median, centroid };

struct Neighbour {
  f64 gap;
  i32 index;

  GPUVEC_FN bool beats(Neighbour other) const {
    return gap < other.gap || (gap == other.gap && index < other.index);
  }
};

// The index of a cluster that has been merged into another, and of no neighbour at all.
constexpr i32 merged_away = -1, no_neighbour = 0x7fffffff;

struct Clustering {
  i32 size;
  Linkage linkage;
  f64* gaps;  // as in dist(); infinite for a cluster that has gone
  f64* members;
  Neighbour* nearest;
  i32* stale;   // the clusters whose neighbour a merge has changed
  u64* counts;  // of the merges so far, and of `stale`
  f64* merges;  // for each: the two clusters, from one, and their distance

  // For i < j.
  GPUVEC_FN f64& gap(i64 i, i64 j) const { return gaps[i * (2 * i64{size} - i - 3) / 2 + j - 1]; }
};

// The terms of the distance from a third cluster to the union of `a` and `b`.
struct LinkageTerms {
  f64 to_a, to_b, between;
  f64 in_a, in_b, in_third;
};

GPUVEC_FN f64 linked(Linkage linkage, LinkageTerms t) {
  const f64 both = t.in_a + t.in_b;
  switch (linkage) {
    case Linkage::ward:
      return ((t.in_a + t.in_third) * t.to_a + (t.in_b + t.in_third) * t.to_b -
              t.in_third * t.between) /
             (both + t.in_third);
    case Linkage::single:
      return fmin(t.to_a, t.to_b);
    case Linkage::complete:
      return fmax(t.to_a, t.to_b);
    case Linkage::average:
      return (t.in_a * t.to_a + t.in_b * t.to_b) / both;
    case Linkage::mcquitty:
      return (t.to_a + t.to_b) / 2;
    case Linkage::median:
      return ((t.to_a + t.to_b) - t.between / 2) / 2;
    default:
      return (t.in_a * t.to_a + t.in_b * t.to_b - t.in_a * t.in_b * t.between / both) / both;
  }
}

// The first of the least of gap_at(k), for k from `begin` up to `end`.
template <class Team, class Gaps>
GPUVEC_FN Neighbour first_least(Team& team, i32 begin, i32 end, Gaps gap_at) {
  Neighbour best = {infinity<f64>(), no_neighbour};
#ifdef __CUDA_ARCH__
#pragma unroll 4
#endif
  for (i32 k = begin + team.rank; k < end; k += team.size) {
    const f64 gap = gap_at(k);
    if (gap < best.gap) best = {gap, k};
  }
  return team.least(best);
}

template <class Team>
GPUVEC_FN void find_neighbour(Team& team, const Clustering& all, i32 cluster) {
  const Neighbour found =
      first_least(team, cluster + 1, all.size, [&](i32 k) { return all.gap(cluster, k); });
  if (team.rank == 0) all.nearest[cluster] = found;
}

// Gives `a` the distances of its union with the later `b`, and lists the stale neighbours.
template <class Team>
GPUVEC_FN void unite(Team& team, const Clustering& all, i32 a, i32 b, f64 between) {
  for (i32 k = team.rank; k < all.size; k += team.size) {
    const Neighbour near = all.nearest[k];
    if (near.index == merged_away || k == a || k == b) continue;
    f64& to_a = k < a ? all.gap(k, a) : all.gap(a, k);
    f64& to_b = k < b ? all.gap(k, b) : all.gap(b, k);
    const f64 gap =
        linked(all.linkage, {to_a, to_b, between, all.members[a], all.members[b], all.members[k]});
    to_a = gap;
    if (k < b) to_b = infinity<f64>();
    if (k < a && gap < near.gap) {
      all.nearest[k] = {gap, a};
    } else if (near.index == a || near.index == b) {
      all.stale[shared::add(&all.counts[1], 1)] = k;
    }
  }
}

// Merges until one cluster is left, or it has read about `budget` distances.
template <class Team>
GPUVEC_FN void merge_clusters(Team& team, const Clustering& all, i64 budget) {
  for (auto done = static_cast<i64>(all.counts[0]); done < all.size - 1 && budget > 0; ++done) {
    const auto [between, a] =
        first_least(team, 0, all.size, [&](i32 k) { return all.nearest[k].gap; });
    const i32 b = all.nearest[a].index;
    unite(team, all, a, b, between);
    team.sync();
    const auto stale = static_cast<i64>(shared::read(&all.counts[1]));
    team.sync();
    if (team.rank == 0) {
      all.gap(a, b) = infinity<f64>();
      all.members[a] += all.members[b];
      all.nearest[b] = {infinity<f64>(), merged_away};
      all.merges[3 * done] = a + 1;
      all.merges[3 * done + 1] = b + 1;
      all.merges[3 * done + 2] = between;
      all.counts[0] = done + 1;
      all.counts[1] = 0;
    }
    team.sync();
    find_neighbour(team, all, a);
    for (i64 k = 0; k < stale; ++k) find_neighbour(team, all, all.stale[k]);
    team.sync();
    budget -= (stale + 8) * all.size;
  }
}

}  // namespace gpuvec::ops
