#include "bridge/object/altrep.h"

#include <R_ext/Altrep.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "bridge/object/placed.h"
#include "core/runtime/host.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

constexpr std::array<SEXPTYPE, 4> r_types = {LGLSXP, INTSXP, REALSXP, CPLXSXP};
std::array<R_altrep_class_t, r_types.size()> classes;
// The classes of R's own wrappers, where learn_wrappers() has confirmed their layout.
std::array<AltrepKind, r_types.size()> wrapper_classes;

i64 longest_ever = 0;
i64 longest_new = 0;

std::size_t index_of(SEXPTYPE r_type) {
  return static_cast<std::size_t>(std::find(r_types.begin(), r_types.end(), r_type) -
                                  r_types.begin());
}

SEXP make_object(NodePtr node, SEXPTYPE r_type, i64 length) {
  const Shield pointer(make_handle_pointer(std::move(node), length));
  recently_read = nullptr;
  return safely([&] { return R_new_altrep(classes[index_of(r_type)], pointer, R_NilValue); });
}

bool has_usable_copy(SEXP x) {
  return host_copy_of(x) != R_NilValue && handle_of(x).state() != Handle::State::freed;
}

void ensure_host_copy(SEXP x) {
  Call::run_within_r([x](Call& call) {
    require_not_freed(handle_of(x), nullptr);
    if (!handle_of(x).being_saved) {
      call_r(handle_of(x).is_placed ? "record_placed_read" : "record_foreign_read", {x});
    }
    // A handler of that function's note may have made one already, and it must not move.
    if (!has_usable_copy(x)) set_host_copy(x, copy_to_host(call, x, nullptr));
    handle_of(x).page = {};
    return R_NilValue;
  });
}

R_xlen_t length(SEXP x) { return length_of_handle(x); }

void* note_read(SEXP x) {
  Handle& handle = handle_of(x);
  handle.reader = x;
  handle.elements = elements_of(host_copy_of(x));
  recently_read.store(&handle, std::memory_order_release);
  return handle.elements;
}

const Handle* if_recently_read(SEXP x) {
  const Handle* handle = recently_read.load(std::memory_order_acquire);
  return handle != nullptr && handle->reader == x ? handle : nullptr;
}

void* data_pointer(SEXP x, Rboolean writable) {
  const Handle* recent = if_recently_read(x);
  if (recent != nullptr && (writable == FALSE || recent->state() == Handle::State::exposed)) {
    return recent->elements;
  }
  if (!has_usable_copy(x)) ensure_host_copy(x);
  Handle& handle = handle_of(x);
  if (writable == TRUE && handle.state() == Handle::State::on_device && !handle.being_saved) {
    handle.let_go(Handle::State::exposed);
  }
  return note_read(x);
}

const void* data_pointer_or_null(SEXP x) {
  return has_usable_copy(x) ? elements_of(host_copy_of(x)) : nullptr;
}

constexpr i64 page_length = Backend::slice_alignment;
constexpr int pages_before_copy = 4;

bool fits_in_host(SEXP x) {
  static const std::size_t room = host::total_memory() / 2;
  return bytes_of(type_in_r(TYPEOF(x)), length(x)) <= room;
}

// A glance at a long vector fetches pages. A reader that keeps going gets a host copy, or, if
// there is no room for one, longer pages.
bool should_copy(SEXP x) {
  if (length(x) <= pages_before_copy * page_length) return true;
  return handle_of(x).page.fetches >= pages_before_copy && fits_in_host(x);
}

void fetch_page(SEXP x, i64 position) {
  Call::run_within_r([&](Call& call) {
    Handle& handle = handle_of(x);
    require_not_freed(handle, nullptr);
    const NodePtr node = readable_node(call, handle);
    const i64 span = handle.page.fetches < pages_before_copy ? page_length : 64 * page_length;
    const i64 begin = position - position % span;
    Handle::Page page = {{begin, std::min(begin + span, node->length())},
                         {},
                         std::min(handle.page.fetches + 1, pages_before_copy)};
    page.bytes.resize(bytes_of(widened(node->type()), page.range.size()));
    download(call.engine(), node, page.range, page.bytes.data());
    handle.page = std::move(page);
    return R_NilValue;
  });
}

