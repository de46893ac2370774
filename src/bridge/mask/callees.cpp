#include "bridge/mask/callees.h"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <unordered_map>

#include "bridge/mask/binding.h"
#include "bridge/mask/frame.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

using Reach = Callee::Reach;

using Callees = std::unordered_map<SEXP, Callee>;

// Each has the `model`'s shortcut, or else the one of its name, if any.
void add(Callees& callees, SEXP home, Callee model, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    Callee& callee = callees[Rf_install(name)] = model;
    callee.name = name;
    callee.function = Rf_eval(Rf_install(name), home);
    R_PreserveObject(callee.function);
    if (model.shortcut == nullptr) callee.shortcut = shortcut_for(name);
  }
}

const Callees* all_callees() {
  const auto whole = [](Reach reach, Shortcut shortcut = nullptr) {
    return Callee{nullptr, nullptr, reach, shortcut, false};
  };
  const auto elementwise = [](Reach reach, Shortcut shortcut = nullptr) {
    return Callee{nullptr, nullptr, reach, shortcut, true};
  };
  auto* callees = new Callees;
  SEXP stats = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("stats"))));
  add(*callees, R_BaseEnv, whole(Reach::never),
      {":", "dim", "length", "ncol", "NCOL", "nrow", "NROW", "seq_len"});
  add(*callees, R_BaseEnv, elementwise(Reach::never), {"("});
  add(*callees, R_BaseEnv, elementwise(Reach::by_either, operate),
      {"+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|"});
  add(*callees, R_BaseEnv, elementwise(Reach::by_method, transform),
      {"!",     "abs",   "acos",      "asin",  "atan",   "ceiling", "cos",   "cosh",  "exp",
       "expm1", "floor", "is.finite", "is.na", "lgamma", "log",     "log10", "log1p", "log2",
       "sign",  "sin",   "sinh",      "sqrt",  "tan",    "tanh",    "trunc"});
  add(*callees, R_BaseEnv, whole(Reach::by_method),
      {"[<-", "all", "any", "max", "mean", "min", "sum", "t"});
  add(*callees, R_BaseEnv, whole(Reach::by_mask, count_along), {"seq_along"});
  add(*callees, R_BaseEnv, whole(Reach::by_mask),
      {"[", "apply", "as.vector", "c", "colMeans", "colSums", "drop", "outer", "rowMeans",
       "rowSums", "sweep"});
  const auto dispatched_from = [&](int version) {
    return whole(running_r_version() >= version ? Reach::by_either : Reach::by_mask);
  };
  add(*callees, R_BaseEnv, dispatched_from(R_Version(4, 3, 0)), {"%*%"});
  add(*callees, R_BaseEnv, dispatched_from(R_Version(4, 4, 0)), {"crossprod", "tcrossprod"});
  add(*callees, R_BaseEnv, elementwise(Reach::by_mask), {"ifelse", "pmax", "pmin"});
  add(*callees, R_BaseEnv, whole(Reach::always), {"matrix"});
  add(*callees, stats, whole(Reach::by_mask), {"sd", "var"});
  for (const std::string& name : distribution_names())
    add(*callees, stats, elementwise(Reach::by_mask), {name.c_str()});
  UNPROTECT(2);
  return callees;
}

// The first environment from `scope` on in which a call of `symbol` may find its function, or the
// empty one. R has a cache for the search path, so this stops at the global one, unless with_gpu()
// has attached a mask next to it.
SEXP first_to_bind(SEXP symbol, SEXP scope) {
  for (; scope != R_EmptyEnv; scope = parent_of(scope)) {
    if (R_existsVarInFrame(scope, symbol) == FALSE) {
      if (scope == R_GlobalEnv && mask_state_of(parent_of(scope)) == R_NilValue) break;
      continue;
    }
    // A call passes over a variable such as `t` or `c`.
    SEXP value = mask_state_of(scope) == R_NilValue ? peek(symbol, scope) : nullptr;
    if (value == nullptr || !is_number_type(TYPEOF(value))) break;
  }
  return scope;
}

