#include <algorithm>
#include <climits>
#include <cmath>
#include <unordered_map>

#include "bridge/mask/frame.h"
#include "bridge/object/altrep.h"
#include "bridge/object/matrix_operand.h"
#include "bridge/rules/shortcuts.h"
#include "bridge/rules/subsetting.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/randomness.h"
#include "core/algorithms/sampling.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"

namespace gpuvec {
namespace {

// R adds to fewer elements as fast as it makes a sequence.
constexpr R_xlen_t shortest_shifted = 256;

bool has_attributes(SEXP x) {
#if R_VERSION >= R_Version(4, 5, 0)
  return ANY_ATTRIB(x) != 0;
#else
  return ATTRIB(x) != R_NilValue;
#endif
}

// Subscripts and shapes.

// A list of those from the second argument up to `end`; or NULL.
SEXP subscripts_in(const Given& given, int end) {
  const int count = end - 1;
  if (!is_bare(given[0]) || !leads(given[0]) || count < 1) return R_NilValue;
  if (count == 1 ? given[1] == nullptr : count != Rf_length(shape_of(given[0]).dim))
    return R_NilValue;
  const auto is_usual = [](SEXP subscript) { return subscript == nullptr || is_bare(subscript); };
  if (!std::all_of(&given.values[1], &given.values[1] + count, is_usual)) return R_NilValue;
  SEXP list = safely([count] { return Rf_allocVector(VECSXP, count); });
  for (int k = 0; k < count; ++k)
    SET_VECTOR_ELT(list, k, given[k + 1] != nullptr ? given[k + 1] : R_MissingArg);
  return list;
}

// R would count the list's references for ever, and a loop could then not release its arrays.
SEXP after_emptying(SEXP subscripts, SEXP result) {
  for (R_xlen_t k = 0; k < Rf_xlength(subscripts); ++k) SET_VECTOR_ELT(subscripts, k, R_NilValue);
  return result;
}

// The last argument is `drop`.
SEXP subset(Call& call, const Given& given) {
  const Shield subscripts(subscripts_in(given, given.count - 1));
  const int drops = flag_in(given[given.count - 1], true);
  if (subscripts == R_NilValue || drops < 0) return R_NilValue;
  return after_emptying(subscripts,
                        Rf_xlength(subscripts) > 1
                            ? pick_block(call, given[0], subscripts, R_NilValue, drops != 0)
                            : pick(call, given[0], select_elements(call, given[0], given[1])));
}

SEXP subassign(Call& call, const Given& given) {
  const Shield subscripts(subscripts_in(given, given.count - 1));
  SEXP value = given[given.count - 1];
  if (subscripts == R_NilValue || !is_bare(value)) return R_NilValue;
  return after_emptying(subscripts, with_assigned(call, given[0], subscripts, value));
}

SEXP transpose(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(1, 1) || !is_bare(x) || Rf_isMatrix(x) == FALSE) return R_NilValue;
  const Shield result(
      make_shaped(call, transposed(matrix_of(call, x, type_of_operand(x))), TYPEOF(x)));
  copy_other_attributes(result, x);
  mark_as_gpu_array(result);
  return result;
}

SEXP drop(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!is_bare(x) || Rf_isMatrix(x) == FALSE || (Rf_nrows(x) > 1 && Rf_ncols(x) > 1))
    return R_NilValue;
  const Shield result(make_result(call, node_of(call, x, "x"), TYPEOF(x)));
  copy_other_attributes(result, x);
  mark_as_gpu_array(result);
  return result;
}

SEXP joined(Call& call, const std::vector<SEXP>& operands) {
  if (!std::all_of(operands.begin(), operands.end(), is_bare_double)) return R_NilValue;
  std::vector<NodePtr> pieces;
  pieces.reserve(operands.size());
  f64 length = 0;
  for (SEXP operand : operands) {
    pieces.push_back(node_of(call, operand, "..."));
    checked_length(length += static_cast<f64>(pieces.back()->length()));
  }
  return make_array(call, join(call.engine(), Type::f64, std::move(pieces)), REALSXP);
}

SEXP concatenate(Call& call, const Given& given) {
  return joined(call, {given.values.begin(), given.values.begin() + given.count});
}

SEXP unlist(Call& call, const Given& given) {
  SEXP list = given[0];
  if (!given.has(1, 3) || flag_in(given[1], true) < 0 || flag_in(given[2], true) < 0 ||
      TYPEOF(list) != VECSXP || Rf_isObject(list) == TRUE ||
      Rf_getAttrib(list, R_NamesSymbol) != R_NilValue) {
    return R_NilValue;
  }
  std::vector<SEXP> pieces(Rf_xlength(list));
  for (R_xlen_t k = 0; k < Rf_xlength(list); ++k) pieces[k] = VECTOR_ELT(list, k);
  return std::any_of(pieces.begin(), pieces.end(), leads) ? joined(call, pieces) : R_NilValue;
}

SEXP as_vector(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(1, 1) || !is_bare(x) || is_single(type_of_operand(x))) return R_NilValue;
  return make_array(call, node_of(call, x, "x"), TYPEOF(x));
}

// Making arrays. Under gpu_run(), the versions weigh whether that pays.

bool is_long(f64 length) {
  const f64 least = min_length();
  return least >= 1 && length >= least && placing().attempt == nullptr;
}

bool is_extent(f64 x) { return x >= 1 && x <= INT_MAX && x == std::trunc(x); }

