// R's values as the arguments of users' C code. Nothing is converted if that could lose a value.
#pragma once

#include "bridge/runtime/call.h"
#include "gpuvec.h"

namespace gpuvec {

// GPUVEC_ANY unless `x` is an operand.
gpuvec_type c_type_of(SEXP x);

// These throw for GPUVEC_ANY, and for numbers that are not in the enumeration.
Type machine_type(gpuvec_type type);
SEXPTYPE r_type_for(gpuvec_type type);

enum class Access { read, write };

NodePtr array_argument(Call& call, SEXP x, const char* argument, gpuvec_type type);

// A stored node with the same values. One for writing is new, unless nothing else holds `node`.
NodePtr in_memory(Call& call, NodePtr node, Access access);

// Writes one value of machine_type(type).
void number_argument(Call& call, SEXP x, const char* argument, gpuvec_type type, void* value);

i64 whole_argument(Call& call, SEXP x, const char* argument, i64 lowest, i64 highest);

// Throws Fault::unsupported on the CPU.
UserCode& user_code_for(Call& call, const std::string& name);

}  // namespace gpuvec
