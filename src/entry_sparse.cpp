// Entry points for sparse matrices.
//
// The data of a gpu_sparse are an external pointer that protects a record: the format, the
// extents, and three gpu_arrays. R saves that record, and not the SparseMatrix that the pointer
// leads to, which is made from it at first use. Freeing the matrix leaves the record NULL.
#include "core/linalg/sparse.h"

#include <memory>
#include <string>

#include "bridge/object/matrix_operand.h"
#include "bridge/object/operand.h"
#include "core/runtime/error.h"

using namespace gpuvec;

namespace {

constexpr int current_format = 1;
enum Field { format_field, dim_field, starts_field, indices_field, values_field, fields };

SEXP pointer_tag() {
  static SEXP symbol = Rf_install("gpuvec_sparse");
  return symbol;
}

[[noreturn]] void refuse_damaged() {
  throw Error(Fault::bad_argument, "This gpu_sparse is damaged.");
}

bool is_sparse_pointer(SEXP pointer) {
  return TYPEOF(pointer) == EXTPTRSXP && R_ExternalPtrTag(pointer) == pointer_tag();
}

bool is_integers(SEXP x, R_xlen_t length) { return TYPEOF(x) == INTSXP && Rf_xlength(x) == length; }

// It may come from a file.
SEXP record_of(SEXP pointer) {
  if (!is_sparse_pointer(pointer)) refuse_damaged();
  SEXP record = R_ExternalPtrProtected(pointer);
  if (record == R_NilValue) {
    throw Error(Fault::freed, "This is a gpu_sparse that gpu_free() has released.");
  }
  const auto field = [&](Field index) { return VECTOR_ELT(record, index); };
  if (TYPEOF(record) != VECSXP || Rf_xlength(record) == 0 || !is_integers(field(format_field), 1)) {
    refuse_damaged();
  }
  if (INTEGER(field(format_field))[0] > current_format) {
    throw Error(Fault::unsupported, "This gpu_sparse was saved by a later version of gpuvec.");
  }
  if (Rf_xlength(record) != fields || !is_integers(field(dim_field), 2) ||
      INTEGER(field(dim_field))[0] < 0 || INTEGER(field(dim_field))[1] < 0 ||
      !is_operand(field(starts_field)) || !is_operand(field(indices_field)) ||
      !is_operand(field(values_field))) {
    refuse_damaged();
  }
  return record;
}

// Shared, because R code that runs during a product could free the matrix.
using SharedMatrix = std::shared_ptr<SparseMatrix>;

void finalize(SEXP pointer) noexcept {
  delete static_cast<SharedMatrix*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

SharedMatrix matrix_at(Call& call, SEXP pointer) {
  const Shield record(record_of(pointer));
  if (auto* made = static_cast<SharedMatrix*>(R_ExternalPtrAddr(pointer))) return *made;
  const int* dim = INTEGER(VECTOR_ELT(record, dim_field));
  const auto part = [&](Field field) {
    SEXP array = VECTOR_ELT(record, field);
    return put_on_device(call, array, "x", type_of_operand(array));
  };
  const CompressedColumns parts = {dim[0], dim[1], part(starts_field), part(indices_field),
                                   part(values_field)};
  if (!is_well_formed(call.engine(), parts)) refuse_damaged();
  auto owner = std::make_unique<SharedMatrix>(std::make_shared<SparseMatrix>(parts));
  safely([pointer] {
    R_RegisterCFinalizerEx(pointer, finalize, FALSE);
    return R_NilValue;
  });
  SharedMatrix matrix = *owner;
  R_SetExternalPtrAddr(pointer, owner.release());
  return matrix;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_new_sparse(SEXP dim, SEXP starts, SEXP indices, SEXP values, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    using Rcpp::Named;
    const auto record = Rcpp::List::create(Named("format") = current_format, Named("dim") = dim,
                                           Named("starts") = starts, Named("indices") = indices,
                                           Named("values") = values);
    const Shield pointer(safely([&] { return R_MakeExternalPtr(nullptr, pointer_tag(), record); }));
    matrix_at(call, pointer);
    return pointer;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_sparse_record(SEXP pointer, SEXP r_call) {
  return Call::run(r_call, [&](Call& /*call*/) { return record_of(pointer); });
}

// The three arrays of the matrix by columns, or with `of_transpose` by rows.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sparse_lines(SEXP pointer, bool of_transpose, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const SharedMatrix sparse = matrix_at(call, pointer);
    const CompressedColumns parts =
        of_transpose ? sparse->parts_of_transpose(call.engine()) : sparse->parts();
    const Shield starts(make_array(call, parts.starts, INTSXP));
    const Shield indices(make_array(call, parts.indices, INTSXP));
    const Shield values(make_array(call, parts.values, REALSXP));
    using Rcpp::Named;
    return Rcpp::List::create(Named("starts") = SEXP{starts}, Named("indices") = SEXP{indices},
                              Named("values") = SEXP{values});
  });
}

// The arrays may be shared with a scaled copy, so they are left to the collector.
// [[Rcpp::export(rng = false)]]
void cpp_free_sparse(SEXP pointer) {
  if (!is_sparse_pointer(pointer)) return;
  finalize(pointer);
  R_SetExternalPtrProtected(pointer, R_NilValue);
}

// The matrix, or its transpose, times `dense` or its transpose, which has `columns` columns. With
// `turn_product`, the result is the transpose of that.
// [[Rcpp::export(rng = false)]]
SEXP cpp_multiply_sparse(SEXP pointer, bool transpose, SEXP dense, bool turn_dense, double columns,
                         bool turn_product, SEXP shape, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const SharedMatrix sparse = matrix_at(call, pointer);
    const i64 inner = transpose ? sparse->parts().rows : sparse->parts().columns;
    const auto width = static_cast<i64>(columns);
    const i64 outer = transpose ? sparse->parts().columns : sparse->parts().rows;
    const std::vector<i64> extents = extents_in(shape_in(shape).dim);
    if (Rf_xlength(dense) != inner * width || extents.at(0) * extents.at(1) != outer * width) {
      refuse_damaged();
    }
    const Type type = algebra_type(VECTOR_ELT(record_of(pointer), values_field), dense);
    const Matrix operand = turn_dense ? transposed(matrix_of(call, dense, type, width, inner))
                                      : matrix_of(call, dense, type, inner, width);
    const Matrix product = sparse->multiply(call.engine(), transpose, operand);
    return make_numbers(call, (turn_product ? transposed(product) : product).node, shape);
  });
}

// The product that loops repeat, of a matrix with no dimnames or its transpose: see
// plain_columns(). Otherwise NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_plain_sparse_product(SEXP pointer, bool transpose, SEXP dense, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) {
    const SharedMatrix sparse = matrix_at(call, pointer);
    const i64 inner = transpose ? sparse->parts().rows : sparse->parts().columns;
    const i64 columns = plain_columns(dense, inner);
    if (columns == 0) return R_NilValue;
    const Type type = algebra_type(VECTOR_ELT(record_of(pointer), values_field), dense);
    const Matrix operand = matrix_of(call, dense, type, inner, columns);
    return make_matrix(call, sparse->multiply(call.engine(), transpose, operand));
  });
}
