#include "bridge/object/uploads.h"

#include <algorithm>
#include <array>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/type_info.h"
#include "core/runtime/host.h"

namespace gpuvec {
namespace {

constexpr int slots = 128;
// Temporary vectors pass through too, and must not pile up. So more than a few that have not been
// reused, as a data frame's columns are at first, get only a share of the room.
constexpr int most_unused = 8;
constexpr std::size_t unused_share = 8;

struct Sighting {
  SEXP vector = nullptr;
  std::size_t sample = 0;
  bool operator==(const Sighting& other) const {
    return vector == other.vector && sample == other.sample;
  }
};

struct Entry {
  Sighting sighting;
  NodePtr node;
  i64 last_use = 0;
  bool was_reused = false;
};

struct Cache {
  bool is_open = false;
  std::array<Entry, slots> entries;
  SEXP holder = nullptr;  // a list with each entry's vector
  std::array<Sighting, slots> met;
  i64 clock = 0, sightings = 0;
  // How many more uploads were kept in vain than reused, as where a loop changes its vector.
  int losses = 0;
};

Cache& cache() {
  static auto* const state = new Cache();
  return *state;
}

// It has no vector if `x` is not in memory.
Sighting sighting_of(SEXP x) {
  const auto* bytes = static_cast<const char*>(DATAPTR_OR_NULL(x));
  if (bytes == nullptr) return {};
  const std::size_t size = size_of(type_in_r(TYPEOF(x)));
  const auto length = static_cast<std::size_t>(Rf_xlength(x));
  std::size_t sample = length;
  for (std::size_t k = 0; k < length; k += length <= 1024 ? 1 : length / 64) {
    sample = sample * 31 + std::hash<std::string_view>()({bytes + k * size, size});
  }
  return {x, sample};
}

void drop(Entry& entry) {
  if (!entry.node) return;
  cache().losses += static_cast<int>(!entry.was_reused);
  SET_VECTOR_ELT(cache().holder, &entry - cache().entries.data(), R_NilValue);
  entry = {};
}

Entry* entry_for(const Sighting& sighting) {
  for (Entry& entry : cache().entries) {
    if (entry.node && entry.sighting == sighting) return &entry;
  }
  return nullptr;
}

// Drops entries until one more of `bytes` fits in `room`: first those that were never reused, and
// of each kind the least recently used.
void make_room(std::size_t bytes, std::size_t room) {
  std::vector<Entry*> kept;
  int unused = 0;
  for (Entry& entry : cache().entries) {
    if (entry.node && !MAYBE_SHARED(entry.sighting.vector)) drop(entry);  // Only this holds it.
    if (!entry.node) continue;
    kept.push_back(&entry);
    bytes += entry.node->bytes();
    unused += static_cast<int>(!entry.was_reused);
  }
  std::sort(kept.begin(), kept.end(), [](const Entry* a, const Entry* b) {
    return std::pair(a->was_reused, a->last_use) > std::pair(b->was_reused, b->last_use);
  });
  const auto is_full = [&] {
    return kept.size() == slots || bytes > (unused >= most_unused ? room / unused_share : room);
  };
  for (; !kept.empty() && is_full(); --unused) {
    bytes -= kept.back()->node->bytes();
    drop(*kept.back());
    kept.pop_back();
  }
}

}  // namespace

bool open_upload_cache(bool is_open) {
  if (!is_open && cache().is_open) forget_uploads();
  return std::exchange(cache().is_open, is_open);
}

bool is_upload_cache_open() { return cache().is_open; }

void forget_uploads() {
  for (Entry& entry : cache().entries) drop(entry);
  cache().met = {};
  cache().losses = 0;
}

NodePtr kept_upload(SEXP x) {
  Entry* entry = cache().is_open ? entry_for(sighting_of(x)) : nullptr;
  if (entry == nullptr) return nullptr;
  entry->last_use = ++cache().clock;
  entry->was_reused = true;
  cache().losses = std::max(cache().losses - 1, -4 * most_unused);
  return entry->node;
}

void keep_upload(const Engine& engine, SEXP x, NodePtr node) {
  Cache& state = cache();
  const Sighting sighting = state.is_open ? sighting_of(x) : Sighting();
  if (sighting.vector == nullptr) return;
  if (state.holder == nullptr) {
    state.holder = safely([] {
      SEXP list = Rf_allocVector(VECSXP, slots);
      R_PreserveObject(list);
      return list;
    });
  }
  // The cache may be all that keeps a vector alive.
  static const std::size_t host_share = host::total_memory() / 8;
  make_room(node->bytes(), std::min(engine.memory.limit() / 2, host_share));
  auto* const free = std::find_if(state.entries.begin(), state.entries.end(),
                                  [](const Entry& entry) { return !entry.node; });
  SET_VECTOR_ELT(state.holder, free - state.entries.begin(), x);
  *free = {sighting, std::move(node), ++state.clock, false};
}

bool is_worth_keeping(SEXP x) {
  Cache& state = cache();
  const Sighting sighting = state.is_open ? sighting_of(x) : Sighting();
  if (sighting.vector == nullptr) return false;
  if (entry_for(sighting) != nullptr) return true;
  if (std::find(state.met.begin(), state.met.end(), sighting) != state.met.end()) {
    return state.losses < 2;
  }
  state.met[state.sightings++ % slots] = sighting;
  return false;
}

}  // namespace gpuvec
