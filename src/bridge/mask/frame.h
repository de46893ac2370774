// What C++ asks of a wrapper's frame: its call, its caller and its arguments. Each question is put
// to R's own function for it, as R's API has no other way. Errors leave by R's own jump.
#pragma once

#include <array>
#include <cstdio>

#include "bridge/runtime/r_api.h"

namespace gpuvec {

// Evaluates `call` in `frame`. It must be protected only while it runs.
inline SEXP evaluate(SEXP call, SEXP frame) {
  SEXP value = Rf_eval(PROTECT(call), frame);
  UNPROTECT(1);
  return value;
}

// The functions of base R that every call needs, found once. R never collects them.
struct Base {
  static SEXP get(const char* name) { return Rf_eval(Rf_install(name), R_BaseEnv); }
  SEXP missing = get("missing"), substitute = get("substitute"), quote = get("quote"),
       list = get("list"), dots_length = get("...length"), sys_call = get("sys.call"),
       parent_frame = get("parent.frame"), dot_call = get(".Call"), dots_names = get("...names");
};

inline const Base& base() {
  static const Base functions;
  return functions;
}

// For the questions that every call asks, which then allocate nothing.
inline SEXP lasting_call(SEXP call) {
  R_PreserveObject(call);
  return call;
}

inline bool is_missing(SEXP symbol, SEXP frame) {
  static SEXP call = lasting_call(Rf_lang2(base().missing, R_NilValue));
  SETCADR(call, symbol);
  return LOGICAL(Rf_eval(call, frame))[0] == TRUE;
}

inline SEXP call_of(SEXP frame) { return evaluate(Rf_lang1(base().sys_call), frame); }
// That of the frame beneath it on the stack.
inline SEXP enclosing_call_of(SEXP frame) {
  SEXP back = PROTECT(Rf_ScalarInteger(-1));
  SEXP call = evaluate(Rf_lang2(base().sys_call, back), frame);
  UNPROTECT(1);
  return call;
}
inline SEXP caller_of(SEXP frame) { return evaluate(Rf_lang1(base().parent_frame), frame); }
inline int count_dots(SEXP frame) {
  static SEXP call = lasting_call(Rf_lang1(base().dots_length));
  return Rf_asInteger(Rf_eval(call, frame));
}

// The names of a frame's dots, or NULL if none has a name.
inline SEXP names_of_dots(SEXP frame) { return evaluate(Rf_lang1(base().dots_names), frame); }

constexpr int few_dots = 64;

inline SEXP dot_symbol(int index) {
  static std::array<SEXP, few_dots> symbols = {};
  if (index < few_dots && symbols[index] != nullptr) return symbols[index];
  std::array<char, 16> name = {};
  std::snprintf(name.data(), name.size(), "..%d", index + 1);
  SEXP symbol = Rf_install(name.data());
  if (index < few_dots) symbols[index] = symbol;
  return symbol;
}

// The dots of a wrapper, each evaluated when it is first asked for. Their promises protect the
// values.
class Dots {
 public:
  explicit Dots(SEXP frame) : frame_(frame) {}

  // Null for a gap, as in x[, 1].
  SEXP at(int index) {
    if (index < known_) return values_[index];
    SEXP symbol = dot_symbol(index);
    SEXP value = is_missing(symbol, frame_) ? nullptr : Rf_eval(symbol, frame_);
    if (index == known_ && index < static_cast<int>(values_.size())) values_[known_++] = value;
    return value;
  }

  // Calls visit(index, value) for each of the first `count` that is no gap.
  template <class Visitor>
  void each(int count, Visitor visit) {
    // R finds a dot by walking the list, which would make a call with thousands of them quadratic.
    if (count <= few_dots || is_missing(dot_symbol(count - 1), frame_)) {
      for (int index = 0; index < count; ++index) {
        if (SEXP value = at(index)) visit(index, value);
      }
      return;
    }
    SEXP values = PROTECT(evaluate(Rf_lang2(base().list, R_DotsSymbol), frame_));
    for (int index = 0; index < count; ++index) {
      visit(index, VECTOR_ELT(values, index));
      SET_VECTOR_ELT(values, index, R_NilValue);
    }
    UNPROTECT(1);
  }

 private:
  SEXP frame_;
  std::array<SEXP, 4> values_ = {};  // Few, as nested calls each hold these on the stack.
  int known_ = 0;
};

}  // namespace gpuvec