SEXP filled(Call& call, SEXP data, f64 rows, f64 columns) {
  const auto length = static_cast<f64>(Rf_xlength(data));
  const bool is_wanted = Rf_isObject(data) == TRUE || is_long(rows * columns);
  if (!is_extent(rows) || !is_extent(columns) || rows * columns > longest_vector || !is_wanted ||
      std::fmod(rows * columns, length) != 0) {
    return R_NilValue;
  }
  NodePtr values = repeat(node_of(call, data, "data"), 1, static_cast<i64>(rows * columns));
  return make_shaped(call, {std::move(values), static_cast<i64>(rows), static_cast<i64>(columns)},
                     TYPEOF(data));
}

SEXP matrix(Call& call, const Given& given) {
  if (!given.has(1, 3) || !is_bare(given[0])) return R_NilValue;
  const auto length = static_cast<f64>(Rf_xlength(given[0]));
  const f64 columns = given[2] != nullptr ? count_in(given[2]) : 1;
  const f64 rows = given[1] != nullptr ? count_in(given[1]) : length / columns;
  return filled(call, given[0], rows, given[2] != nullptr ? columns : length / rows);
}

SEXP array(Call& call, const Given& given) {
  SEXP dim = given[1];
  const bool is_usual = given.has(2, 3) && (given[2] == nullptr || given[2] == R_NilValue) &&
                        is_bare(given[0]) && is_bare(dim) && TYPEOF(dim) != LGLSXP &&
                        Rf_xlength(dim) == 2 && find_handle(dim) == nullptr;
  const auto at = [dim](int k) {
    return TYPEOF(dim) == INTSXP ? INTEGER_ELT(dim, k) : REAL_ELT(dim, k);
  };
  return is_usual ? filled(call, given[0], at(0), at(1)) : R_NilValue;
}

bool has_own_draws(const Given& given) {
  static SEXP option = Rf_install("gpuvec.draws");
  SEXP draws = given.draws != R_NilValue ? given.draws : Rf_GetOption1(option);
  if (TYPEOF(draws) != STRSXP || Rf_xlength(draws) != 1) return draws == R_NilValue;
  const std::string_view choice = CHAR(STRING_ELT(draws, 0));
  return choice == "mixed" || choice == "gpu";
}

SEXP sample(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(1, 3) || !is_bare(x) || Rf_isObject(x) == FALSE || Rf_xlength(x) < 2)
    return R_NilValue;
  const i64 members = Rf_xlength(x);
  const f64 size = given[1] != nullptr ? count_in(given[1]) : static_cast<f64>(members);
  const int replaces = flag_in(given[2], false);
  if (!is_extent(size) || !is_long(size) || replaces < 0 || !has_own_draws(given) ||
      (replaces == 0 && size > static_cast<f64>(members))) {
    return R_NilValue;
  }
  const NodePtr source = node_of(call, x, "x");
  EntropyOfR entropy(given.key);
  NodePtr picked = Node::gather(source, sample_positions(call.engine(), entropy, members,
                                                         static_cast<i64>(size), replaces != 0));
  keep_apart_if_small(call.engine(), picked, *source);
  return make_array(call, std::move(picked), TYPEOF(x));
}

}  // namespace

Shortcuts shortcuts_for_arrays() {
  return {
      {subset, {"["}},      {subassign, {"[<-"}}, {transpose, {"t"}},         {drop, {"drop"}},
      {concatenate, {"c"}}, {unlist, {"unlist"}}, {as_vector, {"as.vector"}}, {matrix, {"matrix"}},
      {array, {"array"}},   {sample, {"sample"}}};
}

SEXP count_along(Call& call, const Given& given) {
  const auto length = static_cast<f64>(given.count == 1 ? Rf_xlength(given[0]) : 0);
  if (!is_long(length) || !is_extent(length)) return R_NilValue;
  return make_array(call, count_up(static_cast<i64>(length)), INTSXP);
}

SEXP shifted_sequence(const Given& given) {
  const std::string_view name = given.name;
  if (given.count != 2 || (name != "+" && name != "-")) return nullptr;
  const int place = static_cast<int>(name == "+" && Rf_xlength(given[0]) == 1);
  SEXP sequence = given[place];
  SEXP shift = given[1 - place];
  const R_xlen_t length = Rf_xlength(sequence);
  if (length < shortest_shifted || Rf_xlength(shift) != 1 || !is_compact_sequence(sequence) ||
      TYPEOF(shift) == CPLXSXP || has_attributes(sequence) || has_attributes(shift)) {
    return nullptr;
  }
  const f64 by = (name == "+" ? 1 : -1) * Rf_asReal(shift);
  const f64 first = Rf_asReal(sequence) + by;
  const f64 last = by + (TYPEOF(sequence) == INTSXP ? INTEGER_ELT(sequence, length - 1)
                                                    : REAL_ELT(sequence, length - 1));
  if (by != std::trunc(by) || first != std::trunc(first) ||
      std::max(std::fabs(first), std::fabs(last)) >= INT_MAX) {
    return nullptr;
  }
  static SEXP colon = Base::get(":");
  SEXP call = PROTECT(Rf_lang3(colon, PROTECT(Rf_ScalarReal(first)), PROTECT(Rf_ScalarReal(last))));
  SEXP shifted =
      Rf_coerceVector(PROTECT(Rf_eval(call, R_BaseEnv)), std::max(TYPEOF(sequence), TYPEOF(shift)));
  UNPROTECT(4);
  return shifted;
}

Shortcut shortcut_for(std::string_view name) {
  static const auto* const by_name = [] {
    auto* table = new std::unordered_map<std::string_view, Shortcut>;
    for (const Shortcuts& family :
         {shortcuts_for_arrays(), shortcuts_for_maths(), shortcuts_for_distributions()}) {
      for (const auto& [shortcut, names] : family) {
        for (const std::string_view each : names) (*table)[each] = shortcut;
      }
    }
    return table;
  }();
  const auto found = by_name->find(name);
  return found != by_name->end() ? found->second : nullptr;
}

}  // namespace gpuvec
