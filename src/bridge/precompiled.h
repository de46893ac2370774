// As core/precompiled.h, for the files that call R.
#include <Rcpp.h>

#include "core/precompiled.h"
