// How a kernel reports its warnings: as the bits of one word.
#pragma once

#include "ops/types.h"

namespace gpuvec {

// A scan keeps the last bit for itself.
constexpr int max_warning_sites = 63;
constexpr u64 overflow_risk_bit = u64{1} << max_warning_sites;
constexpr u8 no_site = 255;

GPUVEC_FN u64 site_bit(u8 site) { return site == no_site ? 0 : u64{1} << site; }

}  // namespace gpuvec
