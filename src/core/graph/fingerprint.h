// A digest of how a node was made. Two nodes with one fingerprint have the same values, whether or
// not either has been stored since. With 128 bits, a chance match is not a practical concern.
#pragma once

#include "ops/types.h"

namespace gpuvec {

class Fingerprint {
 public:
  // Unlike any other.
  static Fingerprint unique() {
    static u64 made = 0;
    return Fingerprint().with(~++made);
  }

  Fingerprint with(u64 word) const { return with(word, word); }
  Fingerprint with(Fingerprint part) const { return with(part.low_, part.high_); }
  bool operator==(Fingerprint other) const { return low_ == other.low_ && high_ == other.high_; }

 private:
  // The finaliser of SplitMix64.
  static u64 mixed(u64 x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31);
  }

  Fingerprint with(u64 low, u64 high) const {
    Fingerprint next;
    next.low_ = mixed(mixed(low_ + 1) ^ low);
    next.high_ = mixed(mixed(high_ + 2) + high);
    return next;
  }

  u64 low_ = 0, high_ = 0;
};

}  // namespace gpuvec
