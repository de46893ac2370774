#include "bridge/mask/wrapper.h"

#include <string_view>

#include "bridge/mask/binding.h"
#include "bridge/mask/disguise.h"
#include "bridge/mask/frame.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

// The elements of the plan that wrapper_plan() makes.
enum Plan { package_field, name_field, when_field, formals_field, roles_field, primitive_field };
// What each formal is to the version.
enum Role { data_role = 1, required_role = 2, unknown_role = 4 };

// Whether a method other than gpuvec's comes first for `x`.
bool is_foreign(SEXP x) {
  if (Rf_isObject(x) == FALSE) return false;
  const std::string_view first = CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0));
  return first != "gpu_array" && first != "gpu_sparse";
}

// A QR decomposition is data too, as in qr.coef().
bool is_resident_data(SEXP x) {
  const bool is_qr = TYPEOF(x) == VECSXP && Rf_xlength(x) > 0 && Rf_inherits(x, "qr") == TRUE;
  return is_resident(is_qr ? VECTOR_ELT(x, 0) : x);
}

// Evaluates the arguments that hold a call's data, and sees whether the version applies.
class Inspection {
 public:
  Inspection(SEXP plan, SEXP frame)
      : dots(frame), when_(CHAR(STRING_ELT(VECTOR_ELT(plan, when_field), 0))), frame_(frame) {
    is_method = has_resident = when_ == "dispatched";
    applies = is_method || when_ == "always";
    if (is_method) first = dots.at(0);
    const int* role = INTEGER(VECTOR_ELT(plan, roles_field));
    for (SEXP formal = VECTOR_ELT(plan, formals_field); formal != R_NilValue;
         formal = CDR(formal), ++role) {
      if (TAG(formal) == R_DotsSymbol) {
        if ((*role & data_role) != 0) inspect_dots(VECTOR_ELT(plan, primitive_field) != R_NilValue);
      } else if (is_missing(TAG(formal), frame)) {
        is_incomplete |= (*role & required_role) != 0;
      } else if ((*role & data_role) != 0) {
        inspect(Rf_eval(TAG(formal), frame));
      }
    }
  }

  Dots dots;
  SEXP first = nullptr;
  bool is_method, applies, has_resident;
  bool is_incomplete = false;  // R words the error for a missing argument.
  int evaluated_dots = 0;

 private:
  void inspect(SEXP value) {
    if (first == nullptr) first = value;
    // R's primitives take a handle with no class for a plain vector.
    has_resident |= is_resident_data(value) && (when_ != "later" || Rf_isObject(value) == TRUE);
    applies |= has_resident || (when_ == "within" && holds(value, true, true));
  }

  // A method of another class may take the remaining arguments as code, as data.table's `[` does.
  void inspect_dots(bool is_primitive) {
    const int count = count_dots(frame_);
    if (first == nullptr && count > 0) {
      first = dots.at(0);
      evaluated_dots = 1;
      const bool has_method = when_ == "later" && first != nullptr && Rf_isObject(first) == TRUE;
      if (has_method || (is_primitive && first != nullptr && is_foreign(first))) {
        applies = false;
        return;
      }
    } else if (first != nullptr && is_foreign(first)) {
      return;
    }
    dots.each(count, [&](int /*index*/, SEXP value) { inspect(value); });
    evaluated_dots = count;
  }

  std::string_view when_;
  SEXP frame_;
};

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

// Null if the version has not set it.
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

// The result of the version, or of the host after it. Null leaves the call to R's own function.
SEXP run_version(SEXP plan, SEXP frame, Inspection& inspection) {
  SEXP package = VECTOR_ELT(plan, package_field);
  SEXP records = Rf_eval(Rf_install("records"), package);
  SEXP name = Rf_installChar(STRING_ELT(VECTOR_ELT(plan, name_field), 0));
  // A wrapper may have been saved by a release that had other records.
  if (R_existsVarInFrame(records, name) == FALSE) return nullptr;
  SEXP context = PROTECT(new_context(Rf_eval(name, records), name, frame, inspection.is_method));
  Rf_defineVar(context_symbol(), context, frame);
  SEXP unknown = nullptr;
  SEXP arguments = PROTECT(given_arguments(plan, frame, unknown));
  SEXP result = R_NilValue;
  if (unknown == nullptr) result = call_version(context, frame, arguments, inspection.has_resident);

  if (result == inspection.first && find_handle(result) != nullptr) {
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
  // R releases a frame's arguments on return only if nothing refers to the frame.
  define(context, "frame", R_NilValue);
  define(context, "wrapper", R_NilValue);
  R_removeVarFromFrame(context_symbol(), frame);
  UNPROTECT(3);
  return result;
}

}  // namespace

SEXP run_wrapper(SEXP plan, SEXP frame) {
  static SEXP generic = Rf_install(".Generic");
  SEXP primitive = VECTOR_ELT(plan, primitive_field);
  if (primitive != R_NilValue && R_existsVarInFrame(frame, generic) == TRUE) {
    return call_default_method(primitive, frame);
  }
  Inspection inspection(plan, frame);
  SEXP result = inspection.applies && !inspection.is_incomplete
                    ? run_version(plan, frame, inspection)
                    : nullptr;
  if (primitive != R_NilValue) {
    return result != nullptr
               ? result
               : call_primitive(primitive, frame, inspection.dots, inspection.evaluated_dots);
  }
  if (result != nullptr) define(frame, ".ctx", result);
  return Rf_ScalarLogical(static_cast<int>(result != nullptr));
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
