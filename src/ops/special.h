// The other operations: special and complex functions, distributions and draws.
#pragma once

#include "ops/closed_forms.h"
#include "ops/complex_math.h"
#include "ops/gamma.h"
#include "ops/quantiles.h"
#include "ops/random_counts.h"
#include "ops/random_gamma.h"
#include "ops/random_sample.h"
#include "ops/twister.h"
