#include "bridge/mask/wrapper.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "bridge/mask/attempt.h"
#include "bridge/mask/binding.h"
#include "bridge/mask/disguise.h"
#include "bridge/mask/inspection.h"
#include "bridge/mask/nest.h"
#include "bridge/mask/placed_call.h"
#include "bridge/mask/usual_call.h"
#include "bridge/object/altrep.h"
#include "bridge/object/holdings.h"
#include "bridge/object/operand.h"
#include "bridge/rules/elementwise.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

// The arguments that were given, as `x = x` and `...`. One that is missing in the caller counts,
// because reading it is an error where the default would be silent. Sets `unknown` to a formal that
// the version lacks.
SEXP given_arguments(SEXP plan, SEXP frame, SEXP& unknown) {
  SEXP start = PROTECT(Rf_cons(R_NilValue, R_NilValue));
  SEXP last = start;
  const int* role = INTEGER(VECTOR_ELT(plan, roles_field));
  for (SEXP formal = VECTOR_ELT(plan, formals_field); formal != R_NilValue;
       formal = CDR(formal), ++role) {
    SEXP symbol = TAG(formal);
    const bool is_left_out =
        symbol == R_DotsSymbol
            ? count_dots(frame) == 0
            : is_missing(symbol, frame) &&
                  R_compute_identical(evaluate(Rf_lang2(base().substitute, symbol), frame),
                                      CAR(formal), 0) == TRUE;
    if (is_left_out) continue;
    if ((*role & unknown_role) != 0) unknown = symbol;
    last = SETCDR(last, Rf_cons(symbol, R_NilValue));
    if (symbol != R_DotsSymbol) SET_TAG(last, symbol);
  }
  UNPROTECT(1);
  return CDR(start);
}

void define(SEXP environment, const char* name, SEXP value) {
  PROTECT(value);
  Rf_defineVar(Rf_install(name), value, environment);
  UNPROTECT(1);
}

// A field of the call's context, or null if the version has not set it.
SEXP field_of(SEXP context, const char* name) {
  SEXP symbol = Rf_install(name);
  return R_existsVarInFrame(context, symbol) == TRUE ? Rf_eval(symbol, context) : nullptr;
}

SEXP context_symbol() {
  static SEXP symbol = Rf_install(".ctx");
  return symbol;
}

// Evaluates `owner$function(.ctx = .ctx, arguments)` in `frame`. The context goes by name, so that
// an error from R's own code cannot hold it, and with it the frame.
SEXP call_on_context(SEXP frame, SEXP owner, const char* function, SEXP arguments) {
  SEXP head = PROTECT(Rf_lang3(R_DollarSymbol, owner, Rf_install(function)));
  SEXP call = PROTECT(Rf_lcons(head, PROTECT(Rf_cons(context_symbol(), arguments))));
  SET_TAG(CDR(call), context_symbol());
  SEXP result = Rf_eval(call, frame);
  UNPROTECT(3);
  return result;
}

// R/mask-wrapper.R describes the fields.
SEXP new_context(SEXP record, SEXP name, SEXP frame, bool is_method) {
  SEXP context = PROTECT(R_NewEnv(R_EmptyEnv, FALSE, 0));
  SEXP call = PROTECT(copy_of_call(PROTECT(call_of(frame))));
  if (Rf_isFunction(CAR(call)) == TRUE) SETCAR(call, name);  // As do.call() leaves it.
  define(context, "record", record);
  define(context, "version", Rf_eval(Rf_install(is_method ? "method" : "version"), record));
  define(context, "is_method", Rf_ScalarLogical(static_cast<int>(is_method)));
  define(context, "call", call);
  define(context, "frame", caller_of(frame));
  define(context, "wrapper", frame);
  UNPROTECT(3);
  return context;
}

// Runs the version, and again if it asks for arguments and any is then resident. Evaluated here,
// those can nest as deeply as in R's own function.
SEXP call_version(SEXP context, SEXP frame, SEXP arguments, bool& has_resident) {
  SEXP result = call_on_context(frame, context_symbol(), "version", arguments);
  SEXP wanted = result == R_NilValue ? field_of(context, "wanted") : nullptr;
  if (wanted == nullptr || wanted == R_NilValue) return result;
  for (R_xlen_t k = 0; k < Rf_xlength(wanted); ++k) {
    has_resident |= is_resident(Rf_eval(Rf_installChar(STRING_ELT(wanted, k)), frame));
  }
  return has_resident ? call_on_context(frame, context_symbol(), "version", arguments) : R_NilValue;
}

