#include "cpu/twisters.h"

#include <algorithm>
#include <array>

namespace gpuvec::cpu {
namespace {

constexpr int words = ops::twister_words;

// A state, and room for the next.
using Window = std::array<u32, std::size_t{2} * words>;

void twist(Window& window) {
  for (int k = 0; k < words; ++k) {
    window[words + k] = ops::twisted(window[k], window[k + 1], window[k + ops::twister_lag]);
  }
}

void slide(Window& window) { std::copy_n(&window[words], words, window.begin()); }

class ThreadedTwisters final : public Twisters {
 public:
  explicit ThreadedTwisters(ThreadPool& threads) : threads_(threads) {}

  // A jump takes about as long as 2,000 twists.
  i64 most_segments() const override { return std::max(4, threads_.size()); }
  i64 least_twists() const override { return 4096; }

  void jump(const u32* states, i64 count, const JumpPolynomial& polynomial, u32* later) override {
    threads_.run(count, [&](std::size_t index) {
      Window window = {};
      std::array<u32, words> sum = {};
      std::copy_n(states + index * words, words, window.begin());
      for (const auto& row : polynomial.bits) {
        twist(window);
        for (int term = 0; term < words; ++term) {
          if ((row[term / 32] >> term % 32 & 1) == 0) continue;
          for (int k = 0; k < words; ++k) sum[k] ^= window[term + k];
        }
        slide(window);
      }
      std::copy(sum.begin(), sum.end(), later + index * words);
    });
  }

  void run(const u32* states, i64 twists_each, i64 twists, u32* output) override {
    threads_.run((twists + twists_each - 1) / twists_each, [&](std::size_t index) {
      Window window = {};
      std::copy_n(states + index * words, words, window.begin());
      const i64 first = static_cast<i64>(index) * twists_each;
      for (i64 made = first; made < std::min(first + twists_each, twists); ++made) {
        twist(window);
        slide(window);
        std::copy_n(window.begin(), words, output + made * words);
      }
    });
  }

 private:
  ThreadPool& threads_;
};

}  // namespace

std::unique_ptr<Twisters> make_twisters(ThreadPool& threads) {
  return std::make_unique<ThreadedTwisters>(threads);
}

}  // namespace gpuvec::cpu
