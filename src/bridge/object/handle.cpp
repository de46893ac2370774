#include "bridge/object/handle.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>

#include "core/graph/assignment.h"
#include "core/runtime/error.h"
#include "core/runtime/host.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

void finalize(SEXP pointer) noexcept {
  delete static_cast<Handle*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

// Arrays made in a row mostly have one length, and each allocation slows an operator.
SEXP length_tag(i64 length) {
  static SEXP latest = [] {
    SEXP cell = Rf_cons(Rf_ScalarReal(0), R_NilValue);
    R_PreserveObject(cell);
    return cell;
  }();
  const auto wanted = static_cast<double>(length);
  if (REAL(CAR(latest))[0] != wanted) SETCAR(latest, Rf_ScalarReal(wanted));
  return CAR(latest);
}

}  // namespace

Handle*& Handle::newest() {
  static Handle* handle = nullptr;
  return handle;
}

Handle::Handle(NodePtr node)
    : node_(std::move(node)),
      state_(node_ ? State::on_device : State::freed),
      single_(node_ && gpuvec::is_single(node_->type())),
      older_(std::exchange(newest(), this)) {
  if (older_ != nullptr) older_->newer_ = this;
  if (node_) ++node_->handles;
}

Handle::~Handle() {
  let_go(State::freed);
  (newer_ != nullptr ? newer_->older_ : newest()) = older_;
  if (older_ != nullptr) older_->newer_ = newer_;
}

std::vector<NodePtr> Handle::all_nodes() {
  std::vector<NodePtr> nodes;
  std::unordered_set<const Node*> seen;
  each([&](const Handle& handle) {
    if (handle.node_ && seen.insert(handle.node_.get()).second) nodes.push_back(handle.node_);
  });
  std::reverse(nodes.begin(), nodes.end());
  return nodes;
}

void Handle::let_go(State next) noexcept {
  if (node_) --node_->handles;
  node_ = nullptr;
  page = {};
  state_ = next;
  recently_read = nullptr;
}

Handle& handle_of(SEXP object) {
  // Another object's finalizer can still reach this one after its own has run.
  static auto* const finalized = new Handle(nullptr);
  auto* handle = static_cast<Handle*>(R_ExternalPtrAddr(R_altrep_data1(object)));
  return handle != nullptr ? *handle : *finalized;
}

i64 length_of_handle(SEXP object) {
  return static_cast<i64>(REAL(R_ExternalPtrTag(R_altrep_data1(object)))[0]);
}

void set_host_copy(SEXP object, SEXP copy) {
  R_set_altrep_data2(object, copy);
  recently_read = nullptr;
  Handle& handle = handle_of(object);
  // Held for longer, a host copy would outlast one more collection.
  handle.object = handle.is_placed && copy == R_NilValue ? object : nullptr;
  R_SetExternalPtrProtected(R_altrep_data1(object), handle.object != nullptr ? object : R_NilValue);
}

SEXP make_handle_pointer(NodePtr node, i64 length) {
  auto handle = std::make_unique<Handle>(std::move(node));
  SEXP pointer = safely([length] {
    SEXP tag = PROTECT(length_tag(length));
    SEXP empty = PROTECT(R_MakeExternalPtr(nullptr, tag, R_NilValue));
    // Not at exit: the driver reclaims everything then, and CUDA may already have shut down.
    R_RegisterCFinalizerEx(empty, finalize, FALSE);
    UNPROTECT(2);
    return empty;
  });
  R_SetExternalPtrAddr(pointer, handle.release());
  return pointer;
}

NodePtr readable_node(Call& call, const Handle& handle) {
  NodePtr node = handle.node();
  if (node && node->undo() != nullptr) restore(call.engine(), node);
  return node;
}

void require_not_freed(const Handle& handle, const char* argument) {
  if (handle.state() != Handle::State::freed) return;
  const std::string subject =
      argument != nullptr ? "`" + std::string(argument) + "` is" : "This is";
  throw Error(Fault::freed, subject + " a gpu_array that gpu_free() has released.");
}

SEXP allocate_vector(SEXPTYPE r_type, i64 length) {
  static const std::size_t host_memory = host::total_memory();
  const std::size_t bytes = bytes_of(type_in_r(r_type), length);
  if (bytes > host_memory) {
    const auto asked = static_cast<double>(bytes);
    const auto limit = static_cast<double>(host_memory);
    throw Error(Fault::out_of_memory,
                "Out of host memory: " + format_bytes(asked) + " asked for, and the host has " +
                    format_bytes(limit) + ".",
                {{"asked", asked}, {"limit", limit}});
  }
  SEXP vector = safely([&] { return Rf_allocVector(r_type, length); });
  host::advise_huge_pages(elements_of(vector), bytes);
  return vector;
}

SEXP copy_to_host(Call& call, SEXP object, const char* argument) {
  const Handle& handle = handle_of(object);
  require_not_freed(handle, argument);
  const i64 length = length_of_handle(object);
  // Held, because R code that runs from here on could free the handle.
  const NodePtr node = handle.node();
  Engine* engine = host_copy_of(object) == R_NilValue ? &call.engine() : nullptr;
  const Shield vector(allocate_vector(TYPEOF(object), length));
  if (engine != nullptr) {
    restore(*engine, node);
    download(*engine, node, {0, length}, elements_of(vector));
  } else if (length > 0) {
    std::memcpy(elements_of(vector), elements_of(host_copy_of(object)),
                bytes_of(type_in_r(TYPEOF(object)), length));
  }
  return vector;
}

}  // namespace gpuvec
