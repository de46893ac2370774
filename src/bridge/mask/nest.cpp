#include "bridge/mask/nest.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "bridge/mask/binding.h"
#include "bridge/mask/callees.h"
#include "bridge/mask/disguise.h"
#include "bridge/mask/inspection.h"
#include "bridge/mask/listeners.h"
#include "bridge/mask/placed_call.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/startup.h"

namespace gpuvec {
namespace {

using Reach = Callee::Reach;

// Each wrapper within a deeper call looks this far again.
constexpr int deepest = 24;

// What some code reads. An expression is of the greatest kind among its parts.
enum class Reads { plain_numbers, arrays, something_else };

// Null unless it can be had without an effect.
SEXP value_at_hand(SEXP code, SEXP scope) {
  // Byte code passes the target of an assignment under this name, but has no such variable.
  static SEXP target = Rf_install("*tmp*");
  if (TYPEOF(code) == SYMSXP) return code != target ? peek(code, scope) : nullptr;
  if (TYPEOF(code) != LANGSXP) return code;
  const bool is_field = CAR(code) == R_DollarSymbol && Rf_length(code) == 3 &&
                        TYPEOF(CADR(code)) == SYMSXP && TYPEOF(CADDR(code)) == SYMSXP;
  SEXP list = is_field ? value_at_hand(CADR(code), scope) : nullptr;
  if (list == nullptr || TYPEOF(list) != VECSXP || Rf_isObject(list) == TRUE) return nullptr;
  static SEXP dollar = Base::get("$");
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    if (STRING_ELT(names, k) == PRINTNAME(CADDR(code)))
      return peek(R_DollarSymbol, scope) == dollar ? VECTOR_ELT(list, k) : nullptr;
  }
  return nullptr;
}

// gpu_run() takes any long vector for an array.
bool is_array(SEXP x) {
  return x != nullptr &&
         (Rf_isObject(x) == TRUE || (placing().is_on && Rf_xlength(x) >= least_placed()));
}

Reads reads_of_value(SEXP x) {
  if (x == nullptr || !is_number_type(TYPEOF(x))) return Reads::something_else;
  if (placing().is_on && is_array(x))
    return Rf_isObject(x) == TRUE ? Reads::something_else : Reads::arrays;
  const bool has_handle = find_handle(x) != nullptr;
  if (Rf_isObject(x) == FALSE) return has_handle ? Reads::something_else : Reads::plain_numbers;
  return has_handle && !is_foreign(x) ? Reads::arrays : Reads::something_else;
}

bool is_inner_call(SEXP code) { return TYPEOF(code) == LANGSXP && CAR(code) != R_DollarSymbol; }

Reads reads_of_call(SEXP call, SEXP scope, int depth);

Reads reads_of_argument(const Callee& callee, SEXP cell, SEXP scope, int depth) {
  SEXP code = CAR(cell);
  if (code == R_MissingArg) {
    const bool is_gap = callee.name[0] == '[' && TAG(cell) == R_NilValue;
    return is_gap ? Reads::plain_numbers : Reads::something_else;
  }
  if (is_inner_call(code)) return reads_of_call(code, scope, depth + 1);
  SEXP value = value_at_hand(code, scope);
  const Reads reads = reads_of_value(value);
  const bool is_function = reads == Reads::something_else && value != nullptr &&
                           takes_as_function(callee.name, value, scope);
  return is_function ? Reads::plain_numbers : reads;
}

Reads reads_of_call(SEXP call, SEXP scope, int depth) {
  const Callee* callee = depth < deepest ? callee_named(CAR(call)) : nullptr;
  // Called by name, `[<-` may write into its argument.
  if (depth > 0 && callee != nullptr && std::string_view(callee->name) == "[<-") callee = nullptr;
  Places places = {};
  if (callee == nullptr || !match_arguments(*callee, call, places) || CADR(call) == R_MissingArg)
    return Reads::something_else;
  // The test of ifelse() must come before its branches, and gpu_run() evaluates none that R would
  // not.
  if (std::string_view(callee->name) == "ifelse" && (places.of[0] != 0 || placing().is_on))
    return Reads::something_else;
  // gpu_run() keeps R's order of conditions, which is that of the formal arguments.
  const auto first_place = places.of.cbegin();
  if (placing().is_on && !std::is_sorted(first_place, first_place + Rf_length(CDR(call))))
    return Reads::something_else;
  Reads reads = Reads::plain_numbers;
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell)) {
    reads = std::max(reads, reads_of_argument(*callee, cell, scope, depth));
    if (reads == Reads::something_else) return reads;
  }
  // R's own code for plain values keeps its frame, and evaluates its arguments itself.
  const bool is_for_r = reads == Reads::plain_numbers && TYPEOF(callee->function) == CLOSXP &&
                        callee->reach != Reach::never;
  return !is_for_r && is_in_sight(*callee, CAR(call), scope) ? reads : Reads::something_else;
}

