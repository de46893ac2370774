// Users' own objects, which R holds as external pointers. Each protects its class's name.
#include <cxxabi.h>

#include <cctype>
#include <cstdlib>

#include "bridge/api/api_call.h"
#include "core/runtime/error.h"
#include "core/runtime/host.h"

namespace gpuvec {
namespace {

class Object {
 public:
  Object(const gpuvec_class* its_kind, void* its_data, const UserCode* device)
      : kind(its_kind), data(its_data), device_(device), code_(host::keep_loaded(its_kind)) {}
  // In a forked child, or after a fault, a destructor that calls CUDA could hang or crash.
  ~Object() {
    if (kind->destroy != nullptr && (device_ == nullptr || device_->is_usable())) {
      kind->destroy(data);
    }
  }
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  const gpuvec_class* const kind;
  void* const data;

 private:
  const UserCode* device_;
  std::shared_ptr<void> code_;
};

// The pointer's address. A call that uses the object shares it, so gpu_free() cannot cut that
// short.
using Slot = std::shared_ptr<Object>;

SEXP pointer_tag() {
  static SEXP symbol = Rf_install("gpuvec_object");
  return symbol;
}

bool is_object(SEXP x) { return TYPEOF(x) == EXTPTRSXP && R_ExternalPtrTag(x) == pointer_tag(); }

void finalize(SEXP pointer) noexcept {
  const std::unique_ptr<Slot> slot(static_cast<Slot*>(R_ExternalPtrAddr(pointer)));
  R_ClearExternalPtr(pointer);
}

// gpuvec.hpp gives typeid's name.
std::string name_of(const gpuvec_class& kind) {
  if (kind.name == nullptr) return "object";
  const bool is_mangled = std::isdigit(kind.name[0]) != 0 || kind.name[0] == 'N';
  const std::unique_ptr<char, void (*)(void*)> plain(
      is_mangled ? abi::__cxa_demangle(kind.name, nullptr, nullptr, nullptr) : nullptr, std::free);
  return plain ? plain.get() : kind.name;
}

int wrap(gpuvec_call* api_call, const gpuvec_class* kind, void* data, SEXP* out) noexcept {
  const UserCode* device = api_call != nullptr ? api_call->device : nullptr;
  Slot object;
  const int status = attempt_step(api_call, [&](Call& /*call*/) {
    object = std::make_shared<Object>(kind, data, device);
    const std::string name = name_of(*kind);
    *out = api_call->keep(safely([&] {
      SEXP label = PROTECT(Rf_mkString(name.c_str()));
      SEXP pointer = PROTECT(R_MakeExternalPtr(nullptr, pointer_tag(), label));
      Rf_setAttrib(pointer, R_ClassSymbol, PROTECT(Rf_mkString("gpuvec_object")));
      R_RegisterCFinalizerEx(pointer, finalize, FALSE);
      UNPROTECT(3);
      return pointer;
    }));
    R_SetExternalPtrAddr(*out, std::make_unique<Slot>(object).release());
  });
  if (!object) const Object unwanted(kind, data, device);
  return status;
}

int unwrap(gpuvec_call* api_call, SEXP x, const char* argument, const gpuvec_class* kind,
           void** data) noexcept {
  return attempt_step(api_call, [&](Call& call) {
    if (!is_object(x)) call.reject(argument, x, ("a pointer to " + name_of(*kind)).c_str());
    const std::string subject = "`" + std::string(argument) + "`";
    const auto* slot = static_cast<const Slot*>(R_ExternalPtrAddr(x));
    if (slot == nullptr) {
      throw Error(Fault::freed, subject +
                                    " has been freed, or comes from another process. "
                                    "C++ objects do not survive saving.");
    }
    if ((*slot)->kind != kind) {
      const std::string found = name_of(*(*slot)->kind);
      throw Error(Fault::bad_argument,
                  subject + " must point to " + name_of(*kind) + ", not to " + found +
                      (found == name_of(*kind) ? " of another build. Make it again." : "."));
    }
    api_call->held.push_back(*slot);
    *data = (*slot)->data;
  });
}

}  // namespace

void add_object_functions(gpuvec_api& api) {
  api.wrap = wrap;
  api.unwrap = unwrap;
}

bool free_object(SEXP x) {
  if (is_object(x)) finalize(x);
  return is_object(x);
}

SEXP describe_object(SEXP x) {
  if (!is_object(x)) return R_NilValue;
  return Rcpp::List::create(Rcpp::Named("class") = R_ExternalPtrProtected(x),
                            Rcpp::Named("alive") = R_ExternalPtrAddr(x) != nullptr);
}

}  // namespace gpuvec
