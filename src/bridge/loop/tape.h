// R's own samplers, for compiled loops whose draws R must make. R/loop-random.R names them in this
// order. The caller brackets these with GetRNGstate() and PutRNGstate().
#pragma once

#include "ops/iteration.h"

namespace gpuvec {

f64 draw_in_r(const Request& request);

}  // namespace gpuvec
