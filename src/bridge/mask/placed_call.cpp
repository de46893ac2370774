#include "bridge/mask/placed_call.h"

#include <algorithm>
#include <chrono>
#include <string_view>

#include "bridge/mask/binding.h"
#include "bridge/mask/disguise.h"
#include "bridge/mask/usual_call.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/object/placed.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

bool is_plain_numbers(SEXP x) {
  return x != nullptr && is_number_type(TYPEOF(x)) && Rf_isObject(x) == FALSE;
}

const Node* node_of_handle(SEXP x) {
  SEXP object = find_handle(x);
  return object != nullptr ? handle_of(object).node().get() : nullptr;
}

// Whether R would have to download `x` to read it. It fills a constant as quickly by itself.
bool is_distant(SEXP x) {
  const Node* node = node_of_handle(x);
  if (node == nullptr || host_copy_of(find_handle(x)) != R_NilValue) return false;
  return node->kind() != Node::Kind::constant;
}

// How many elements the subscripts among the dots, up to `end`, may pick from `x`.
f64 selection_size(SEXP x, Dots& dots, int end) {
  SEXP dim = Rf_getAttrib(x, R_DimSymbol);
  const bool has_axes = end > 2 && end - 1 >= Rf_length(dim) && dim != R_NilValue;
  f64 size = 1;
  for (int k = 1; k < (has_axes ? 1 + Rf_length(dim) : std::min(end, 2)); ++k) {
    SEXP index = dots.at(k);
    const bool leaves_out =
        index != nullptr && (TYPEOF(index) == INTSXP || TYPEOF(index) == REALSXP) &&
        Rf_xlength(index) > 0 && find_handle(index) == nullptr && Rf_asReal(index) < 0;
    const bool spans_axis = index == nullptr || TYPEOF(index) == LGLSXP || leaves_out;
    const R_xlen_t extent = has_axes ? INTEGER(dim)[k - 1] : Rf_xlength(x);
    size *= static_cast<f64>(spans_axis ? extent : Rf_xlength(index));
  }
  return size;
}

i64 subscript_length(Inspection& inspection, int end) {
  SEXP x = inspection.evaluated_dots > 0 ? inspection.dots.at(0) : nullptr;
  if (!is_plain_numbers(x)) return 0;
  const i64 length = Rf_xlength(x);
  const auto size =
      static_cast<i64>(std::min(selection_size(x, inspection.dots, end), longest_vector));
  if (size < least_placed()) return is_distant(x) && length >= least_placed() ? 1 : 0;
  const bool pays = node_of_handle(x) != nullptr || size >= length / 4 ||
                    (inspection.is_on_device && size >= length / 256) || is_worth_keeping(x);
  return pays || places_all() ? size : 0;
}

i64 operand_length(SEXP plan, Inspection& inspection) {
  const std::string_view kind = kind_of_rule(plan);
  const i64 length = inspection.longest_size;
  SEXP first = inspection.first;
  if (length < least_placed() || first == nullptr) return 0;
  const bool is_frame = Rf_inherits(first, "data.frame") == TRUE;
  if (kind == "lists" || kind == "lends") return TYPEOF(first) == VECSXP ? length : 0;
  if (is_frame && std::string_view(name_in(plan)) != "table")
    return Rf_asLogical(rule_of(plan, frames_field)) == TRUE ? length : 0;
  if (kind == "groups" || inspection.is_on_device) return length;
  if (!is_plain_numbers(inspection.longest) || TYPEOF(first) == VECSXP) return 0;
  if (places_all()) return length;
  if (kind == "follows") return 0;
  if (kind != "quick" || is_worth_keeping(inspection.longest)) return length;
  credit_work(length);
  ++placing().tally.not_worth_upload;
  return 0;
}

// A vector is one column.
struct Extents {
  f64 rows, columns;
  f64 cells() const { return rows * columns; }
};

Extents extents_of(SEXP x) {
  const auto length = static_cast<f64>(Rf_xlength(x));
  if (TYPEOF(x) == VECSXP && length > 0)
    return {static_cast<f64>(Rf_xlength(VECTOR_ELT(x, 0))), length};
  if (Rf_isMatrix(x) == FALSE) return {length, 1};
  return {static_cast<f64>(Rf_nrows(x)), static_cast<f64>(Rf_ncols(x))};
}