// The elements from `position` on that lie together in the host's memory.
template <class T>
std::pair<const T*, i64> run_at(SEXP x, i64 position) {
  const Handle::Page& page = handle_of(x).page;
  if (!has_usable_copy(x) && (position < page.range.begin || position >= page.range.end)) {
    // Callers of Elt do not expect a collection, and R suspends it during Dataptr.
    if (should_copy(x)) {
      DATAPTR_RO(x);
    } else {
      fetch_page(x, position);
    }
  }
  if (has_usable_copy(x)) {
    return {static_cast<const T*>(note_read(x)) + position, length(x) - position};
  }
  return {reinterpret_cast<const T*>(page.bytes.data()) + (position - page.range.begin),
          page.range.end - position};
}

template <class T>
[[gnu::noinline]] T distant_element(SEXP x, R_xlen_t position) {
  return *run_at<T>(x, position).first;
}

template <class T>
T element(SEXP x, R_xlen_t position) {
  if (const Handle* recent = if_recently_read(x)) {
    return static_cast<const T*>(recent->elements)[position];
  }
  return distant_element<T>(x, position);
}

// R would pick each element through a call of element().
SEXP subset(SEXP x, SEXP positions, SEXP /*call*/) {
  if (Rf_xlength(positions) > pages_before_copy * page_length && fits_in_host(x)) DATAPTR_RO(x);
  if (Rf_xlength(positions) < 64 || !has_usable_copy(x)) return nullptr;
  static SEXP pick = Rf_install(".subset");
  // A host copy that has been lent has the handle's attributes.
  SEXP picked = PROTECT(Rf_eval(PROTECT(Rf_lang3(pick, host_copy_of(x), positions)), R_BaseEnv));
  for (SEXP name : {R_NamesSymbol, R_DimSymbol}) Rf_setAttrib(picked, name, R_NilValue);
  UNPROTECT(2);
  return picked;
}

// R sets its digits before it reads each number that it turns into text, and the record of a read
// would reset them. So the read comes first.
SEXP coerce(SEXP x, int r_type) {
  if (r_type == STRSXP && !has_usable_copy(x) && fits_in_host(x)) DATAPTR_RO(x);
  return nullptr;
}

template <class T>
R_xlen_t region(SEXP x, R_xlen_t start, R_xlen_t wanted, T* buffer) {
  const i64 count = std::max<i64>(0, std::min(wanted, length(x) - start));
  for (i64 done = 0; done < count;) {
    const auto [elements, available] = run_at<T>(x, start + done);
    const i64 taken = std::min(available, count - done);
    std::copy_n(elements, taken, buffer + done);
    done += taken;
  }
  return count;
}

SEXP duplicate(SEXP x, Rboolean /*deep*/) {
  if (handle_of(x).state() == Handle::State::exposed) return nullptr;  // R copies the values.
  return Call::run_within_r([x](Call& call) -> SEXP {
    const bool is_placed = handle_of(x).is_placed;
    if (is_placed && has_usable_copy(x)) return copy_to_host(call, x, nullptr);
    SEXP copy = make_object(handle_of(x).node(), TYPEOF(x), length(x));
    if (is_placed) mark_as_placed(copy);
    return copy;
  });
}

// With no state, R writes the values as a plain vector's, which opens without this package.
// A freed array has none, and is written as its type and length so that save.image() still works.
SEXP serialized_state(SEXP x) {
  SEXP state = Call::run_within_r([x](Call& /*call*/) {
    const bool saving_workspace = Rf_asLogical(call_r("begin_saving", {x})) == TRUE;
    if (!saving_workspace) require_not_freed(handle_of(x), nullptr);
    if (handle_of(x).state() != Handle::State::freed) return R_NilValue;
    return Rcpp::wrap(
        std::vector<double>{static_cast<double>(TYPEOF(x)), static_cast<double>(length(x))});
  });
  return state == R_NilValue ? nullptr : state;
}

