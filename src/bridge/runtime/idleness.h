// Weighs what masks cost against the work that they find, so that R/mask-rest.R can take them off
// code that has no use for them.
//
// The *debt* is counted in look-ups of a masked name. It is modelled and not timed, so a script
// runs the same calls on the device in every run.
#pragma once

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// options(gpuvec.min_length). R words the error for a bad one.
f64 min_length();

// Adds to the debt. Returns true each time that it has grown by a hundred.
bool add_debt(int look_ups);

// The same, where the masks cannot rest. The next look-up finds the hundred.
void add_to_next_debt(int look_ups);

// A call that worked on `length` elements, on either side, pays some of it off.
void credit_work(i64 length);
inline i64 long_calls = 0;

// Whether work has outweighed the debt since this was last asked.
bool take_was_busy();

// A call of the engine does both. While wake_on_device_call is set, it also wakes the masks.
void count_device_call(i64 length);
inline bool wake_on_device_call = false;
inline i64 device_calls = 0;

}  // namespace gpuvec