// R releases a frame's arguments on return only if nothing refers to the frame.
void close_context(SEXP context, SEXP frame) {
  define(context, "frame", R_NilValue);
  define(context, "wrapper", R_NilValue);
  R_removeVarFromFrame(context_symbol(), frame);
}

// The result of the function's version for objects, which R/frame-objects.R describes; or null.
SEXP run_on_objects(SEXP plan, SEXP frame, Inspection& inspection) {
  SEXP package = VECTOR_ELT(plan, package_field);
  SEXP name = Rf_installChar(STRING_ELT(VECTOR_ELT(plan, name_field), 0));
  SEXP versions = Rf_eval(Rf_install("object_versions"), package);
  if (placing().attempt != nullptr || R_existsVarInFrame(versions, name) == FALSE) return nullptr;
  if (Rf_isFunction(Rf_eval(name, versions)) == FALSE) {
    inspection.applies = true;  // Its usual version takes them.
    return nullptr;
  }
  if (VECTOR_ELT(plan, primitive_field) != R_NilValue) {
    // The methods of other data frames may take a subscript as code.
    SEXP classes = Rf_getAttrib(inspection.first, R_ClassSymbol);
    if (TYPEOF(inspection.first) == VECSXP && Rf_xlength(classes) > 1) return nullptr;
    inspection.evaluate_dots();
  }
  SEXP record = Rf_eval(name, Rf_eval(Rf_install("records"), package));
  SEXP context = PROTECT(new_context(record, name, frame, false));
  Rf_defineVar(context_symbol(), context, frame);
  SEXP unknown = nullptr;
  SEXP arguments = PROTECT(given_arguments(plan, frame, unknown));
  const bool places = placing().is_on && field_of_plan(plan, placing_field) != R_NilValue;
  define(context, "places", Rf_ScalarLogical(static_cast<int>(places)));
  SEXP result = PROTECT(call_on_context(frame, package, "call_on_objects", arguments));
  close_context(context, frame);
  UNPROTECT(3);
  return result != R_NilValue ? result : nullptr;
}

// The result of the version, or of the host after it. Null leaves the call to R's own function.
// `placed_length` is zero unless this is an attempt.
SEXP run_version(SEXP plan, SEXP frame, Inspection& inspection, i64 placed_length = 0) {
  SEXP package = VECTOR_ELT(plan, package_field);
  SEXP records = Rf_eval(Rf_install("records"), package);
  SEXP name = Rf_installChar(STRING_ELT(VECTOR_ELT(plan, name_field), 0));
  // A wrapper may have been saved by a release that had other records.
  if (R_existsVarInFrame(records, name) == FALSE) return nullptr;
  SEXP context = PROTECT(new_context(Rf_eval(name, records), name, frame, inspection.is_method));
  Rf_defineVar(context_symbol(), context, frame);
  SEXP unknown = nullptr;
  SEXP arguments = PROTECT(given_arguments(plan, frame, unknown));
  define(context, "draws", field_of_plan(plan, draws_field));
  SEXP result = R_NilValue;
  if (unknown == nullptr && placed_length == 0) {
    result = call_version(context, frame, arguments, inspection.has_resident);
  }

  if (placed_length > 0) {
    define(context, "length", Rf_ScalarReal(static_cast<double>(placed_length)));
    if (unknown != nullptr) define(context, "unknown", unknown);
    const bool is_lending = kind_of_rule(plan) == "lends";
    if (is_lending) evaluate(Rf_lang2(rule_of(plan, version_field), context), R_BaseEnv);
    result = is_lending ? nullptr : run_attempt(plan, frame, context, arguments, inspection);
  } else if (result == inspection.first && find_handle(result) != nullptr) {
    // gpu_free() of the argument must leave the result alone.
    result = call_on_context(frame, package, "own_handle", PROTECT(Rf_list1(result)));
    UNPROTECT(1);
  } else if (result == R_NilValue && field_of(context, "is_done") == nullptr) {
    result = nullptr;
    if (inspection.has_resident) {
      define(context, "arguments", arguments);
      if (unknown != nullptr) define(context, "unknown", unknown);
      SEXP boxed = call_on_context(frame, package, "run_declined", R_NilValue);
      if (boxed != R_NilValue) result = VECTOR_ELT(boxed, 0);
    }
  }
  PROTECT(result != nullptr ? result : R_NilValue);
  close_context(context, frame);
  UNPROTECT(3);
  return result;
}

