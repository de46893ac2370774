#include "core/algorithms/twister.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

namespace gpuvec {
namespace {

constexpr int degree = 19937;
// The exponents of the characteristic polynomial's lower terms, by the Berlekamp-Massey algorithm.
constexpr std::array<int, 134> lower_terms = {
    0,     1189,  1416,  1585,  1643,  1870,  2493,  2773,  3000,  3227,  3454,  3681,  3908,
    4135,  4362,  4753,  5661,  6337,  6569,  7129,  7477,  7525,  7583,  7752,  7979,  8206,
    9505,  9901,  9969,  10128, 10693, 10761, 10920, 11089, 11147, 11157, 11215, 11321, 11374,
    11384, 11485, 11611, 11712, 11717, 11838, 11881, 11944, 11997, 12277, 12335, 12393, 12504,
    12509, 12620, 12673, 12731, 12736, 12789, 12905, 12958, 12963, 13137, 13185, 13190, 13243,
    13301, 13412, 13528, 13533, 13639, 13697, 13760, 13813, 13866, 14093, 14151, 14209, 14320,
    14325, 14436, 14547, 14552, 14605, 14721, 14774, 14779, 14953, 15001, 15006, 15059, 15117,
    15228, 15344, 15349, 15455, 15513, 15576, 15629, 15682, 15909, 15967, 16025, 16136, 16141,
    16252, 16363, 16368, 16421, 16537, 16590, 16595, 16817, 16822, 16875, 16933, 17044, 17160,
    17271, 17329, 17445, 17498, 17725, 17783, 17841, 17952, 18068, 18179, 18237, 18406, 18633,
    18691, 18860, 19087, 19314};

// It has room for a square. Bit k is the coefficient of t^k.
using Polynomial = std::array<u64, std::size_t{2} * (degree / 64 + 1)>;

void add_shifted(Polynomial& sum, u64 bits, int shift) {
  sum[shift / 64] ^= bits << shift % 64;
  if (shift % 64 != 0) sum[shift / 64 + 1] ^= bits >> (64 - shift % 64);
}

bool has_term(const Polynomial& polynomial, int exponent) {
  return (polynomial[exponent / 64] >> exponent % 64 & 1) != 0;
}

// The two highest terms are over 64 apart, so a whole word can be reduced at a time.
Polynomial square_of(const Polynomial& root) {
  Polynomial square = {};
  for (int k = 0; k < degree; ++k) add_shifted(square, static_cast<u64>(has_term(root, k)), 2 * k);
  for (int word = static_cast<int>(square.size()) - 1; word >= degree / 64; --word) {
    const int lowest = std::max(64 * word, degree);
    const u64 excess = square[word] >> lowest % 64;
    add_shifted(square, excess, lowest);
    for (const int term : lower_terms) add_shifted(square, excess, lowest - degree + term);
  }
  return square;
}

// The polynomial for a jump of 2^doublings twists.
const JumpPolynomial& jump_polynomial(std::size_t doublings) {
  static std::vector<JumpPolynomial> known;
  static Polynomial latest = {};
  if (known.empty()) add_shifted(latest, 1, ops::twister_words);
  while (known.size() <= doublings) {
    JumpPolynomial& rows = known.emplace_back();
    for (int k = 0; k < degree; ++k) {
      const int place = k % ops::twister_words;
      rows.bits[k / ops::twister_words][place / 32] |= static_cast<u32>(has_term(latest, k))
                                                       << place % 32;
    }
    latest = square_of(latest);
  }
  return known[doublings];
}

}  // namespace

NodePtr twister_words(Engine& engine, const u32* state, i64 twists) {
  Backend& backend = *engine.backend;
  Twisters& twisters = backend.twisters();
  std::size_t doublings = 0;
  const i64 least_each = std::max(twisters.least_twists(), twists / twisters.most_segments());
  while ((i64{1} << doublings) < least_each) ++doublings;
  const i64 twists_each = i64{1} << doublings;
  const i64 segments = std::max<i64>(1, (twists + twists_each - 1) / twists_each);

  const i64 length = (twists + 1) * ops::twister_words;
  Buffer words = engine.memory.allocate(bytes_of(Type::i32, length));
  const Buffer starts = engine.memory.allocate(bytes_of(Type::i32, segments * ops::twister_words));
  auto* states = static_cast<u32*>(starts.get());
  const std::size_t state_bytes = bytes_of(Type::i32, ops::twister_words);
  backend.upload(states, state_bytes, [=](void* staging, std::size_t offset, std::size_t bytes) {
    std::memcpy(staging, reinterpret_cast<const char*>(state) + offset, bytes);
  });
  backend.copy(words.get(), states, state_bytes);
  for (i64 known = 1; known < segments; known *= 2) {
    twisters.jump(states, std::min(known, segments - known), jump_polynomial(doublings++),
                  states + known * ops::twister_words);
  }
  if (twists > 0) {
    twisters.run(states, twists_each, twists, static_cast<u32*>(words.get()) + ops::twister_words);
  }
  ++engine.counts.launches;
  return Node::stored(Type::i32, length, std::move(words));
}

}  // namespace gpuvec