// Such code cannot fail on operands that are single numbers, or of one length.
bool is_elementwise(SEXP code, SEXP scope, R_xlen_t length) {
  if (!is_inner_call(code)) {
    SEXP x = Rf_eval(code, scope);
    return Rf_xlength(x) == 1 || Rf_xlength(x) == length;
  }
  if (!callee_named(CAR(code))->is_elementwise) return false;
  for (SEXP cell = CDR(code); cell != R_NilValue; cell = CDR(cell)) {
    if (!is_elementwise(CAR(cell), scope, length)) return false;
  }
  return true;
}

bool may_evaluate_branches(SEXP test, SEXP branches, SEXP scope) {
  bool is_quiet = false;
  for (; branches != R_NilValue; branches = CDR(branches)) {
    if (!is_inner_call(CAR(branches))) continue;
    if (!is_quiet && find_listeners().are_listening) return false;
    is_quiet = true;
    if (!is_elementwise(CAR(branches), scope, Rf_xlength(test))) return false;
  }
  return true;
}

// Whether a call on short values could. gpu_run() leaves that to the wrapper of any call that is
// not plainly short.
bool may_make_array(const Callee& callee, const Given& given) {
  if (!placing().is_on) return callee.reach == Reach::always;
  const bool has_one_subscript = callee.name[0] == '[' && given.count <= 3;
  return !callee.is_elementwise && callee.reach != Reach::never && !has_one_subscript;
}

bool reaches_shortcut(const Callee& callee, const Given& given) {
  if (callee.reach == Reach::always) return true;
  if (callee.reach == Reach::by_method) return is_array(given[0]);
  return callee.reach != Reach::never &&
         std::any_of(given.values.begin(), given.values.end(), is_array);
}

struct Value {
  SEXP object;
  bool is_unseen;  // a shortcut made it, and R's code has not had it
};

bool is_made_since(SEXP x, u64 first_handle) {
  return find_handle(x) == x && handle_of(x).number >= first_handle;
}

void release(SEXP x) { handle_of(x).let_go(Handle::State::freed); }

Value evaluate_call(SEXP call, SEXP scope, SEXP shown, bool is_outermost);

struct Arguments {
  Given given;
  std::array<Value, Given::most> inner = {};  // of the inner calls, as they were written
  int count = 0;
  bool has_inner_call = false;
  bool are_deferred = false;  // the branches of ifelse(), which R might not evaluate
};

// It leaves `count` values protected.
Arguments evaluate_arguments(const Callee& callee, SEXP call, SEXP scope) {
  Places places = {};
  match_arguments(callee, call, places);
  Arguments found = {{callee.name, scope, {}, places.count}};
  const bool is_choice = std::string_view(callee.name) == "ifelse";
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell), ++found.count) {
    SEXP code = CAR(cell);
    SEXP value = nullptr;
    if (is_choice && found.count == 1)
      found.are_deferred = !may_evaluate_branches(found.given[0], cell, scope);
    if (!found.are_deferred && is_inner_call(code)) {
      found.inner[found.count] = evaluate_call(code, scope, code, false);
      value = found.inner[found.count].object;
      found.has_inner_call = true;
    } else if (!found.are_deferred && code != R_MissingArg) {
      value = Rf_eval(code, scope);
    }
    PROTECT(value != nullptr ? value : R_NilValue);
    found.given.values[places.of[found.count]] = value;
  }
  return found;
}

// By R's function or its wrapper. Null if that wrapper is running, and can start afresh.
SEXP call_without_shortcut(const Callee& callee, SEXP call, const Arguments& arguments,
                           bool is_outermost) {
  const Given& given = arguments.given;
  const bool is_for_wrapper = arguments.are_deferred || may_make_array(callee, given) ||
                              std::any_of(given.values.begin(), given.values.end(), is_array);
  if (is_for_wrapper && is_outermost && !arguments.has_inner_call) return nullptr;
  if (SEXP shifted = is_for_wrapper ? nullptr : shifted_sequence(given)) return shifted;
  std::array<SEXP, Given::most> values = {};
  std::transform(arguments.inner.begin(), arguments.inner.end(), values.begin(),
                 [](Value x) { return x.object; });
  SEXP f = PROTECT(is_for_wrapper ? Rf_findFun(CAR(call), given.caller) : callee.function);
  SEXP result = call_with_values(f, call, values.data(), given.caller);
  UNPROTECT(1);
  return result;
}

