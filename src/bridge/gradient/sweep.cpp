#include "bridge/gradient/sweep.h"

#include <algorithm>
#include <array>
#include <vector>

#include "bridge/gradient/partials.h"
#include "bridge/gradient/tape.h"
#include "bridge/mask/frame.h"
#include "bridge/object/operand.h"
#include "bridge/rules/given.h"
#include "core/algorithms/sum.h"

namespace gpuvec {
namespace {

// Each keeps its array's memory until it is found.
constexpr int most_totals = 32;

// One whole number for each step, from one, in memory that R takes back.
int* zeros_for_steps(int last) {
  auto* numbers = reinterpret_cast<int*>(R_alloc(static_cast<std::size_t>(last) + 1, sizeof(int)));
  std::fill_n(numbers, last + 1, 0);
  return numbers;
}

// The one number `g`, for each element of the `step`.
SEXP spread_over(SEXP g, int step) {
  SEXP size = VECTOR_ELT(step_numbered(step), size_part);
  if (is_traced(g) || REAL(size)[0] < long_length()) return call_rule("copied", {g, size});
  return Call::run(R_NilValue, [&](Call& call) {
    return make_array(call, recycle(node_of(call, g, "g"), size_of_step(step)), TYPEOF(g));
  });
}

// The numbers in one `part` of each list in a pairlist, end to end.
SEXP joined_parts(SEXP lists, int part) {
  R_xlen_t length = 0;
  for (SEXP cell = lists; cell != R_NilValue; cell = CDR(cell))
    length += Rf_xlength(VECTOR_ELT(CAR(cell), part));
  SEXP joined = PROTECT(Rf_allocVector(REALSXP, length));
  double* next = REAL(joined);
  for (SEXP cell = lists; cell != R_NilValue; cell = CDR(cell)) {
    SEXP numbers = VECTOR_ELT(CAR(cell), part);
    next = std::copy_n(REAL_RO(numbers), Rf_xlength(numbers), next);
  }
  UNPROTECT(1);
  return joined;
}

SEXP added_at(SEXP g, SEXP places, int step) {
  return call_rule("added_at", {g, places, VECTOR_ELT(step_numbered(step), size_part)});
}

// A step is *ready* once all that read it have run, and the latest of those runs next. One whose
// adjoint would make the host wait is *postponed* until no other is ready. So the totals of all the
// single numbers that entered long arrays share a pass, and the device has work while R runs rules.
class Sweep {
 public:
  // Steps up to `floor` do not run. The caller protects the three lists.
  Sweep(int last, int floor, SEXP adjoints, SEXP picks, SEXP arrays, bool is_recorded)
      : floor_(floor),
        is_recorded_(is_recorded),
        adjoints_(adjoints),
        picks_(picks),
        arrays_(arrays),
        readers_(zeros_for_steps(last)),
        ready_(zeros_for_steps(last)),
        postponed_(zeros_for_steps(last)) {
    for (int step = last; step > floor; --step) {
      if (step < last && readers_[step] == 0) continue;
      SEXP inputs = VECTOR_ELT(step_numbered(step), inputs_part);
      for (R_xlen_t k = 0; k < Rf_xlength(inputs); ++k) ++readers_[INTEGER(inputs)[k]];
    }
    make_ready(last);
  }

  void run() {
    while (ready_count_ > 0 || postponed_count_ > 0) {
      if (ready_count_ == 0) resume_postponed();
      std::pop_heap(ready_, ready_ + ready_count_);
      const int step = ready_[--ready_count_];
      add_picks(step);
      if (awaits_total(step) || belongs_on_host(adjoint_of(step))) {
        postponed_[postponed_count_++] = step;
      } else {
        run_step(step);
      }
    }
    find_totals();
  }

  SEXP adjoint_of_leaf(int step) {
    add_picks(step);
    return adjoint_of(step);
  }

 private:
  struct Total {
    int step;
    double factor;
  };

  SEXP adjoint_of(int step) const { return VECTOR_ELT(adjoints_, step); }

  void make_ready(int step) {
    if (step <= floor_) return;
    ready_[ready_count_++] = step;
    std::push_heap(ready_, ready_ + ready_count_);
  }

  bool awaits_total(int step) const {
    return std::any_of(totals_.begin(), totals_.begin() + total_count_,
                       [step](const Total& total) { return total.step == step; });
  }

  void resume_postponed() {
    find_totals();
    for (int k = 0; k < postponed_count_; ++k) {
      SET_VECTOR_ELT(adjoints_, postponed_[k], by_length(adjoint_of(postponed_[k])));
      make_ready(postponed_[k]);
    }
    postponed_count_ = 0;
  }

  void find_totals() {
    if (total_count_ == 0) return;
    std::array<double, most_totals> found = {};
    Call::run(R_NilValue, [&](Call& call) {
      std::vector<NodePtr> nodes(total_count_);
      for (int k = 0; k < total_count_; ++k) nodes[k] = node_of(call, VECTOR_ELT(arrays_, k), "g");
      const std::vector<f64> totals = sums(call.engine(), nodes);
      std::copy(totals.begin(), totals.end(), found.begin());
      return R_NilValue;
    });
    for (int k = 0; k < total_count_; ++k) {
      SET_VECTOR_ELT(arrays_, k, R_NilValue);
      add(totals_[k].step, Rf_ScalarReal(strong_product(found[k], totals_[k].factor)));
    }
    total_count_ = 0;
  }

