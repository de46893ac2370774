#include "bridge/mask/usual_call.h"

#include <algorithm>
#include <array>
#include <string_view>
#include "bridge/mask/binding.h"
#include "bridge/mask/listeners.h"
#include "bridge/mask/walker.h"
#include "bridge/object/operand.h"

namespace gpuvec {
namespace {

bool add(Given& given, SEXP value) {
  if (given.count == Given::most) return false;
  given.values[given.count++] = value;
  return true;
}

std::string_view last_name_of(SEXP names) {
  return names == R_NilValue ? "" : CHAR(STRING_ELT(names, Rf_xlength(names) - 1));
}

// Where the dots are the whole call, the last may be named as an assignment's `value` or as a
// subscript's `drop`. No other may have a name.
bool add_dots(Given& given, SEXP frame, Dots& dots, int count, bool is_whole_call) {
  SEXP names = count > 0 ? names_of_dots(frame) : R_NilValue;
  const std::string_view function = is_whole_call ? given.name : "";
  const std::string_view last = last_name_of(names);
  if (!last.empty() && !(function == "[<-" && last == "value") &&
      !(function == "[" && last == "drop"))
    return false;
  for (R_xlen_t k = 0; k + 1 < Rf_xlength(names); ++k) {
    if (STRING_ELT(names, k) != R_BlankString) return false;
  }
  const bool lacks_drop = function == "[" && last.empty();
  if (given.count + count + static_cast<int>(lacks_drop) > Given::most) return false;
  for (int k = 0; k < count; ++k) add(given, dots.at(k));
  return !lacks_drop || add(given, nullptr);
}

// They must all have been evaluated.
bool add_leading_dots(Given& given, SEXP frame, Inspection& inspection, int count) {
  const int evaluated = inspection.is_method ? 1 : inspection.evaluated_dots;
  if (count > 0 && (given.count > 0 || count > evaluated)) return false;
  return add_dots(given, frame, inspection.dots, count, true);
}

// rank() would compare the elements of an array two at a time, unless the full method stops it.
bool is_mask_in_base_r(const Given& given, SEXP frame) {
  if (given.count != 3 || given[1] == nullptr || TYPEOF(given[1]) != LGLSXP) return false;
  SEXP caller = caller_of(frame);
  return caller != R_EmptyEnv && parent_of(caller) == R_BaseNamespace;
}

// R evaluates a branch of ifelse() only if an element takes it. One that can have no effect is
// evaluated at once, unless a handler could hear its warning.
void force_harmless_branches(SEXP plan, SEXP frame, SEXP test) {
  static const std::array<SEXP, 2> branches = {Rf_install("yes"), Rf_install("no")};
  static SEXP lister = Rf_install("elementwise_functions");
  bool is_quiet = false;
  for (SEXP branch : branches) {
    const auto [code, scope] = delayed_code(branch, frame);
    if (TYPEOF(code) != LANGSXP || scope == frame) continue;
    if (!is_quiet && find_listeners().are_listening) return;
    is_quiet = true;
    SEXP functions = evaluate(Rf_lang1(lister), VECTOR_ELT(plan, package_field));
    if (!uses_only(code, scope, functions, Rf_xlength(test))) return;
    Rf_eval(branch, frame);
  }
}

SEXP run(Shortcut shortcut, const Given& given, const char* generic) {
  return Call::run(
      Call::of_caller, [&](Call& call) { return shortcut(call, given); }, generic);
}

}  // namespace

bool gather_arguments(SEXP plan, SEXP frame, Inspection& inspection, Given& given) {
  static SEXP nargs = Base::get("nargs");
  int supplied = 0;
  bool is_past_dots = false;
  for (SEXP formal = VECTOR_ELT(plan, formals_field); formal != R_NilValue; formal = CDR(formal)) {
    SEXP symbol = TAG(formal);
    if (symbol == R_DotsSymbol) {
      const int count = count_dots(frame);
      if (!add_leading_dots(given, frame, inspection, count)) return false;
      supplied += count;
      is_past_dots = true;
    } else if (is_missing(symbol, frame)) {
      if (!is_past_dots && !add(given, nullptr)) return false;
    } else {
      SEXP value = is_past_dots ? nullptr : peek(symbol, frame);
      if (value == nullptr || !add(given, value)) return false;
      ++supplied;
    }
  }
  const auto is_name = [](SEXP value) { return value != nullptr && TYPEOF(value) == STRSXP; };
  if (std::any_of(given.values.begin(), given.values.end(), is_name))
    given.caller = caller_of(frame);
  // An argument that is missing in the caller is an error to read, and takes no default.
  return supplied == Rf_asInteger(evaluate(Rf_lang1(nargs), frame));
}

SEXP try_shortcut(SEXP plan, SEXP frame, Inspection& inspection) {
  Given given = {name_in(plan), R_BaseEnv, {}, 0, field_of_plan(plan, draws_field)};
  const Shortcut shortcut = shortcut_for(given.name);
  if (shortcut == nullptr || !are_shortcuts_used) return R_NilValue;
  if (std::string_view(given.name) == "ifelse" && is_operand(inspection.first))
    force_harmless_branches(plan, frame, inspection.first);
  if (!gather_arguments(plan, frame, inspection, given)) return R_NilValue;
  return run(shortcut, given, nullptr);
}

SEXP try_shortcut(const char* name, SEXP first, SEXP frame, SEXP last) {
  Given given = {name, R_BaseEnv, {first}, 1};
  const Shortcut shortcut = shortcut_for(name);
  if (shortcut == nullptr || !are_shortcuts_used) return R_NilValue;
  if (frame != R_NilValue) {
    Dots dots(frame);
    if (!add_dots(given, frame, dots, count_dots(frame), false)) return R_NilValue;
  }
  if (last != R_NilValue && !add(given, last)) return R_NilValue;
  if (frame != R_NilValue && is_mask_in_base_r(given, frame)) return R_NilValue;
  return run(shortcut, given, name);
}

}  // namespace gpuvec
