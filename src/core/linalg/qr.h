// QR decompositions of real matrices, in the compact form of LINPACK, which R's qr() returns.
//
// LAPACK reflects by I - t v v', where v starts with 1. LINPACK keeps t v below the diagonal
// instead of v. It also reflects a column that is already zero there, which LAPACK leaves.
#pragma once

#include "core/linalg/matrix.h"

namespace gpuvec {

struct Qr {
  Matrix compact;
  NodePtr scales;  // R's `qraux`
};

// The QR factorisation, with no pivoting, of a finite matrix that is not empty.
Qr factor_qr(Engine& engine, const Matrix& matrix);

// Whether each column keeps more than `tolerance` of its length once those before it are taken out.
bool has_full_rank(Engine& engine, const Matrix& factored, f64 tolerance);

// The first `rank` reflections, or their transpose, times `sides`, which has the same type.
Matrix apply_q(Engine& engine, const Qr& qr, i64 rank, Form form, const Matrix& sides);

}  // namespace gpuvec
