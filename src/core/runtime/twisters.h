// What a back end does for the Mersenne Twister. core/algorithms/twister.h explains the method.
#pragma once

#include "ops/twister.h"

namespace gpuvec {

// A polynomial over the field of two elements, of a degree below 19,937. Row r has the coefficients
// from t^(624 r) on, which are those that meet the words of twist r.
struct JumpPolynomial {
  static constexpr int rows = 32, row_words = 20;
  u32 bits[rows][row_words];  // NOLINT(modernize-avoid-c-arrays): a kernel's parameter
};

// States lie side by side, 624 words each.
class Twisters {
 public:
  Twisters() = default;
  Twisters(const Twisters&) = delete;
  Twisters& operator=(const Twisters&) = delete;
  virtual ~Twisters() = default;

  // The work is cut into at most so many segments, each of at least so many twists.
  virtual i64 most_segments() const = 0;
  virtual i64 least_twists() const = 0;

  // Writes the states that lie as far on from `count` others as the polynomial says.
  virtual void jump(const u32* states, i64 count, const JumpPolynomial& polynomial, u32* later) = 0;
  // Writes the words of `twists` twists. Each state makes `twists_each` of them in turn.
  virtual void run(const u32* states, i64 twists_each, i64 twists, u32* words) = 0;
};

}  // namespace gpuvec
