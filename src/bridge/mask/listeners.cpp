#include "bridge/mask/listeners.h"

#include <string_view>
#include <utility>

#include "bridge/mask/binding.h"

namespace gpuvec {
namespace {

bool has_masks = false;
// The frames beneath call_unheard(). R still lists them, but their handlers are not active.
int hidden_frames = 0;

// R's API does not show the handlers. They are the named dots of tryCatch() and
// withCallingHandlers(), through which every other way to set one goes.
bool handles_warnings(SEXP frame) {
  static SEXP guarded = Rf_install("expr");
  if (parent_of(frame) != R_BaseNamespace || R_existsVarInFrame(frame, R_DotsSymbol) == FALSE ||
      R_existsVarInFrame(frame, guarded) == FALSE) {
    return false;
  }
  SEXP classes = Rf_eval(PROTECT(Rf_lang1(Rf_install("...names"))), frame);
  UNPROTECT(1);
  for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
    const std::string_view name = CHAR(STRING_ELT(classes, k));
    // as_if_called() marks its handlers, which pass gpuvec's warnings by.
    if (name == "gpuvec_relay") return false;
    if (name == "warning" || name == "condition" || name == "simpleWarning" ||
        name == "gpuvec_warning") {
      return true;
    }
  }
  return false;
}

}  // namespace

void expect_masked_code() { has_masks = true; }

Listeners find_listeners(bool is_placed) {
  return has_masks ? search_for_listeners(is_placed) : Listeners{is_placed, false};
}

Listeners search_for_listeners(bool is_placed) {
  Listeners found = {is_placed, false};
  const Shield frames(call_r("running_frames"));
  safely([&] {
    found.are_listening = Rf_asInteger(Rf_GetOption1(Rf_install("warn"))) >= (is_placed ? 1 : 2);
    int depth = 0;
    for (SEXP cell = frames; cell != R_NilValue; cell = CDR(cell)) {
      if (++depth > hidden_frames) {
        found.in_masked_code = found.in_masked_code || is_under_mask(CAR(cell));
        found.are_listening = found.are_listening || handles_warnings(CAR(cell));
      }
      SETCAR(cell, R_NilValue);  // R does not release the arguments of a frame that a list holds.
    }
    return R_NilValue;
  });
  return found;
}

SEXP call_unheard(SEXP f) {
  // The cell holds the call, and then its result.
  const Shield cell(Rf_cons(Shield(Rf_lang1(f)), R_NilValue));
  const auto run = [](void* data) {
    SEXP held = static_cast<SEXP>(data);
    SETCAR(held, Rf_eval(CAR(held), R_GlobalEnv));
  };
  // running_frames() lists its own frame too.
  const int before = std::exchange(hidden_frames, Rf_length(call_r("running_frames")) - 1);
  const bool has_returned = R_ToplevelExec(run, static_cast<SEXP>(cell)) == TRUE;
  hidden_frames = before;
  return has_returned ? CAR(cell) : R_NilValue;
}

}  // namespace gpuvec
