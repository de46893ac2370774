// R's console, as long work uses it.
#pragma once

#include "core/runtime/progress.h"

namespace gpuvec {

// Throws if the user has interrupted, or a time limit has passed.
void check_interrupt();

// One line on the error stream, if options(gpuvec.progress) allows it.
Display progress_line();

}  // namespace gpuvec