// `owner` comes from first_to_bind(). R has each callee, so the search path has its name.
SEXP value_from(SEXP symbol, SEXP owner) {
  const bool is_on_path = owner == R_GlobalEnv && R_existsVarInFrame(owner, symbol) == FALSE;
  return is_on_path ? Rf_eval(symbol, owner) : peek(symbol, owner);
}

// The other kinds of mask give R's functions other meanings.
bool gives_wrappers(SEXP state) {
  static SEXP field = Rf_install("kind");
  const std::string_view kind = CHAR(STRING_ELT(Rf_eval(field, state), 0));
  return placing().is_on ? kind == "placing" : kind == "user" || kind == "r_code";
}

bool match_by_position(const Callee& callee, SEXP call, Places& places) {
  static SEXP drop = Rf_install("drop");
  const bool is_subscript = std::string_view(callee.name) == "[";
  places.count = 0;
  for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell), ++places.count) {
    places.of[places.count] = places.count;
    if (TAG(cell) == R_NilValue) continue;
    ++places.count;
    return is_subscript && TAG(cell) == drop && CDR(cell) == R_NilValue && places.count > 2;
  }
  places.count += static_cast<int>(is_subscript);
  return places.count <= Given::most;
}

bool match_formals(SEXP formals, SEXP call, Places& places) {
  std::array<SEXP, Given::most> free = {};
  for (places.count = 0;
       formals != R_NilValue && TAG(formals) != R_DotsSymbol && places.count < Given::most;
       formals = CDR(formals)) {
    free[places.count++] = TAG(formals);
  }
  for (const bool by_name : {true, false}) {
    int index = 0;
    for (SEXP cell = CDR(call); cell != R_NilValue; cell = CDR(cell), ++index) {
      if ((TAG(cell) != R_NilValue) != by_name) continue;
      auto* found = std::find_if(free.begin(), free.end(), [&](SEXP formal) {
        return by_name ? formal == TAG(cell) : formal != nullptr;
      });
      if (found == free.end()) return false;
      *found = nullptr;
      places.of[index] = static_cast<int>(found - free.begin());
    }
  }
  return true;
}

}  // namespace

const Callee* callee_named(SEXP symbol) {
  // R's errors may jump out of all_callees(), which would leave the guard of a static locked.
  static const Callees* callees = nullptr;
  if (callees == nullptr) callees = all_callees();
  const auto found = callees->find(symbol);
  return found != callees->end() ? &found->second : nullptr;
}

bool is_in_sight(const Callee& callee, SEXP symbol, SEXP scope) {
  static SEXP home = Rf_install("home");
  SEXP owner = first_to_bind(symbol, scope);
  SEXP state = mask_state_of(owner);
  if (state == R_NilValue)
    return callee.reach < Reach::by_mask && value_from(symbol, owner) == callee.function;
  // A binding that is not active is at rest.
  if (!gives_wrappers(state) || R_BindingIsActive(symbol, owner) == FALSE) return false;
  // The code of a run may attach a package beneath its mask.
  SEXP beneath = placing().is_on ? parent_of(owner) : Rf_eval(home, state);
  SEXP found = value_from(symbol, first_to_bind(symbol, beneath));
  // Where R does not dispatch its products, gpuvec's generics stand in front of them.
  return found == callee.function ||
         (callee.reach == Reach::by_mask && found == Rf_eval(symbol, own_namespace()));
}

bool is_assignment_in_sight(SEXP symbol, SEXP scope) {
  return value_from(symbol, first_to_bind(symbol, scope)) == Rf_eval(symbol, R_BaseEnv);
}

bool match_arguments(const Callee& callee, SEXP call, Places& places) {
  if (CDR(call) == R_NilValue || Rf_length(call) > 1 + Given::most) return false;
  SEXP formals = TYPEOF(callee.function) == CLOSXP ? formals_of(callee.function) : R_NilValue;
  return formals == R_NilValue || TAG(formals) == R_DotsSymbol
             ? match_by_position(callee, call, places)
             : match_formals(formals, call, places);
}

}  // namespace gpuvec
