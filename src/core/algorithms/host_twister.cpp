#include "core/algorithms/host_twister.h"

#include <algorithm>
#include <numeric>

namespace gpuvec {

HostTwister::HostTwister(int words_used, const u32* words) : used(words_used), state() {
  std::copy_n(words, state.size(), state.begin());
  read_digits();
}

void HostTwister::read_digits() {
  std::transform(state.begin(), state.end(), digits_.begin(),
                 [](u32 word) { return ops::tempered(word) >> 16; });
}

void HostTwister::twist() {
  std::array<u32, std::size_t{2}* ops::twister_words> words = {};
  std::copy(state.begin(), state.end(), words.begin());
  for (int k = 0; k < ops::twister_words; ++k)
    words[k + ops::twister_words] =
        ops::twisted(words[k], words[k + 1], words[k + ops::twister_lag]);
  std::copy(words.begin() + ops::twister_words, words.end(), state.begin());
  read_digits();
}

// An attempt keeps as many low bits of its digits as the bound needs, and fails if those are too
// large. It is written either way, since a branch on that could not be predicted.
void HostTwister::draw_below(const u32* bounds, i64 count, u32* draws) {
  int next = used;
  const auto next_digit = [&] {
    if (next == ops::twister_words) {
      twist();
      next = 0;
    }
    return digits_[next++];
  };
  u32 mask = 0;
  for (i64 k = 0; k < count;) {
    const u32 most = bounds[k] - 1;
    // Neighbouring bounds mostly need the same bits.
    if (most > mask || most <= mask / 2) mask = most > 0 ? ~u32{0} >> __builtin_clz(most) : 0;
    u32 attempt = next_digit();
    if (mask >= 0xFFFF) attempt = attempt << 16 | next_digit();
    draws[k] = attempt & mask;
    k += static_cast<i64>((attempt & mask) <= most);
  }
  used = next;
}

std::vector<i32> HostTwister::sample(i32 members, i32 count) {
  std::vector<i32> left(members);
  std::iota(left.begin(), left.end(), 1);
  std::vector<i32> picked(count);
  constexpr i32 block = 1024;
  std::array<u32, block> bounds = {};
  std::array<u32, block> places = {};
  for (i32 done = 0; done < count;) {
    const i32 size = std::min(block, count - done);
    for (i32 k = 0; k < size; ++k) bounds[k] = static_cast<u32>(members - done - k);
    draw_below(bounds.data(), size, places.data());
    for (i32 k = 0; k < size; ++k) {
      picked[done++] = left[places[k]];
      left[places[k]] = left[bounds[k] - 1];
    }
  }
  return picked;
}

}  // namespace gpuvec
