#include "bridge/object/placed.h"

#include <vector>

#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/placing.h"
#include "core/runtime/host.h"

namespace gpuvec {
namespace {

// A forked child cannot read the device.
void prepare_for_fork() {
  bool is_needed = false;
  Handle::each([&](const Handle& handle) { is_needed = is_needed || handle.object != nullptr; });
  const auto run = [](void* /*nothing*/) {
    SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("gpuvec"))));
    Rf_eval(PROTECT(Rf_lang1(Rf_install("before_fork"))), package);
    UNPROTECT(3);
  };
  if (is_needed) R_ToplevelExec(run, nullptr);
}

SEXP attributes_of(SEXP x) {
  return safely([x] {
    SEXP found = Rf_eval(PROTECT(Rf_lang2(Rf_install("attributes"), x)), R_BaseEnv);
    UNPROTECT(1);
    return found;
  });
}

}  // namespace

void mark_as_placed(SEXP object) {
  host::before_forks(prepare_for_fork);
  handle_of(object).is_placed = true;
  set_host_copy(object, R_NilValue);
}

bool is_placed(SEXP x) {
  SEXP object = find_handle(x);
  return object != nullptr && handle_of(object).is_placed && Rf_inherits(x, "gpu_array") == FALSE;
}

SEXP with_class(Call& call, SEXP x) {
  const Shield result(make_handle(put_on_device(call, x, "x", type_of_operand(x)), TYPEOF(x)));
  copy_attributes(result, x);
  mark_as_gpu_array(result);
  call.work = 0;
  return result;
}

SEXP without_class(Call& call, SEXP x) {
  if (TYPEOF(x) == VECSXP) {
    const Shield list(safely([x] { return Rf_shallow_duplicate(x); }));
    for (R_xlen_t k = 0; k < Rf_xlength(x); ++k) {
      SET_VECTOR_ELT(list, k, without_class(call, VECTOR_ELT(x, k)));
    }
    return list;
  }
  SEXP object = is_gpu_value(x) ? find_handle(x) : nullptr;
  if (object == nullptr || handle_of(object).is_single()) return x;
  const NodePtr node = Rf_xlength(x) >= least_placed() ? handle_of(object).node() : nullptr;
  const Shield result(node ? make_handle(node, TYPEOF(x)) : copy_to_host(call, object, nullptr));
  if (node) mark_as_placed(result);
  copy_attributes(result, x);
  unmark(result);
  return result;
}

SEXP lend_host_copy(Call& call, SEXP x) {
  SEXP object = find_handle(x);
  const bool is_new = host_copy_of(object) == R_NilValue;
  const bool may_share = !is_new && R_compute_identical(Shield(attributes_of(host_copy_of(object))),
                                                        Shield(attributes_of(x)), 0) == TRUE;
  const Shield copy(may_share ? host_copy_of(object) : copy_to_host(call, object, nullptr));
  if (!may_share) {
    copy_attributes(copy, x);
    unmark(copy);
  }
  if (is_new && handle_of(object).is_placed) set_host_copy(object, copy);
  // R must now copy either before it writes to it.
  for (SEXP shared : {x, object, host_copy_of(object)}) MARK_NOT_MUTABLE(shared);
  return copy;
}

bool bring_placed_to_host(Call& call) {
  bool has_moved = false;
  std::vector<SEXP> distant;
  Handle::each([&](Handle& handle) {
    if (!handle.is_placed || !handle.node()) return;
    has_moved = true;
    if (handle.object != nullptr) return distant.push_back(handle.object);
    handle.let_go(Handle::State::exposed);
  });
  // Allocating runs no finalizer, but a download may.
  const Shield objects(
      safely([&] { return Rf_allocVector(VECSXP, static_cast<R_xlen_t>(distant.size())); }));
  for (R_xlen_t k = 0; k < Rf_xlength(objects); ++k) SET_VECTOR_ELT(objects, k, distant[k]);
  for (SEXP object : distant) {
    if (handle_of(object).object == nullptr) continue;
    set_host_copy(object, copy_to_host(call, object, nullptr));
    handle_of(object).let_go(Handle::State::exposed);
  }
  return has_moved;
}

}  // namespace gpuvec