// Runs a call that has the user's own arrays, or needs none.
SEXP run_classed(SEXP plan, SEXP frame, Inspection& inspection) {
  SEXP result = try_shortcut(plan, frame, inspection);
  return result != R_NilValue ? result : run_version(plan, frame, inspection);
}

// Null leaves the call to R's own function.
SEXP run_inspected(SEXP plan, SEXP frame, Inspection& inspection) {
  if (inspection.is_incomplete) return nullptr;
  if (SEXP result = inspection.has_object ? run_on_objects(plan, frame, inspection) : nullptr)
    return result;
  if (field_of_plan(plan, placing_field) == R_NilValue) {
    return inspection.applies ? run_classed(plan, frame, inspection) : nullptr;
  }
  // A version may call a method of the user's, which then runs in R.
  if (!placing().is_on || placing().attempt != nullptr) return nullptr;
  if (inspection.has_resident) {
    const bool has_version = Rf_asLogical(rule_of(plan, classed_field)) == TRUE;
    return inspection.applies && has_version ? run_classed(plan, frame, inspection) : nullptr;
  }
  const i64 length = length_to_place(plan, frame, inspection);
  if (length == 0 || is_finite_difference(VECTOR_ELT(plan, package_field))) return nullptr;
  SEXP result = place_at_once(plan, frame, inspection, length);
  return result == R_NilValue ? run_version(plan, frame, inspection, length) : result;
}

// Whether R would dispatch the call to gpuvec, which takes longer than its shortcut.
bool is_bound_for_own_method(SEXP plan, const Inspection& inspection) {
  SEXP x = inspection.first;
  return !inspection.applies && x != nullptr && Rf_isObject(x) == TRUE &&
         find_handle(x) != nullptr && !is_foreign(x) && placing().attempt == nullptr &&
         are_shortcuts_used && shortcut_for(name_in(plan)) != nullptr;
}

// `[` dispatches before it evaluates its subscripts, so its method would see them disguised. Null
// for the other primitives.
SEXP subset_declined(SEXP plan, SEXP frame, const char* helper) {
  if (std::string_view(name_in(plan)) != "[") return nullptr;
  SEXP function = Rf_eval(Rf_install(helper), VECTOR_ELT(plan, package_field));
  SEXP call = PROTECT(quoted(PROTECT(copy_of_call(PROTECT(call_of(frame))))));
  SEXP result = evaluate(Rf_lang3(function, call, R_DotsSymbol), frame);
  UNPROTECT(3);
  return result;
}

SEXP run_primitive(SEXP plan, SEXP frame) {
  Inspection inspection(plan, frame);
  SEXP result = run_inspected(plan, frame, inspection);
  if (result == nullptr && is_bound_for_own_method(plan, inspection)) {
    inspection.evaluate_dots();
    result = try_shortcut(plan, frame, inspection);
    if (result == R_NilValue) result = subset_declined(plan, frame, "pick_as_called");
  } else if (result == nullptr && inspection.evaluated_dots > 1 && inspection.first != nullptr &&
             is_foreign(inspection.first)) {
    result = subset_declined(plan, frame, "subscript_as_called");
  }
  if (result != nullptr) return result;
  return call_primitive(VECTOR_ELT(plan, primitive_field), frame, inspection.dots,
                        inspection.evaluated_dots);
}

SEXP run_placing_primitive(SEXP plan, SEXP frame) {
  SEXP package = VECTOR_ELT(plan, package_field);
  SEXP shown = kind_of_rule(plan) == "assigns"
                   ? evaluate(Rf_lang2(Rf_install("assignment_as_written"), frame), package)
                   : enclosing_call_of(frame);
  const Work work = [](SEXP own_plan, SEXP own_frame) {
    SEXP result = evaluate_if_nest(own_plan, own_frame);
    return result != nullptr ? result : run_primitive(own_plan, own_frame);
  };
  return beneath_call(shown, work, plan, frame, package);
}

