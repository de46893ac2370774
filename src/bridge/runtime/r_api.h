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

// Calls a function of the package's namespace. The caller protects the arguments.
SEXP call_r(const char* function, std::initializer_list<SEXP> arguments = {});

// As R_Version() codes it. R's rules follow this, which may be later than the R that built gpuvec.
int running_r_version();

// What tells one ALTREP class from another. It lives for ever.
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
