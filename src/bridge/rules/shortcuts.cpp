#include "bridge/rules/shortcuts.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bridge/mask/binding.h"
#include "bridge/object/altrep.h"
#include "bridge/object/matrix_operand.h"
#include "bridge/object/operand.h"
#include "bridge/rules/elementwise.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/rules/subsetting.h"
#include "bridge/rules/total.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/randomness.h"
#include "core/algorithms/margins.h"
#include "core/algorithms/sampling.h"
#include "core/algorithms/search.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"
#include "core/graph/rearrange.h"
#include "core/linalg/products.h"

namespace gpuvec {
namespace {

bool are_in_use = true;

bool is_bare_double(SEXP x) { return is_bare(x) && type_of_operand(x) == Type::f64; }
// Whether the call belongs on the device for the sake of `x` itself.
bool leads(SEXP x) { return Rf_isObject(x) == TRUE || placing().attempt != nullptr; }
bool is_vector(SEXP x) { return Rf_getAttrib(x, R_DimSymbol) == R_NilValue; }

// The plain number or flag that `x` is, or else NaN.
f64 number_in(SEXP x) {
  const bool is_number = is_bare(x) && Rf_xlength(x) == 1 && find_handle(x) == nullptr;
  return is_number ? Rf_asReal(x) : ops::na<f64>();
}

// 0 or 1, or -1 for what is no plain flag.
int flag_in(SEXP x, bool by_default) {
  if (x == nullptr) return static_cast<int>(by_default);
  return TYPEOF(x) == LGLSXP && number_in(x) >= 0 ? static_cast<int>(number_in(x) > 0) : -1;
}

// The first of `names` whose function in base R is `f`, or is what `f` names or wraps; or null.
const char* which_function(SEXP f, SEXP caller, std::initializer_list<const char*> names) {
  static SEXP wrapped = Rf_install("gpuvec_original");
  if (TYPEOF(f) == STRSXP && Rf_xlength(f) == 1 && STRING_ELT(f, 0) != R_BlankString) {
    f = safely([&] {
      SEXP found = peek(Rf_installChar(STRING_ELT(f, 0)), caller);
      return found != nullptr ? found : R_NilValue;
    });
  }
  if (TYPEOF(f) == CLOSXP && Rf_getAttrib(f, wrapped) != R_NilValue) f = Rf_getAttrib(f, wrapped);
  const auto is_it = [f](const char* name) { return Rf_eval(Rf_install(name), R_BaseEnv) == f; };
  const auto* found = std::find_if(names.begin(), names.end(), is_it);
  return found != names.end() ? *found : nullptr;
}

SEXP make_shaped(Call& call, const Matrix& matrix, SEXPTYPE r_type) {
  const Shield dim(safely([] { return Rf_allocVector(INTSXP, 2); }));
  INTEGER(dim)[0] = static_cast<int>(matrix.rows);
  INTEGER(dim)[1] = static_cast<int>(matrix.columns);
  return make_array(call, matrix.node, r_type, {0, dim});
}

SEXP with_attributes_like(SEXP result, SEXP model) {
  const Shield held(result);
  copy_attributes(result, model);
  mark_as_gpu_array(result);
  return result;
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
f64 count_in(SEXP x) { return TYPEOF(x) != LGLSXP ? number_in(x) : 0; }

SEXP filled(Call& call, SEXP data, f64 rows, f64 columns) {
  const auto length = static_cast<f64>(Rf_xlength(data));
  const bool is_wanted = Rf_isObject(data) == TRUE || is_long(rows * columns);
  if (!is_extent(rows) || !is_extent(columns) || rows * columns > 0x1p52 || !is_wanted ||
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

// Element by element.

// Those after the first are single numbers, or as long as it is.
bool fit_first(const std::vector<SEXP>& operands) {
  return std::all_of(operands.begin(), operands.end(), [&](SEXP x) {
    return is_bare(x) && TYPEOF(x) != LGLSXP &&
           (Rf_xlength(x) == 1 || Rf_xlength(x) == Rf_xlength(operands[0]));
  });
}

SEXP parallel_extreme(Call& call, const Given& given) {
  if (!given.has(2, 2) || !fit_first({given[0], given[1]})) return R_NilValue;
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

// For the families whose two parameters enter as they are, and are 0 and 1 by default.
SEXP distribution(Call& call, const Given& given) {
  const std::string_view name = given.name;
  const bool is_density = name[0] == 'd';
  const int lower_tail = is_density ? 1 : flag_in(given[3], true);
  const int logarithm = flag_in(given[is_density ? 3 : 4], false);
  const bool lacks_shape = given[1] == nullptr && name.substr(1) == "weibull";
  if (lower_tail < 0 || logarithm < 0 || lacks_shape) return R_NilValue;
  const auto number = [](f64 value) { return safely([value] { return Rf_ScalarReal(value); }); };
  const Shield first(given[1] != nullptr ? given[1] : number(0));
  const Shield second(given[2] != nullptr ? given[2] : number(1));
  // The standard normal has an operation of its own.
  if (!fit_first({given[0], first, second}) || (name == "pnorm" && number_in(second) == 1))
    return R_NilValue;
  const Shield form(safely([&] { return Rf_ScalarInteger(logarithm + 2 * (1 - lower_tail)); }));
  return with_attributes_like(
      compute_named(call, given.name, {form, given[0], first, second}, Rf_xlength(given[0])),
      given[0]);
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

std::unordered_map<std::string_view, Shortcut> all_shortcuts() {
  const std::vector<std::pair<Shortcut, std::vector<std::string_view>>> rows = {
      {subset, {"["}},
      {subassign, {"[<-"}},
      {transpose, {"t"}},
      {drop, {"drop"}},
      {concatenate, {"c"}},
      {unlist, {"unlist"}},
      {as_vector, {"as.vector"}},
      {matrix, {"matrix"}},
      {array, {"array"}},
      {sample, {"sample"}},
      {parallel_extreme, {"pmax", "pmin"}},
      {choice, {"ifelse"}},
      {distribution,
       {"dcauchy", "dlnorm", "dlogis", "dnorm", "dunif", "dweibull", "pcauchy", "plnorm", "plogis",
        "pnorm", "punif", "pweibull", "qcauchy", "qlnorm", "qlogis", "qnorm", "qunif", "qweibull"}},
      {sweep, {"sweep"}},
      {outer, {"outer"}},
      {total, {"mean", "sum"}},
      {extreme, {"max", "min"}},
      {truth, {"all", "any"}},
      {spread, {"sd", "var"}},
      {line_totals, {"colMeans", "colSums", "rowMeans", "rowSums"}},
      {apply_summary, {"apply"}},
      {product, {"%*%", "crossprod", "tcrossprod"}}};
  std::unordered_map<std::string_view, Shortcut> by_name;
  for (const auto& [shortcut, names] : rows) {
    for (const std::string_view name : names) by_name[name] = shortcut;
  }
  return by_name;
}

}  // namespace

bool is_bare(SEXP x) {
  if (x == nullptr || !is_operand(x) || TYPEOF(x) == CPLXSXP || Rf_xlength(x) == 0) return false;
  SEXP object = find_handle(x);
  if (object != nullptr ? !handle_of(object).node() : Rf_isObject(x) == TRUE) return false;
  const Shape shape = shape_of(x);
  return shape.names == R_NilValue && shape.dimnames == R_NilValue && Rf_xlength(shape.dim) != 1 &&
         Rf_xlength(Rf_getAttrib(x, R_ClassSymbol)) <= 1 &&
         (shape.dim == R_NilValue || Rf_getAttrib(shape.dim, R_NamesSymbol) == R_NilValue);
}

bool Given::has(int required, int allowed) const {
  const auto is_there = [](SEXP value) { return value != nullptr; };
  return std::all_of(values.begin(), values.begin() + required, is_there) &&
         std::none_of(values.begin() + allowed, values.end(), is_there);
}

Shortcut shortcut_for(std::string_view name) {
  static const auto* const by_name = new auto(all_shortcuts());
  const auto found = by_name->find(name);
  return are_in_use && found != by_name->end() ? found->second : nullptr;
}

bool takes_as_function(std::string_view name, SEXP f, SEXP caller) {
  if (name == "apply") return summary_in(f, caller) != nullptr;
  return (name == "sweep" || name == "outer") && arithmetic_in(f, "", caller) != nullptr;
}

bool are_shortcuts_used() { return are_in_use; }

bool use_shortcuts(bool are_used) { return std::exchange(are_in_use, are_used); }

}  // namespace gpuvec