  void run_step(int step) {
    SEXP inputs = VECTOR_ELT(step_numbered(step), inputs_part);
    SEXP g = PROTECT(adjoint_of(step));
    SET_VECTOR_ELT(adjoints_, step, R_NilValue);
    if (Rf_xlength(value_of(g)) > 0) {
      pass_back(VECTOR_ELT(step_numbered(step), backward_part), PROTECT(by_length(g)), inputs);
      UNPROTECT(1);
    }
    UNPROTECT(1);
    for (R_xlen_t k = 0; k < Rf_xlength(inputs); ++k) {
      if (--readers_[INTEGER(inputs)[k]] == 0) make_ready(INTEGER(inputs)[k]);
    }
  }

  void pass_back(SEXP backward, SEXP g, SEXP inputs) {
    static SEXP identity = Rf_install("identity");
    static SEXP numbers = Rf_install("value_of");
    const int* input = INTEGER(inputs);
    if (backward == R_NilValue) return contribute(input[0], g, R_NilValue);
    if (TYPEOF(backward) == LGLSXP) return add(input[0], spread_over(g, input[0]));
    if (TYPEOF(backward) == REALSXP) return note_pick(input[0], g, backward);
    const bool has_factors = TYPEOF(backward) == VECSXP;
    SEXP parts =
        PROTECT(has_factors ? parts_by_partials(backward, g, is_recorded_)
                            : evaluate(Rf_lang3(backward, g, is_recorded_ ? identity : numbers),
                                       own_namespace()));
    for (R_xlen_t k = 0; k < Rf_xlength(inputs); ++k) {
      contribute(input[k], VECTOR_ELT(parts, has_factors ? 2 * k : k),
                 has_factors ? VECTOR_ELT(parts, 2 * k + 1) : R_NilValue);
    }
    UNPROTECT(1);
  }

  // `part` is as long as what the step's value was recycled to.
  void contribute(int step, SEXP part, SEXP factor) {
    const R_xlen_t size = size_of_step(step);
    const bool is_recycled = Rf_xlength(value_of(part)) != size;
    const bool is_plain_factor =
        factor == R_NilValue || (!is_traced(factor) && !is_resident(factor));
    if (is_recycled && size == 1 && is_plain_factor && TYPEOF(part) == REALSXP &&
        is_gpu_value(part)) {
      if (total_count_ == most_totals) find_totals();
      SET_VECTOR_ELT(arrays_, total_count_, part);
      totals_[total_count_++] = {step, factor == R_NilValue ? 1 : Rf_asReal(factor)};
      return;
    }
    part = PROTECT(flat(part));
    SEXP count = VECTOR_ELT(step_numbered(step), size_part);
    part = PROTECT(is_recycled ? call_rule("folded", {part, count}) : part);
    add(step, factor == R_NilValue ? part : strong_product(part, factor));
    UNPROTECT(2);
  }

  void add(int step, SEXP part) {
    PROTECT(part);
    SEXP sum = adjoint_of(step);
    SET_VECTOR_ELT(adjoints_, step, sum == R_NilValue ? part : call_rule("+", {sum, part}));
    UNPROTECT(1);
  }

  // They are added all at once, so that a loop which picks each element takes linear time.
  void note_pick(int step, SEXP g, SEXP places) {
    if (TYPEOF(g) != REALSXP || is_resident(g)) return add(step, added_at(g, places, step));
    SET_VECTOR_ELT(picks_, step, Rf_cons(PROTECT(list_of({g, places})), VECTOR_ELT(picks_, step)));
    UNPROTECT(1);
  }

  void add_picks(int step) {
    SEXP picks = VECTOR_ELT(picks_, step);
    if (picks == R_NilValue) return;
    SEXP values = PROTECT(joined_parts(picks, 0));
    add(step, added_at(values, PROTECT(joined_parts(picks, 1)), step));
    SET_VECTOR_ELT(picks_, step, R_NilValue);
    UNPROTECT(2);
  }

  int floor_;
  bool is_recorded_;
  SEXP adjoints_;
  SEXP picks_;   // for each step, those that its adjoint still lacks
  SEXP arrays_;  // of the `totals_`
  int *readers_, *ready_, *postponed_;
  int ready_count_ = 0, postponed_count_ = 0, total_count_ = 0;
  std::array<Total, most_totals> totals_ = {};
};

}  // namespace

SEXP sweep_back(SEXP output, SEXP seed, SEXP leaves, bool is_recorded) {
  int floor = 0;
  for (R_xlen_t k = 0; k < Rf_xlength(leaves); ++k)
    floor = std::max(floor, step_of(VECTOR_ELT(leaves, k)));
  const int last = step_of(output);
  SEXP adjoints = PROTECT(Rf_allocVector(VECSXP, std::max(last, floor) + 1));
  SET_VECTOR_ELT(adjoints, last, seed);
  SEXP picks = PROTECT(Rf_allocVector(VECSXP, Rf_xlength(adjoints)));
  SEXP arrays = PROTECT(Rf_allocVector(VECSXP, most_totals));
  Sweep sweep(last, floor, adjoints, picks, arrays, is_recorded);
  sweep.run();
  SEXP found = PROTECT(Rf_allocVector(VECSXP, Rf_xlength(leaves)));
  for (R_xlen_t k = 0; k < Rf_xlength(leaves); ++k)
    SET_VECTOR_ELT(found, k, sweep.adjoint_of_leaf(step_of(VECTOR_ELT(leaves, k))));
  UNPROTECT(4);
  return found;
}

}  // namespace gpuvec
