#include "bridge/mask/attempt.h"

#include <chrono>
#include <string_view>

#include "bridge/mask/disguise.h"
#include "bridge/mask/placed_call.h"
#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/object/placed.h"
#include "bridge/runtime/placing.h"

namespace gpuvec {
namespace {

// One call that may fail. If it has no `plan`, `arguments` is a function to call.
struct Attempt {
  SEXP package, plan, frame, context, arguments;
  Inspection* inspection;
  i64 mark;
};

const Attempt* awaited = nullptr;

SEXP package_function(const Attempt& attempt, const char* name) {
  return Rf_eval(Rf_install(name), attempt.package);
}

// A call under construction. It keeps itself protected until finish().
class CallMaker {
 public:
  CallMaker(const Attempt& attempt, SEXP function)
      : attempt_(attempt), call_(PROTECT(Rf_lcons(function, R_NilValue))), last_(call_) {}

  void add(SEXP tag, SEXP code) {
    last_ = SETCDR(last_, Rf_cons(code, R_NilValue));
    SET_TAG(last_, tag);
  }

  // R's function may never read it, and may not evaluate it twice.
  void add_lazy(SEXP tag, SEXP symbol) {
    add(tag, Rf_lang2(package_function(attempt_, "outside_attempt"), symbol));
  }

  void add_data(SEXP tag, SEXP value) {
    add(tag, value == nullptr ? R_MissingArg : quoted(PROTECT(as_argument(value))));
    if (value != nullptr) UNPROTECT(1);
  }

  SEXP first() const { return CADR(call_); }

  SEXP finish(bool evaluates) {
    SEXP result = evaluates ? Rf_eval(call_, attempt_.frame) : R_NilValue;
    // R copies a vector that a call still holds before it assigns into it.
    for (SEXP cell = CDR(call_); cell != R_NilValue; cell = CDR(cell)) SETCAR(cell, R_NilValue);
    UNPROTECT(1);
    return result;
  }

 private:
  // Subscripts and the makers of arrays upload their own data, and only if they must.
  SEXP as_argument(SEXP value) const {
    const std::string_view kind = kind_of_rule(attempt_.plan);
    if (kind == "picks" || kind == "assigns") return value;
    if (TYPEOF(value) == VECSXP || Rf_isObject(value) == TRUE) {
      SEXP data = PROTECT(quoted(value));
      SEXP classed =
          evaluate(Rf_lang3(package_function(attempt_, "classed_object"), data, attempt_.context),
                   R_BaseEnv);
      UNPROTECT(1);
      return classed;
    }
    if (!is_operand(value)) return value;
    SEXP object = find_handle(value);
    const bool must_dispatch =
        last_ == call_ && rule_of(attempt_.plan, dispatches_field) != R_NilValue;
    const bool is_wanted = must_dispatch || (object != nullptr && handle_of(object).node()) ||
                           (kind != "makes" && Rf_xlength(value) >= least_placed());
    if (!is_wanted) return value;
    return Call::run(R_NilValue, [value](Call& call) { return with_class(call, value); });
  }