// An operator's wrapper, which R 4.3 needs only for factors and dates. Loops repeat it, so the
// usual operands take short cuts.
SEXP run_operator(SEXP plan, SEXP frame) {
  SEXP primitive = VECTOR_ELT(plan, primitive_field);
  const int count = count_dots(frame);
  Dots dots(frame);
  SEXP x = count == 2 ? dots.at(0) : nullptr;
  SEXP y = x != nullptr ? dots.at(1) : nullptr;
  if (y == nullptr) return call_primitive(primitive, frame, dots, static_cast<int>(x != nullptr));
  const char* name = name_in(plan);
  const auto is_array = [](SEXP value) { return Rf_inherits(value, "gpu_array") == TRUE; };
  const auto is_scalar = [](SEXP value) {
    return TYPEOF(value) == REALSXP && Rf_isObject(value) == FALSE && Rf_xlength(value) == 1 &&
           Rf_getAttrib(value, R_DimSymbol) == R_NilValue;
  };
  if (is_scalar(x) && is_scalar(y) && name[0] != '%') {
    return evaluate(Rf_lang3(primitive, x, y), R_BaseEnv);
  }
  SEXP result = nullptr;
  if (is_object_for_device(x, HUGE_VAL) || is_object_for_device(y, HUGE_VAL)) {
    Inspection inspection(plan, frame);
    if (SEXP found = run_on_objects(plan, frame, inspection)) return found;
  }
  if (running_r_version() < R_Version(4, 3, 0) && is_array(x) != is_array(y) &&
      is_foreign(is_array(x) ? y : x) && Rf_isS4(x) == FALSE && Rf_isS4(y) == FALSE) {
    Inspection inspection(plan, frame);
    result = run_version(plan, frame, inspection);
  } else if ((is_array(x) || is_array(y)) && !is_foreign(x) && !is_foreign(y) && is_operand(x) &&
             is_operand(y)) {
    result = Call::run(
        Call::of_caller, [&](Call& call) { return binary(call, name, x, "e1", y, "e2"); }, name);
  }
  return result != nullptr && result != R_NilValue ? result
                                                   : call_primitive(primitive, frame, dots, 2);
}

// The places on the C stack of the operators' wrappers that are running, the outermost first. An
// error leaves some behind, which the next wrapper that is no deeper removes.
std::array<std::uintptr_t, deepest_nesting> running_operators;
std::size_t nesting = 0;

void forget_operators_within(std::uintptr_t place) {
  while (nesting > 0 && running_operators[nesting - 1] <= place) --nesting;
}

std::uintptr_t place_of(void* frame) { return reinterpret_cast<std::uintptr_t>(frame); }

}  // namespace

bool are_operators_deep() {
  forget_operators_within(place_of(__builtin_frame_address(0)));
  return nesting == deepest_nesting;
}

SEXP run_wrapper(SEXP plan, SEXP frame) {
  static SEXP generic = Rf_install(".Generic");
  SEXP primitive = VECTOR_ELT(plan, primitive_field);
  const std::string_view when = CHAR(STRING_ELT(VECTOR_ELT(plan, when_field), 0));
  const bool is_dispatched = when == "dispatched" || R_existsVarInFrame(frame, generic) == TRUE;
  if (is_dispatched && primitive != R_NilValue) return call_default_method(primitive, frame);
  const bool is_placing = field_of_plan(plan, placing_field) != R_NilValue;
  const bool is_relayed = is_placing && primitive != R_NilValue;
  SEXP result = is_dispatched || is_relayed ? nullptr : evaluate_if_nest(plan, frame);
  if (primitive == R_NilValue) {
    if (result == nullptr) {
      Inspection inspection(plan, frame);
      result = run_inspected(plan, frame, inspection);
    }
    if (result != nullptr) define(frame, ".ctx", result);
    return Rf_ScalarLogical(static_cast<int>(result != nullptr));
  }
  if (result != nullptr) return result;
  if (!is_placing && when != "mixed") return run_primitive(plan, frame);
  const std::uintptr_t place = place_of(__builtin_frame_address(0));
  forget_operators_within(place);
  if (nesting < deepest_nesting) running_operators[nesting++] = place;
  result = is_placing ? run_placing_primitive(plan, frame) : run_operator(plan, frame);
  forget_operators_within(place);
  return result;
}

bool holds(SEXP x, bool arrays, bool functions) {
  static SEXP wrapped = Rf_install("gpuvec_original");
  if (TYPEOF(x) == CLOSXP) {
    return functions && (Rf_getAttrib(x, wrapped) != R_NilValue ||
                         mask_state_of(environment_of(x)) != R_NilValue);
  }
  if (arrays && is_resident(x)) return true;
  if (TYPEOF(x) != VECSXP) return false;
  R_CheckStack();
  for (R_xlen_t k = 0; k < Rf_xlength(x); ++k) {
    if (holds(VECTOR_ELT(x, k), arrays, functions)) return true;
  }
  return false;
}

}  // namespace gpuvec
