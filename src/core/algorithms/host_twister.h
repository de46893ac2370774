// R's default generator on the host, for subscripts. Each takes a number of words that depends on
// those before it, so no device can make them in parallel.
#pragma once

#include <array>
#include <vector>

#include "ops/twister.h"

namespace gpuvec {

class HostTwister {
 public:
  // As .Random.seed has them: the words that have been `used` of the present `state`.
  int used;
  std::array<u32, ops::twister_words> state;

  HostTwister(int words_used, const u32* words);

  // One draw from 0 to below each of the `bounds`, which are from 1 to 2^31.
  void draw_below(const u32* bounds, i64 count, u32* draws);

  // `count` of 1 to `members`, without replacement, as sample() picks them from a table.
  std::vector<i32> sample(i32 members, i32 count);

 private:
  void twist();
  void read_digits();

  std::array<u32, ops::twister_words> digits_ = {};  // the top 16 bits of each word's draw
};

}  // namespace gpuvec