// Conditions name the call as `shown`. The object is null if it is left to the running wrapper.
Value evaluate_call(SEXP call, SEXP scope, SEXP shown, bool is_outermost) {
  const Callee& callee = *callee_named(CAR(call));
  const Arguments arguments = evaluate_arguments(callee, call, scope);
  const Given& given = arguments.given;
  if (callee.name[0] == '(' && arguments.count == 1) {
    UNPROTECT(1);
    return {given[0], arguments.inner[0].is_unseen};
  }
  if (!is_outermost) add_to_next_debt(1);
  const u64 first_handle = Handle::made;
  Value result = {R_NilValue, false};
  SEXP placed = placing().is_on ? place_in_nest(callee.shortcut, given, shown) : nullptr;
  if (!placing().is_on && reaches_shortcut(callee, given))
    result.object = Call::run(shown, [&](Call& own) { return callee.shortcut(own, given); });
  if (placed != nullptr) {
    result.object = placed;
  } else if (result.object != R_NilValue) {
    result.is_unseen = is_made_since(result.object, first_handle);
    for (const Value& each : arguments.inner) {
      if (each.is_unseen && each.object != result.object) release(each.object);
    }
  } else {
    result.object = call_without_shortcut(callee, call, arguments, is_outermost);
  }
  UNPROTECT(arguments.count);
  return result;
}

bool are_nests_used() { return !placing().is_on && are_shortcuts_used; }

// A run that has placed nothing would only pay for the search. While uploads are kept,
// numericDeriv() is out of reach, whose expression must be left to R.
bool are_placed_nests_used(SEXP plan) {
  return are_shortcuts_used && placing().is_on && placing().attempt == nullptr &&
         field_of_plan(plan, placing_field) != R_NilValue && runtime_if_started() != nullptr &&
         longest_handle() >= least_placed() && is_upload_cache_open();
}

// The elements of the list that stands for an assignment in a loop.
enum Assignment { statement_part, name_part, value_part, loop_part, first_handle_part, all_parts };

// R's counts of references leave out what its running calls hold. Those that began before the loop
// cannot hold a handle that was made since, and the others have returned. R/mask-loops.R rules out
// the one other omission.
bool is_unreachable(SEXP x, SEXP assignment) {
  static SEXP verdict = Rf_install("are_counts_whole");
  const auto first_handle = static_cast<u64>(REAL(VECTOR_ELT(assignment, first_handle_part))[0]);
  if (!is_made_since(x, first_handle) || !NO_REFERENCES(x)) return false;
  SEXP loop = VECTOR_ELT(assignment, loop_part);
  if (R_existsVarInFrame(loop, verdict) == FALSE) call_r("judge_counts", {loop});
  return Rf_asLogical(Rf_eval(verdict, loop)) == TRUE;
}

bool assign_if_nest(SEXP assignment, SEXP scope) {
  SEXP statement = VECTOR_ELT(assignment, statement_part);
  SEXP name = VECTOR_ELT(assignment, name_part);
  SEXP code = VECTOR_ELT(assignment, value_part);
  const bool is_partial = CADR(statement) != name;
  if (!are_nests_used() || !is_assignment_in_sight(CAR(statement), scope)) return false;
  SEXP before = is_partial || R_existsVarInFrame(scope, name) == TRUE ? peek(name, scope) : nullptr;
  if ((is_partial && !(is_array(before) && is_bare(before))) ||
      reads_of_call(code, scope, 0) == Reads::something_else) {
    return false;
  }
  PROTECT(before != nullptr ? before : R_NilValue);
  SEXP value = PROTECT(evaluate_call(code, scope, is_partial ? statement : code, false).object);
  Rf_defineVar(name, value, scope);
  if (before != nullptr && is_unreachable(before, assignment)) release(before);
  UNPROTECT(2);
  return true;
}

// Runs an assignment, with the arguments that .External2() passes.
SEXP run_assignment(SEXP /*call*/, SEXP /*primitive*/, SEXP arguments, SEXP scope) {
  BEGIN_RCPP
  return Rf_ScalarLogical(static_cast<int>(assign_if_nest(CADR(arguments), scope)));
  END_RCPP
}

