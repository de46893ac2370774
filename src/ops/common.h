// The operations that most kernels are made of. NVRTC parses for one thread at a time, and these
// take it half as long as the whole table.
#pragma once

#include "ops/arithmetic.h"
#include "ops/choice.h"
#include "ops/convert.h"
#include "ops/logic.h"
#include "ops/order.h"
#include "ops/positions.h"
#include "ops/power.h"
#include "ops/rounding.h"