  const Attempt& attempt_;
  SEXP call_, last_;
};

void add_dots(CallMaker& maker, const Attempt& attempt, bool are_data) {
  SEXP names = PROTECT(names_of_dots(attempt.frame));
  const int count = count_dots(attempt.frame);
  const auto tag_at = [names](int index) {
    const bool is_named = names != R_NilValue && STRING_ELT(names, index) != NA_STRING &&
                          STRING_ELT(names, index) != R_BlankString;
    return is_named ? Rf_installChar(STRING_ELT(names, index)) : R_NilValue;
  };
  const int evaluated = are_data ? attempt.inspection->evaluated_dots : 0;
  int next = 0;
  const auto add_gaps_until = [&](int end) {
    for (; next < end; ++next) maker.add_data(tag_at(next), nullptr);
  };
  attempt.inspection->dots.each(evaluated, [&](int index, SEXP value) {
    add_gaps_until(index);
    maker.add_data(tag_at(next++), value);
  });
  add_gaps_until(evaluated);
  for (; next < count; ++next) maker.add_lazy(tag_at(next), dot_symbol(next));
  UNPROTECT(1);
}

bool is_data(SEXP plan, SEXP symbol) {
  const int* role = INTEGER(VECTOR_ELT(plan, roles_field));
  SEXP formal = VECTOR_ELT(plan, formals_field);
  for (; TAG(formal) != symbol; formal = CDR(formal)) ++role;
  return (*role & data_role) != 0;
}

// The version's result, or that of the method that R's own dispatch finds.
SEXP call_version(const Attempt& attempt) {
  SEXP generic = rule_of(attempt.plan, dispatches_field);
  CallMaker maker(attempt, generic != R_NilValue ? generic : rule_of(attempt.plan, version_field));
  for (SEXP cell = attempt.arguments; cell != R_NilValue; cell = CDR(cell)) {
    SEXP symbol = CAR(cell);
    if (symbol == R_DotsSymbol) {
      add_dots(maker, attempt, is_data(attempt.plan, symbol));
    } else if (is_data(attempt.plan, symbol) && !is_missing(symbol, attempt.frame)) {
      maker.add_data(symbol, Rf_eval(symbol, attempt.frame));
    } else {
      maker.add_lazy(symbol, symbol);
    }
  }
  if (generic == R_NilValue) maker.add(Rf_install(".ctx"), attempt.context);
  return maker.finish(generic == R_NilValue || Rf_inherits(maker.first(), "gpu_array") == TRUE);
}

// Runs an attempt, and gives its result, or NULL if it has failed.
SEXP guard(const Attempt& attempt) {
  const auto started = std::chrono::steady_clock::now();
  awaited = &attempt;
  SEXP result =
      evaluate(Rf_lang2(package_function(attempt, "guard_attempt"), attempt.context), R_BaseEnv);
  placing().tally.time += std::chrono::steady_clock::now() - started;
  if (result == R_NilValue) Call::withdraw_warnings(attempt.mark);
  return result;
}

SEXP conclude(SEXP result) {
  PROTECT(result);
  raise_placed_warnings(false);
  // A version returns a function for a last step that must not be repeated.
  if (Rf_isFunction(result) == TRUE) result = evaluate(Rf_lang1(result), R_BaseEnv);
  UNPROTECT(1);
  return result;
}

}  // namespace

SEXP call_guarded() {
  const Attempt& attempt = *awaited;
  placing().attempt = attempt.context;
  const bool has_plan = attempt.plan != nullptr;
  SEXP result =
      PROTECT(has_plan ? call_version(attempt) : evaluate(Rf_lang1(attempt.arguments), R_BaseEnv));
  const bool warns_alike =
      has_plan && Rf_asLogical(rule_of(attempt.plan, warns_alike_field)) == TRUE;
  const bool gives_class =
      !has_plan && Rf_asLogical(Rf_eval(Rf_install("gives_class"), attempt.context)) == TRUE;
  SEXP plain = result == R_NilValue ? result : Call::run(R_NilValue, [&](Call& call) {
    if (!warns_alike && has_unsettled()) settle_kept(call.engine(), attempt.mark);
    if (!warns_alike && placing().causes > attempt.mark) call.engine().read_warnings();
    if (!warns_alike && Call::withdraw_warnings(attempt.mark)) return R_NilValue;
    ++placing().tally.placed;
    return gives_class ? result : without_class(call, result);
  });
  UNPROTECT(1);
  return plain;
}

SEXP run_attempt(SEXP plan, SEXP frame, SEXP context, SEXP arguments, Inspection& inspection) {
  static SEXP wanted_field = Rf_install("wanted");
  SEXP result = R_NilValue;
  // A version may ask for more arguments, which are evaluated outside the attempt.
  for (bool goes_on = true; goes_on;) {
    result = guard({VECTOR_ELT(plan, package_field), plan, frame, context, arguments, &inspection,
                    placing().causes});
    SEXP wanted = R_existsVarInFrame(context, wanted_field) == TRUE ? Rf_eval(wanted_field, context)
                                                                    : R_NilValue;
    goes_on = result == R_NilValue && wanted != R_NilValue;
    for (R_xlen_t k = 0; goes_on && k < Rf_xlength(wanted); ++k) {
      Rf_eval(Rf_installChar(STRING_ELT(wanted, k)), frame);
    }
  }
  result = conclude(result);
  return result != R_NilValue ? result : nullptr;
}

SEXP attempt_function(SEXP work, SEXP context, SEXP package) {
  return conclude(guard({package, nullptr, nullptr, context, work, nullptr, placing().causes}));
}

}  // namespace gpuvec
