#include <algorithm>
#include <climits>
#include <vector>

#include "core/runtime/error.h"
#include "cpu/fortran.h"
#include "cpu/routines.h"

namespace gpuvec::cpu {
namespace {

// Calls routine(work, length) twice: a length of -1 asks how much it needs.
template <class Element, class Routine>
void with_work(Routine routine) {
  Element wanted = {};
  routine(&wanted, -1);
  const f64 length = read_as<f64>(&wanted);
  if (!(length >= 1 && length <= INT_MAX)) {
    throw Error(Fault::unsupported, "This matrix is too large for R's LAPACK.");
  }
  std::vector<Element> work(static_cast<std::size_t>(length));
  routine(work.data(), static_cast<int>(length));
}

// Relatively robust representations, which R's eigen() uses too. Divide and conquer would need a
// workspace of twice the matrix, whose length passes 32 bits from order 32,767.
void decompose_symmetric(Block a, bool vectors, void* values, i32* info) {
  const auto order = static_cast<std::size_t>(a.rows);
  std::vector<f64> columns(vectors ? order * order : 1);
  std::vector<int> supports(2 * order);
  std::vector<int> integers(10 * order);
  int found = 0;
  with_work<f64>([&](f64* work, int length) {
    call_fortran(F77_NAME(dsyevr), vectors ? 'V' : 'N', 'A', 'L', a.rows, a.data, a.rows, 0.0, 0.0,
                 0, 0, 0.0, &found, values, columns.data(), a.rows, supports.data(), work, length,
                 integers.data(), static_cast<int>(integers.size()), info, 1, 1, 1);
  });
  if (vectors) std::copy(columns.begin(), columns.end(), static_cast<f64*>(a.data));
}

class LapackOfR final : public Lapack {
 public:
  const char* name() const override { return "R's LAPACK"; }

  // gesdd counts in 32 bits a workspace of 4 n^2 + 7 n reals, or 5 n^2 + 7 n for complex numbers.
  int largest_order(Decomposition problem, int wanted) override {
    if (!problem.is_singular || !problem.has_vectors) return wanted;
    return std::min(wanted, problem.type == Type::f64 ? 23169 : 20723);
  }

  void factor_lu(Type type, Block a, i64* pivots, i32* info) override {
    std::vector<int> narrow(a.rows);
    call_for(type, F77_NAME(dgetrf), F77_NAME(zgetrf), a.rows, a.rows, a.data, a.rows,
             narrow.data(), info);
    std::copy(narrow.begin(), narrow.end(), pivots);
  }

  void solve_lu(Type type, const void* lu, const i64* pivots, Block sides, i32* info) override {
    const std::vector<int> narrow(pivots, pivots + sides.rows);
    call_for(type, F77_NAME(dgetrs), F77_NAME(zgetrs), 'N', sides.rows, sides.columns, lu,
             sides.rows, narrow.data(), sides.data, sides.rows, info, 1);
  }

  void factor_cholesky(Type /*type*/, Block a, i32* info) override {
    call_fortran(F77_NAME(dpotrf), 'U', a.rows, a.data, a.rows, info, 1);
    auto* column = static_cast<f64*>(a.data);
    for (int k = 0; k < a.rows; ++k, column += a.rows) {
      std::fill(column + k + 1, column + a.rows, 0.0);
    }
  }

  void factor_qr(Type /*type*/, Block a, void* scales, i32* info) override {
    with_work<f64>([&](f64* work, int length) {
      call_fortran(F77_NAME(dgeqrf), a.rows, a.columns, a.data, a.rows, scales, work, length, info);
    });
  }

  void decompose_singular(Type type, Block a, SingularVectors vectors, void* values, void* left,
                          void* right, i32* info) override {
    const auto rows = static_cast<std::size_t>(a.rows);
    const auto order = static_cast<std::size_t>(a.columns);
    std::vector<int> integers(8 * order);
    if (type == Type::f64) {
      return with_work<f64>([&](f64* work, int length) {
        call_fortran(F77_NAME(dgesdd), vectors, a.rows, a.columns, a.data, a.rows, values, left,
                     a.rows, right, a.columns, work, length, integers.data(), info, 1);
      });
    }
    std::vector<f64> reals(order * (vectors == SingularVectors::none
                                        ? 7
                                        : std::max(5 * order + 7, 2 * (rows + order) + 1)));
    with_work<c128>([&](c128* work, int length) {
      call_fortran(F77_NAME(zgesdd), vectors, a.rows, a.columns, a.data, a.rows, values, left,
                   a.rows, right, a.columns, work, length, reals.data(), integers.data(), info, 1);
    });
  }

  void decompose_hermitian(Type type, Block a, bool vectors, void* values, i32* info) override {
    if (type == Type::f64) return decompose_symmetric(a, vectors, values, info);
    std::vector<f64> reals(3 * static_cast<std::size_t>(a.rows));
    with_work<c128>([&](c128* work, int length) {
      call_fortran(F77_NAME(zheev), vectors ? 'V' : 'N', 'L', a.rows, a.data, a.rows, values, work,
                   length, reals.data(), info, 1, 1);
    });
  }
};

}  // namespace

std::unique_ptr<Lapack> make_lapack() { return std::make_unique<LapackOfR>(); }

}  // namespace gpuvec::cpu