SEXP unserialize(SEXP /*r_class*/, SEXP state) {
  return Call::run_within_r([state](Call& call) {
    const bool whole = TYPEOF(state) == REALSXP && Rf_xlength(state) == 2;
    const auto r_type = static_cast<SEXPTYPE>(whole ? REAL(state)[0] : 0);
    if (!is_number_type(r_type)) call.reject("state", state, "that of a freed gpu_array");
    return make_object(nullptr, r_type, static_cast<i64>(REAL(state)[1]));
  });
}

}  // namespace

SEXP make_handle(NodePtr node, SEXPTYPE r_type) {
  const i64 count = node->length();
  longest_ever = std::max(longest_ever, count);
  longest_new = std::max(longest_new, count);
  return make_object(std::move(node), r_type, count);
}

i64 longest_handle() { return longest_ever; }

i64 take_longest_new_handle() { return std::exchange(longest_new, 0); }

SEXP find_handle(SEXP x) {
  if (!is_number_type(TYPEOF(x))) return nullptr;
  const std::size_t index = index_of(TYPEOF(x));
  for (; ALTREP(x) != 0; x = R_altrep_data1(x)) {
    if (R_altrep_inherits(x, classes[index]) == TRUE) return x;
    if (!(altrep_kind_of(x) == wrapper_classes[index])) break;
  }
  return nullptr;
}

void make_altrep_classes(DllInfo* dll) {
  // Finalizers and threads need this code even if a tool such as pkgload unloads the package.
  [[maybe_unused]] static const auto* const pinned = new auto(host::keep_loaded(&classes));
  classes = {R_make_altlogical_class("gpu_logical", "gpuvec", dll),
             R_make_altinteger_class("gpu_integer", "gpuvec", dll),
             R_make_altreal_class("gpu_double", "gpuvec", dll),
             R_make_altcomplex_class("gpu_complex", "gpuvec", dll)};
  for (const R_altrep_class_t& each : classes) {
    R_set_altrep_Length_method(each, length);
    R_set_altrep_Duplicate_method(each, duplicate);
    R_set_altrep_Coerce_method(each, coerce);
    R_set_altrep_Serialized_state_method(each, serialized_state);
    R_set_altrep_Unserialize_method(each, unserialize);
    R_set_altvec_Dataptr_method(each, data_pointer);
    R_set_altvec_Dataptr_or_null_method(each, data_pointer_or_null);
    R_set_altvec_Extract_subset_method(each, subset);
  }
  R_set_altlogical_Elt_method(classes[0], element<int>);
  R_set_altlogical_Get_region_method(classes[0], region<int>);
  R_set_altinteger_Elt_method(classes[1], element<int>);
  R_set_altinteger_Get_region_method(classes[1], region<int>);
  R_set_altreal_Elt_method(classes[2], element<double>);
  R_set_altreal_Get_region_method(classes[2], region<double>);
  R_set_altcomplex_Elt_method(classes[3], element<Rcomplex>);
  R_set_altcomplex_Get_region_method(classes[3], region<Rcomplex>);
}

void learn_wrappers(const Rcpp::Function& wrap) {
  for (const SEXPTYPE r_type : r_types) {
    const c128 zero = {0, 0};
    const Shield probe(make_handle(Node::constant(type_in_r(r_type), 1000, &zero), r_type));
    MARK_NOT_MUTABLE(probe);
    const Shield wrapped(wrap(static_cast<SEXP>(probe)));
    if (ALTREP(wrapped) != 0 && R_altrep_data1(wrapped) == probe) {
      wrapper_classes[index_of(r_type)] = altrep_kind_of(wrapped);
    }
  }
}

}  // namespace gpuvec
