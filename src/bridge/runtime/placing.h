// The state of gpu_run(), under which gpuvec itself chooses the data for the device.
// R/mask-place.R explains an *attempt*: one call that runs there unless anything goes wrong.
#pragma once

#include <chrono>
#include <limits>
#include <string>
#include <vector>

#include "bridge/runtime/r_api.h"
#include "core/runtime/engine.h"

namespace gpuvec {

struct Placing {
  bool is_on = false;
  int fork_generation = 0;
  // The back end starts once the long calls that were left to R have cost as much as that will.
  // Both are in nanoseconds.
  f64 left_to_r = 0, start_cost = 0;
  // No call on so many elements is tried, because one has failed, and `trouble` says why.
  i64 ceiling = std::numeric_limits<i64>::max();
  std::string trouble;
  // Placed code goes on with the user's own arrays, however short. Draws take no heed of this.
  f64 lowered_least = std::numeric_limits<f64>::infinity();
  // The names that the running statement only reads, which stand for R's own functions.
  std::vector<SEXP> only_read;
  // The context or the user's call during an attempt, and otherwise null. Its frame protects it.
  SEXP attempt = nullptr;

  // How many calls have made a value that may warn.
  i64 causes = 0;

  // For gpu_profile().
  struct Tally {
    i64 placed = 0, before_start = 0, not_worth_upload = 0, above_ceiling = 0;
    std::chrono::steady_clock::duration time = {};
  } tally;
};

Placing& placing();

// The least length that gpuvec places. A single number is a kernel's argument, and never placed.
i64 least_placed();

// Whether the user has asked for all to be placed that can be, whatever that costs.
bool places_all();

// Whether a call on `length` elements, which would take R `nanoseconds`, should go to the device.
// It starts the back end once that pays.
bool may_place(i64 length, f64 nanoseconds);

// After an attempt on `length` elements has failed for a reason that R's function will not meet.
void note_trouble(const std::string& fault, const std::string& message, i64 length);

// Computes every element for the sake of its warnings.
void settle(Engine& engine, const NodePtr& node);

// Keeps a lazy value that may warn, until a pass has computed it or settle_kept() does. The others
// concern the values that calls have made since `causes` was `mark`.
void keep_unsettled(Engine& engine, NodePtr node);
void settle_kept(Engine& engine, i64 mark = 0);
void drop_unsettled(i64 mark = 0);
bool has_unsettled();

// Raises the warnings of the values computed so far. With `all`, it first computes those that may
// still warn, and tells of the back end if that is due.
void raise_placed_warnings(bool all);

}  // namespace gpuvec
