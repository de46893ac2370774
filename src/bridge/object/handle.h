// The R object: an ALTREP vector that stands for a node. Its invariants:
//
// - data1 is an external pointer to a Handle, whose tag is the length. data2 is NULL, or a plain
//   vector with the values: the host copy.
// - R's C code may keep a pointer to the host copy, so that copy stays as long as the object.
// - Once a writable pointer is out, the handle is *exposed*: the host copy is the truth, and the
//   handle has no node.
// - A handle that gpuvec *placed* by itself must pass for a plain vector. placed.h has its rules.
// - The class attribute proves nothing either way. find_handle() is the test.
#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "bridge/runtime/call.h"

namespace gpuvec {

class Handle {
 public:
  enum class State { on_device, exposed, freed };

  // A handle with no node starts as freed.
  explicit Handle(NodePtr node);
  ~Handle();
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  State state() const { return state_; }
  const NodePtr& node() const { return node_; }
  bool is_single() const { return single_; }
  void let_go(State next) noexcept;

  // The nodes of all handles, each once, the oldest handle's first.
  static std::vector<NodePtr> all_nodes();

  template <class Visitor>
  static void each(Visitor visit) {
    for (Handle* handle = newest(); handle != nullptr; handle = handle->older_) visit(*handle);
  }

  // How many there have been, and how many before this one.
  static inline u64 made = 0;
  const u64 number = made++;

  // Elements that R reads one at a time, from a vector that has no host copy.
  struct Page {
    Range range = {0, 0};
    std::vector<std::byte> bytes;
    int fetches = 0;
  };
  Page page;

  // While R serializes the vector, it only reads through the writable pointer that it asks for.
  bool being_saved = false;

  // For recently_read: the R object, and the elements of its host copy.
  SEXP reader = nullptr;
  void* elements = nullptr;

  bool is_placed = false;
  // The R object, for as long as it is placed and has no host copy. The external pointer protects
  // it.
  SEXP object = nullptr;

 private:
  static Handle*& newest();

  NodePtr node_;
  State state_;
  bool single_;
  Handle *older_, *newer_ = nullptr;
};

// For the ALTREP object itself. Once the finalizer has run, this is a freed handle.
Handle& handle_of(SEXP object);
i64 length_of_handle(SEXP object);

inline SEXP host_copy_of(SEXP object) { return R_altrep_data2(object); }
void set_host_copy(SEXP object, SEXP copy);

// The handle whose host copy was read last, which spares each further element the checks. Making an
// object, freeing one and changing a host copy all clear it. Packages read from several threads.
inline std::atomic<const Handle*> recently_read = nullptr;

// An external pointer to a new Handle, to be an object's data1.
SEXP make_handle_pointer(NodePtr node, i64 length);

// The handle's node, if it has one, restored if an assignment has superseded it.
NodePtr readable_node(Call& call, const Handle& handle);

// Throws Fault::freed. `argument` may be null.
void require_not_freed(const Handle& handle, const char* argument);

// A plain vector with no attributes, in huge pages if it is large.
SEXP allocate_vector(SEXPTYPE r_type, i64 length);

// A new plain vector with the values of the ALTREP object.
SEXP copy_to_host(Call& call, SEXP object, const char* argument);

}  // namespace gpuvec
