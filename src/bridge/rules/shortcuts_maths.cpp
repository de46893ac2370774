#include <algorithm>
#include <climits>
#include <cmath>

#include "bridge/object/altrep.h"
#include "bridge/object/matrix_operand.h"
#include "bridge/rules/elementwise.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/shortcuts.h"
#include "bridge/rules/total.h"
#include "bridge/runtime/placing.h"
#include "core/algorithms/margins.h"
#include "core/algorithms/search.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/products.h"

namespace gpuvec {
namespace {

// Element by element.

SEXP parallel_extreme(Call& call, const Given& given) {
  const auto fits_first = [&](SEXP x) {
    return is_bare(x) && TYPEOF(x) != LGLSXP &&
           (Rf_xlength(x) == 1 || Rf_xlength(x) == Rf_xlength(given[0]));
  };
  if (!given.has(2, 2) || !fits_first(given[0]) || !fits_first(given[1])) return R_NilValue;
  const std::vector<SEXP> operands = {Rf_ScalarLogical(FALSE), given[0], given[1]};
  return with_attributes_like(compute_named(call, given.name, operands, Rf_xlength(given[0])),
                              given[0]);
}

// With a branch that no element takes, R's result may have another type.
SEXP choice(Call& call, const Given& given) {
  SEXP test = given[0];
  if (!is_bare(test) || TYPEOF(test) != LGLSXP || placing().attempt != nullptr ||
      Rf_isObject(test) == FALSE || !is_bare_double(given[1]) || !is_bare_double(given[2])) {
    return R_NilValue;
  }
  return with_attributes_like(
      compute_named(call, given.name, {test, given[1], given[2]}, Rf_xlength(test)), test);
}

// `f` is an argument that stands for a function. Null unless that is arithmetic.
const char* arithmetic_in(SEXP f, const char* by_default, SEXP caller) {
  const Shield name(f != nullptr ? f : make_string(by_default));
  return which_function(name, caller, {"-", "+", "*", "/"});
}

NodePtr combined(const Call& call, const char* name, NodePtr x, NodePtr y) {
  const i64 length = x->length();
  return apply(call, find_operation(name, 2, Type::f64).value_or(Operation{}), std::move(x),
               std::move(y), length);
}

SEXP sweep(Call& call, const Given& given) {
  SEXP x = given[0];
  SEXP statistics = given[2];
  if (!given.has(3, 4) || !is_bare_double(x) || !leads(x) || Rf_isMatrix(x) == FALSE ||
      !is_bare_double(statistics) || !is_vector(statistics)) {
    return R_NilValue;
  }
  const f64 margin = count_in(given[1]);
  const char* name = arithmetic_in(given[3], "-", given.caller);
  const i64 wanted = margin == 1 ? Rf_nrows(x) : Rf_ncols(x);
  if (name == nullptr || (margin != 1 && margin != 2) || Rf_xlength(statistics) != wanted)
    return R_NilValue;
  NodePtr repeated =
      repeat(node_of(call, statistics, "STATS"), margin == 1 ? 1 : Rf_nrows(x), Rf_xlength(x));
  return result_like(call, combined(call, name, node_of(call, x, "x"), std::move(repeated)),
                     "sweep", x);
}

SEXP outer(Call& call, const Given& given) {
  const auto is_usual = [](SEXP x) {
    return is_bare_double(x) && is_vector(x) && Rf_xlength(x) <= INT_MAX;
  };
  const char* name = given.has(2, 3) ? arithmetic_in(given[2], "*", given.caller) : nullptr;
  if (name == nullptr || !is_usual(given[0]) || !is_usual(given[1])) return R_NilValue;
  const i64 rows = Rf_xlength(given[0]);
  const i64 columns = Rf_xlength(given[1]);
  NodePtr down =
      repeat(node_of(call, given[0], "X"), 1, checked_length(static_cast<f64>(rows * columns)));
  NodePtr across = repeat(node_of(call, given[1], "Y"), rows, rows * columns);
  return make_shaped(
      call, {combined(call, name, std::move(down), std::move(across)), rows, columns}, REALSXP);
}

// Summaries.

SEXP total(Call& call, const Given& given) {
  if (!given.has(1, 1) || !is_bare(given[0])) return R_NilValue;
  return total_of(call, given[0], {false, std::string_view(given.name) == "mean"});
}

SEXP extreme(Call& call, const Given& given) {
  if (!given.has(1, 1) || !is_bare_double(given[0])) return R_NilValue;
  Engine& engine = call.engine();
  const auto found =
      reduce<ops::Extremes>(engine, plan_whole(engine, node_of(call, given[0], "x")));
  f64 value = std::string_view(given.name) == "max" ? found.highest() : found.lowest();
  if (found.missing.count > 0) value = found.missing.value();
  return safely([value] { return Rf_ScalarReal(value); });
}

SEXP truth(Call& call, const Given& given) {
  if (!given.has(1, 1) || !is_bare(given[0]) || TYPEOF(given[0]) != LGLSXP) return R_NilValue;
  const auto [trues, missing] =
      count_truths(call.engine(), as_logical(node_of(call, given[0], "x")));
  const bool is_any = std::string_view(given.name) == "any";
  const bool is_settled = is_any ? trues > 0 : trues + missing < Rf_xlength(given[0]);
  return Rf_ScalarLogical(!is_settled && missing > 0 ? NA_LOGICAL
                                                     : static_cast<int>(is_settled == is_any));
}

// The version takes missing values, and squares that overflow.
SEXP spread(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(1, 1) || !is_bare_double(x) || !is_vector(x) || Rf_xlength(x) < 2)
    return R_NilValue;
  const NodePtr values = node_of(call, x, "x");
  const f64 mean = sum(call.engine(), values, {false, true}).re;
  const NodePtr squares =
      compute(Op::square, compute(Op::subtract, values, alongside(values, mean)));
  const f64 variance =
      sum(call.engine(), squares, {false, false}).re / static_cast<f64>(values->length() - 1);
  if (!std::isfinite(variance)) return R_NilValue;
  return safely([&] {
    return Rf_ScalarReal(std::string_view(given.name) == "sd" ? std::sqrt(variance) : variance);
  });
}

// `summary` is the name of R's function for one row or column.
SEXP summarise_lines(Call& call, SEXP x, bool of_rows, std::string_view summary) {
  Engine& engine = call.engine();
  const Matrix matrix = matrix_of(call, x, Type::f64);
  const Cube cube =
      of_rows ? Cube{matrix.rows, matrix.columns, 1} : Cube{1, matrix.rows, matrix.columns};
  const auto oriented = [&](const NodePtr& node) {
    return summary == "min" || summary == "which.min" ? compute(Op::negate, node) : node;
  };
  if (summary == "which.max" || summary == "which.min") {
    const NodePtr lines = (of_rows ? transposed(matrix) : matrix).node;
    const NodePtr places = first_maxima(engine, oriented(lines), cube.before * cube.after);
    // R gives a list if a line has only missing values.
    return count_truths(engine, compute(Op::is_na, places)).trues > 0
               ? R_NilValue
               : make_array(call, places, INTSXP);
  }
  const Margin margin =
      summary == "max" || summary == "min" ? Margin::MarginMaximum : Margin::MarginSum;
  NodePtr totals = oriented(reduce_axis(engine, oriented(matrix.node), cube, margin));
  if (summary == "mean")
    totals = compute(Op::divide, totals, alongside(totals, static_cast<f64>(cube.along)));
  return make_array(call, std::move(totals), REALSXP);
}

SEXP line_totals(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(1, 1) || !is_bare(x) || Rf_isMatrix(x) == FALSE || is_single(type_of_operand(x)))
    return R_NilValue;
  const std::string_view name = given.name;
  return summarise_lines(call, x, name[0] == 'r', name.substr(3) == "Means" ? "mean" : "sum");
}

