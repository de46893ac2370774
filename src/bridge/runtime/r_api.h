// Calling R from C++. R's jumps become exceptions here, so none passes over a destructor.
#pragma once

#include <Rcpp.h>
#include <Rversion.h>

#include <functional>
#include <initializer_list>

#include "ops/types.h"

namespace gpuvec {

using Shield = Rcpp::Shield<SEXP>;

// Runs R's C API. `code` must own nothing that has a destructor.
SEXP safely(const std::function<SEXP()>& code);

// The package's, which it sets each time that it is loaded.
SEXP own_namespace();
void set_namespace(SEXP package);

// `function`, as .Call() or .External2() takes it.
template <class Function>
SEXP routine_for_r(Function* function) {
  // Compilers allow any cast of a function that goes by way of this type.
  const auto address = reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function));
  return R_MakeExternalPtrFn(address, Rf_install("native symbol"), R_NilValue);
}

// Calls a function of the package's namespace. The caller protects the arguments.
SEXP call_r(const char* function, std::initializer_list<SEXP> arguments = {});

// As R_Version() codes it. R's rules follow this, which may be later than the R that built gpuvec.
int running_r_version();

// The names that tell one ALTREP class from another. They live for ever.
struct AltrepKind {
  SEXP name = nullptr, package = nullptr;
  bool operator==(const AltrepKind& other) const {
    return name == other.name && package == other.package;
  }
};
AltrepKind altrep_kind_of(SEXP x);

// Whether R holds `x` as no more than a start and a step of one, as it does for 1:n.
bool is_compact_sequence(SEXP x);

SEXP make_string(const char* text);

// One that lives for ever. Call it within safely().
SEXP preserved_string(const char* text);

bool is_number_type(SEXPTYPE r_type);

// The machine type in which R holds a logical, integer, double or complex vector, and back.
Type type_in_r(SEXPTYPE r_type);
SEXPTYPE r_type_for(Type type);

// The elements of such a vector.
void* elements_of(SEXP vector);

}  // namespace gpuvec