// Products and distances can be long work where their arguments are short.
i64 pair_length(SEXP plan, const Inspection& inspection) {
  if (inspection.first == nullptr) return 0;
  const std::string_view name = name_in(plan);
  const Extents x = extents_of(inspection.first);
  const Extents y = is_plain_numbers(inspection.second) ? extents_of(inspection.second) : x;
  f64 inner = 1;
  if (name == "crossprod" || name == "tcrossprod") inner = name == "crossprod" ? x.rows : x.columns;
  if (name == "%*%") inner = Rf_isMatrix(inspection.first) == TRUE ? x.columns : y.rows;
  const f64 terms =
      name == "dist" ? x.cells() * x.rows / 2 : x.cells() * y.cells() / std::max(inner, 1.0);
  const f64 results = terms / std::max(name == "dist" ? x.columns : inner, 1.0);
  const f64 length = std::min(std::max({x.cells(), y.cells(), results}), longest_vector);
  // The BLAS takes a fraction of a nanosecond for a term.
  const f64 nanoseconds = 2 * length + terms * (name == "dist" ? 1 : 0.1);
  const auto count = static_cast<i64>(length);
  return count >= least_placed() && may_place(count, nanoseconds) ? count : 0;
}

// A method of the user's for plain numbers must run, as it would in R.
bool has_own_method(SEXP methods, SEXP caller) {
  for (SEXP scope = caller;
       scope != R_EmptyEnv && scope != R_BaseEnv && R_IsNamespaceEnv(scope) == FALSE;
       scope = parent_of(scope)) {
    for (R_xlen_t k = 0; k < Rf_xlength(methods); ++k) {
      if (R_existsVarInFrame(scope, VECTOR_ELT(methods, k)) == TRUE) return true;
    }
    if (scope == R_GlobalEnv) break;
  }
  return false;
}

// R keeps the target of an assignment in this variable of its frame.
SEXP target_in(SEXP frame) {
  static SEXP target = Rf_install("*tmp*");
  return R_existsVarInFrame(frame, target) == TRUE ? peek(target, frame) : nullptr;
}

bool is_unusual_number(SEXP x) {
  return x != nullptr && is_number_type(TYPEOF(x)) &&
         (!is_plain_numbers(x) || is_single(type_of_operand(x)));
}

// Its result is as place_at_once() describes it.
SEXP attempt_shortcut(Shortcut shortcut, bool is_operation, const Given& given, SEXP r_call,
                      i64 length) {
  if (std::any_of(given.values.begin(), given.values.end(), is_unusual_number))
    return is_operation ? nullptr : R_NilValue;
  if (is_operation &&
      !(given.has(1, 2) && is_plain_numbers(given[0]) && is_plain_numbers(given[given.count - 1])))
    return nullptr;
  const auto started = std::chrono::steady_clock::now();
  SEXP result = Call::try_placed(r_call, length, [&](Call& call) {
    const Shield made(shortcut(call, given));
    if (find_handle(made) == nullptr || Rf_xlength(made) < least_placed()) {
      return is_operation ? R_NilValue : without_class(call, made);
    }
    unmark(made);
    mark_as_placed(made);
    return SEXP{made};
  });
  placing().tally.placed += static_cast<i64>(result != nullptr && result != R_NilValue);
  placing().tally.time += std::chrono::steady_clock::now() - started;
  return result;
}

// Null until the function has had a wrapper under gpu_run().
SEXP known_rule(const char* name) {
  static SEXP records = Rf_install("records");
  static SEXP rule = Rf_install("rule");
  SEXP all = Rf_eval(records, own_namespace());
  SEXP symbol = Rf_install(name);
  SEXP record = R_existsVarInFrame(all, symbol) == TRUE ? Rf_eval(symbol, all) : nullptr;
  return record != nullptr && R_existsVarInFrame(record, rule) == TRUE ? Rf_eval(rule, record)
                                                                       : nullptr;
}

}  // namespace