// mean() is left to the version, as it may have a method of the user's.
const char* summary_in(SEXP f, SEXP caller) {
  return which_function(f, caller, {"max", "min", "sum", "which.max", "which.min"});
}

SEXP apply_summary(Call& call, const Given& given) {
  SEXP x = given[0];
  if (!given.has(3, 3) || !is_bare_double(x) || !leads(x) || Rf_isMatrix(x) == FALSE)
    return R_NilValue;
  const f64 margin = count_in(given[1]);
  const char* summary = summary_in(given[2], given.caller);
  if (summary == nullptr || (margin != 1 && margin != 2)) return R_NilValue;
  return summarise_lines(call, x, margin == 1, summary);
}

// Products.

SEXP product(Call& call, const Given& given) {
  const std::string_view name = given.name;
  const bool is_alone = name != "%*%" && (given[1] == nullptr || given[1] == R_NilValue);
  SEXP x = given[0];
  SEXP y = is_alone ? x : given[1];
  if (!given.has(1, 2) || !is_bare(x) || !is_bare(y) || Rf_isMatrix(x) == FALSE) return R_NilValue;
  const bool turns_x = name == "crossprod";
  const bool turns_y = name == "tcrossprod";
  const i64 inner = turns_x ? Rf_nrows(x) : Rf_ncols(x);
  const bool conforms = Rf_isMatrix(y) == TRUE ? inner == (turns_y ? Rf_ncols(y) : Rf_nrows(y))
                                               : is_vector(y) && !turns_y && inner == Rf_xlength(y);
  if (!conforms) return R_NilValue;
  const Type type = algebra_type(x, y);
  const Matrix a = matrix_of(call, x, type);
  const Matrix b = x == y ? a : matrix_of(call, y, type);
  return make_shaped(
      call, multiply(call.engine(), turns_x ? transposed(a) : a, turns_y ? transposed(b) : b),
      REALSXP);
}

}  // namespace

Shortcuts shortcuts_for_maths() {
  return {{parallel_extreme, {"pmax", "pmin"}},
          {choice, {"ifelse"}},
          {sweep, {"sweep"}},
          {outer, {"outer"}},
          {total, {"mean", "sum"}},
          {extreme, {"max", "min"}},
          {truth, {"all", "any"}},
          {spread, {"sd", "var"}},
          {line_totals, {"colMeans", "colSums", "rowMeans", "rowSums"}},
          {apply_summary, {"apply"}},
          {product, {"%*%", "crossprod", "tcrossprod"}}};
}

SEXP operate(Call& call, const Given& given) {
  if (!std::all_of(given.values.begin(), given.values.begin() + given.count, is_operand))
    return R_NilValue;
  if (given.count == 2) return binary(call, given.name, given[0], "e1", given[1], "e2");
  return given.count == 1 ? unary(call, given.name, given[0]) : R_NilValue;
}

SEXP transform(Call& call, const Given& given) {
  return given.count == 1 ? operate(call, given) : R_NilValue;
}

bool takes_as_function(std::string_view name, SEXP f, SEXP caller) {
  if (name == "apply") return summary_in(f, caller) != nullptr;
  return (name == "sweep" || name == "outer") && arithmetic_in(f, "", caller) != nullptr;
}

}  // namespace gpuvec
