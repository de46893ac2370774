// Sorting, and what rests on it. Every sort is stable.
#pragma once

#include <vector>

#include "core/runtime/engine.h"

namespace gpuvec {

// Real or whole numbers in rising order, with each missing one at one end or the other.
NodePtr sort_values(Engine& engine, const NodePtr& values);
// The same without the missing ones.
NodePtr sort_present(Engine& engine, const NodePtr& values);

// Unsigned numbers of so many bits.
struct SortKey {
  NodePtr keys;
  int bits;
};

// Appends the keys of `values`: one, or two for complex numbers.
void add_sort_keys(std::vector<SortKey>& keys, const NodePtr& values);

// For order(): real or whole numbers, with NA and NaN tied at one end.
SortKey rank_key(const NodePtr& values, bool missing_last);

// The positions that sort the first key, with ties settled by the next, and so on.
NodePtr sorting_positions(Engine& engine, const std::vector<SortKey>& keys);

// TRUE where every key equals those of some earlier element.
NodePtr find_duplicates(Engine& engine, const std::vector<SortKey>& keys);

}  // namespace gpuvec
