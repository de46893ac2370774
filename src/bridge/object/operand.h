// R's vectors as nodes, and nodes as gpu_arrays.
#pragma once

#include "bridge/rules/shape.h"
#include "bridge/runtime/call.h"

namespace gpuvec {

// A logical, integer, double or complex vector with no class but, perhaps, gpu_array.
bool is_operand(SEXP x);
void require_operand(const Call& call, SEXP x, const char* argument);

// Whether `x` has the class, or is a handle that gpuvec did not place by itself.
bool is_gpu_value(SEXP x);

// The same, or a gpu_sparse.
bool is_resident(SEXP x);

// The type in which `x` enters an operation.
Type type_of_operand(SEXP x);

// The values of `x` as they are now, in `type`, which differs from its own at most in precision.
// Data on the host are uploaded; a single number becomes a kernel's argument instead.
NodePtr put_on_device(Call& call, SEXP x, const char* argument, Type type);

// The same for an operand. Having to upload an exposed handle counts as a fallback.
NodePtr node_of(Call& call, SEXP x, const char* argument);

// Like node_of(), for a node that is dropped before the call returns.
NodePtr borrow_node(Call& call, SEXP x, const char* argument);

// A handle with no attributes.
SEXP make_result(Call& call, NodePtr node, SEXPTYPE r_type);

// A gpu_array with no attributes but its shape.
SEXP make_array(Call& call, NodePtr node, SEXPTYPE r_type, const Shape& shape = {});

// Gives a handle the class, and the attribute that keeps single precision through saving.
void mark_as_gpu_array(SEXP handle);
// Takes both away. Any other class stays.
void unmark(SEXP x);

// NULL means `otherwise`.
bool wants_single(const Call& call, SEXP precision, bool otherwise);

}  // namespace gpuvec