// The call that gives the variable's new value, or NULL if that could be no nest.
SEXP new_value_in(SEXP statement) {
  static SEXP subassign = Rf_install("[<-");
  SEXP target = CADR(statement);
  SEXP value = CADDR(statement);
  const bool is_known = TYPEOF(value) == LANGSXP && callee_named(CAR(value)) != nullptr;
  if (TYPEOF(target) == SYMSXP) return is_known && CAR(value) != subassign ? value : R_NilValue;
  if (TYPEOF(target) != LANGSXP || CAR(target) != R_BracketSymbol || Rf_length(target) < 3 ||
      TYPEOF(CADR(target)) != SYMSXP) {
    return R_NilValue;
  }
  SEXP call = PROTECT(copy_of_call(target));
  SETCAR(call, subassign);
  SETCDR(Rf_lastElt(call), Rf_cons(value, R_NilValue));
  UNPROTECT(1);
  return call;
}

SEXP with_nest_tried(SEXP statement, SEXP loop) {
  static SEXP routine = lasting_call(routine_for_r(run_assignment));
  static SEXP external = Base::get(".External2");
  static SEXP branch = Base::get("if");
  SEXP value = PROTECT(new_value_in(statement));
  SEXP result = statement;
  if (value != R_NilValue) {
    SEXP assignment = PROTECT(Rf_allocVector(VECSXP, all_parts));
    SEXP target = CADR(statement);
    SET_VECTOR_ELT(assignment, statement_part, statement);
    SET_VECTOR_ELT(assignment, name_part, TYPEOF(target) == SYMSXP ? target : CADR(target));
    SET_VECTOR_ELT(assignment, value_part, value);
    SET_VECTOR_ELT(assignment, loop_part, loop);
    SET_VECTOR_ELT(assignment, first_handle_part, Rf_ScalarReal(static_cast<f64>(Handle::made)));
    result =
        Rf_lang4(branch, PROTECT(Rf_lang3(external, routine, assignment)), R_NilValue, statement);
    UNPROTECT(2);
  }
  UNPROTECT(1);
  return result;
}

}  // namespace

SEXP with_nests_tried(SEXP body, SEXP loop) {
  static const std::array<SEXP, 3> heads = {Rf_install("<-"), Rf_install("="), Rf_install("if")};
  const auto [arrow, equals, branch] = heads;
  if (TYPEOF(body) != LANGSXP || CDR(body) == R_NilValue || !are_nests_used()) return body;
  if (CAR(body) == arrow || CAR(body) == equals)
    return Rf_length(body) == 3 ? with_nest_tried(body, loop) : body;
  if (CAR(body) != R_BraceSymbol && CAR(body) != branch) return body;
  R_CheckStack();
  SEXP copy = PROTECT(Rf_shallow_duplicate(body));
  for (SEXP cell = CAR(body) == branch ? CDDR(copy) : CDR(copy); cell != R_NilValue;
       cell = CDR(cell)) {
    SETCAR(cell, with_nests_tried(CAR(cell), loop));
  }
  UNPROTECT(1);
  return copy;
}

SEXP evaluate_as_nest(SEXP code, SEXP scope) {
  const bool is_nest =
      are_nests_used() && is_inner_call(code) && reads_of_call(code, scope, 0) == Reads::arrays;
  return is_nest ? evaluate_call(code, scope, code, false).object : Rf_eval(code, scope);
}

SEXP evaluate_if_nest(SEXP plan, SEXP frame) {
  if (!are_nests_used() && !are_placed_nests_used(plan)) return nullptr;
  const Callee* callee = callee_named(Rf_installChar(STRING_ELT(VECTOR_ELT(plan, name_field), 0)));
  // A `for` loop that runs over seq_along() needs a plain one, which its version sees to.
  if (callee == nullptr || std::string_view(callee->name) == "seq_along" ||
      std::string_view(callee->name) == "[<-") {
    return nullptr;
  }
  SEXP call = PROTECT(call_of(frame));
  SEXP scope = PROTECT(callee_named(CAR(call)) == callee ? caller_of(frame) : R_NilValue);
  SEXP result = nullptr;
  const Reads reads = scope != R_NilValue ? reads_of_call(call, scope, 0) : Reads::something_else;
  if (reads == Reads::arrays || (reads == Reads::plain_numbers && !placing().is_on)) {
    SEXP bare = PROTECT(copy_of_call(call));
    result = evaluate_call(bare, scope, bare, true).object;
    UNPROTECT(1);
  }
  UNPROTECT(2);
  return result;
}

}  // namespace gpuvec
