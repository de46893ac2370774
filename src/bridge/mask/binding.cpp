#include "bridge/mask/binding.h"

#include <Rversion.h>

namespace gpuvec {
namespace {

// `content` is the value, or the code if `scope` is set. It is null for a missing argument, and for
// an active binding.
struct Binding {
  SEXP content = nullptr;
  SEXP scope = nullptr;
};

#if R_VERSION >= R_Version(4, 6, 0)

Binding binding_in(SEXP symbol, SEXP owner) {
  if (symbol == R_DotsSymbol) return {};  // It has no value of its own.
  switch (R_GetBindingType(symbol, owner)) {
    case R_BindingTypeValue:
    case R_BindingTypeForced:
      return {Rf_eval(symbol, owner)};
    case R_BindingTypeDelayed:
      return {R_DelayedBindingExpression(symbol, owner),
              R_DelayedBindingEnvironment(symbol, owner)};
    default:
      return {};
  }
}

#else

Binding binding_in(SEXP symbol, SEXP owner) {
  if (R_BindingIsActive(symbol, owner) == TRUE) return {};
  SEXP content = Rf_findVarInFrame(owner, symbol);
  if (content == R_MissingArg || content == R_UnboundValue) return {};
  if (TYPEOF(content) != PROMSXP) return {content};
  // An argument that came through dots is a promise of a promise.
  while (PRVALUE(content) == R_UnboundValue && TYPEOF(PRCODE(content)) == PROMSXP) {
    content = PRCODE(content);
  }
  if (PRVALUE(content) != R_UnboundValue) return {PRVALUE(content)};
  return {R_PromiseExpr(content), PRENV(content)};
}

#endif

// A value, as do.call() passes, or code that only makes a function.
bool has_no_effect(SEXP code) {
  static SEXP literal = Rf_install("function");
  return TYPEOF(code) == LANGSXP ? CAR(code) == literal : TYPEOF(code) != SYMSXP;
}

// What a package binds is loaded on demand, and loading it has no effect.
bool is_package(SEXP owner) {
  return owner == R_BaseEnv || R_IsNamespaceEnv(owner) == TRUE ||
         R_EnvironmentIsLocked(owner) == TRUE;
}

// The parent, unless this is a package. No mask lies above one that its code should count.
SEXP parent_within_users(SEXP environment) {
  const bool is_top =
      environment == R_BaseNamespace ||
      (R_EnvironmentIsLocked(environment) == TRUE &&
       (R_IsNamespaceEnv(environment) == TRUE || R_IsPackageEnv(environment) == TRUE));
  return is_top ? R_EmptyEnv : parent_of(environment);
}

}  // namespace

#if R_VERSION >= R_Version(4, 5, 0)
SEXP parent_of(SEXP environment) { return R_ParentEnv(environment); }
SEXP environment_of(SEXP closure) { return R_ClosureEnv(closure); }
SEXP compiled_body_of(SEXP closure) { return R_ClosureBody(closure); }
SEXP formals_of(SEXP closure) { return R_ClosureFormals(closure); }
#else
SEXP parent_of(SEXP environment) { return ENCLOS(environment); }
SEXP environment_of(SEXP closure) { return CLOENV(closure); }
SEXP compiled_body_of(SEXP closure) { return BODY(closure); }
SEXP formals_of(SEXP closure) { return FORMALS(closure); }
#endif

SEXP written_body_of(SEXP closure) { return R_ClosureExpr(closure); }

SEXP mask_state_of(SEXP environment) {
  static SEXP attribute = Rf_install("gpuvec_state");
  return Rf_getAttrib(environment, attribute);
}

bool is_under_mask(SEXP environment, SEXP wanted) {
  for (; environment != R_EmptyEnv; environment = parent_within_users(environment)) {
    if (wanted != nullptr ? environment == wanted : mask_state_of(environment) != R_NilValue)
      return true;
  }
  return false;
}

SEXP masks_above(SEXP environment) {
  SEXP start = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  for (SEXP last = start; environment != R_EmptyEnv;
       environment = parent_within_users(environment)) {
    SEXP state = mask_state_of(environment);
    if (state != R_NilValue) last = SETCDR(last, Rf_cons(state, R_NilValue));
  }
  UNPROTECT(1);
  return CDR(start);
}

SEXP owner_of(SEXP symbol, SEXP environment) {
  for (; environment != R_EmptyEnv; environment = parent_of(environment)) {
    if (R_existsVarInFrame(environment, symbol) == TRUE &&
        mask_state_of(environment) == R_NilValue) {
      return environment;
    }
  }
  return nullptr;
}

SEXP peek(SEXP symbol, SEXP environment) {
  // Defaults can name each other in a circle.
  constexpr int most_steps = 64;
  for (int step = 0; step < most_steps; ++step) {
    SEXP owner = owner_of(symbol, environment);
    if (owner == nullptr) break;
    const Binding binding = binding_in(symbol, owner);
    if (binding.scope == nullptr) return binding.content;
    if (is_package(owner) || has_no_effect(binding.content)) return Rf_eval(symbol, owner);
    if (TYPEOF(binding.content) != SYMSXP) break;
    symbol = binding.content;
    environment = binding.scope;
  }
  return nullptr;
}

bool is_delayed(SEXP symbol, SEXP frame) {
  return R_existsVarInFrame(frame, symbol) == TRUE && binding_in(symbol, frame).scope != nullptr;
}

std::pair<SEXP, SEXP> delayed_code(SEXP symbol, SEXP frame) {
  if (!is_delayed(symbol, frame)) return {R_NilValue, R_NilValue};
  const Binding binding = binding_in(symbol, frame);
  return {binding.content, binding.scope};
}

void copy_binding(SEXP symbol, SEXP from, SEXP to) {
#if R_VERSION >= R_Version(4, 6, 0)
  const Binding binding = binding_in(symbol, from);
  if (binding.scope != nullptr) {
    R_MakeDelayedBinding(symbol, binding.content, binding.scope, to);
  } else if (R_GetBindingType(symbol, from) == R_BindingTypeForced) {
    R_MakeForcedBinding(symbol, R_ForcedBindingExpression(symbol, from), binding.content, to);
  } else {
    Rf_defineVar(symbol, binding.content, to);
  }
#else
  Rf_defineVar(symbol, Rf_findVarInFrame(from, symbol), to);
#endif
}

}  // namespace gpuvec