i64 length_to_place(SEXP plan, SEXP frame, Inspection& inspection) {
  const std::string_view kind = kind_of_rule(plan);
  const auto least = static_cast<f64>(least_placed());
  const auto longest = static_cast<f64>(inspection.longest_size);
  // Matrix's methods give its own classes, where the versions give arrays.
  if (kind == "classed" || kind == "objects" || inspection.has_s4) return 0;
  if (kind == "pairs") return pair_length(plan, inspection);
  // The version works out the length of these.
  if (kind == "makes") return std::max(inspection.size_bound, longest) >= least ? 1 : 0;
  const bool has_subscripts = kind == "picks" || kind == "assigns";
  const i64 length =
      has_subscripts
          ? subscript_length(inspection, count_dots(frame) - static_cast<int>(kind == "assigns"))
          : operand_length(plan, inspection);
  if (length == 0 || kind == "lends") return length;
  SEXP methods = rule_of(plan, methods_field);
  if (methods != R_NilValue && has_own_method(methods, caller_of(frame))) return 0;
  if (kind == "lists" && !inspection.is_on_device) return 0;
  const f64 cost = Rf_asReal(rule_of(plan, cost_field));
  return may_place(length, cost * static_cast<f64>(length)) ? length : 0;
}

bool is_finite_difference(SEXP package) {
  static SEXP test = Rf_install("is_finite_difference");
  // The cache is open only where numericDeriv() is out of reach.
  return !is_upload_cache_open() && Rf_asLogical(evaluate(Rf_lang1(test), package)) == TRUE;
}

SEXP place_at_once(SEXP plan, SEXP frame, Inspection& inspection, i64 length) {
  Given given = {name_in(plan), R_BaseEnv};
  const std::string_view kind = kind_of_rule(plan);
  const bool is_operation =
      kind == "operator" || (kind == "maths" && inspection.evaluated_dots == 1);
  const Shortcut shortcut = is_operation ? operate : shortcut_for(given.name);
  if (shortcut == nullptr || !(is_operation || are_shortcuts_used) ||
      !gather_arguments(plan, frame, inspection, given))
    return kind == "operator" ? nullptr : R_NilValue;
  const Shield r_call(copy_of_call(Shield(call_of(frame))));
  return attempt_shortcut(shortcut, is_operation, given, r_call, length);
}

SEXP place_in_nest(Shortcut shortcut, const Given& given, SEXP r_call) {
  i64 length = 0;
  bool is_on_device = false;
  for (SEXP x : given.values) {
    if (x == nullptr || !is_number_type(TYPEOF(x))) continue;
    length = std::max<i64>(length, Rf_xlength(x));
    is_on_device |= node_of_handle(x) != nullptr;
  }
  SEXP rule = length >= least_placed() && shortcut != nullptr ? known_rule(given.name) : nullptr;
  if (rule == nullptr) return nullptr;
  const std::string_view kind = CHAR(STRING_ELT(VECTOR_ELT(rule, kind_field), 0));
  const bool is_operation = kind == "operator" || kind == "maths";
  const bool is_worth_it = is_operation || kind == "operands" || kind == "pairs" ||
                           (is_on_device && (kind == "quick" || kind == "follows"));
  SEXP methods = VECTOR_ELT(rule, methods_field);
  if (!is_worth_it || (methods != R_NilValue && has_own_method(methods, given.caller)) ||
      !may_place(length, 0)) {
    return nullptr;
  }
  SEXP result = attempt_shortcut(shortcut, is_operation, given, r_call, length);
  return result != R_NilValue ? result : nullptr;
}

bool may_place_assignment(SEXP package) {
  static SEXP lister = Rf_install("running_frames");
  if (longest_handle() < least_placed() && !places_all()) return false;
  SEXP target = target_in(R_GlobalEnv);
  for (SEXP frames = evaluate(Rf_lang1(lister), package); frames != R_NilValue;
       frames = CDR(frames)) {
    if (SEXP found = target_in(CAR(frames))) target = found;
    SETCAR(frames, R_NilValue);  // R does not release the arguments of a frame that a list holds.
  }
  const i64 newest = take_longest_new_handle();
  if (!is_plain_numbers(target) || Rf_xlength(target) < least_placed()) return false;
  if (node_of_handle(target) != nullptr && host_copy_of(find_handle(target)) == R_NilValue) {
    return true;
  }
  // A wrapper that then declines makes R copy the target, so there must be work to match that.
  return places_all() || newest >= std::max<i64>(least_placed(), Rf_xlength(target) / 16);
}

}  // namespace gpuvec
