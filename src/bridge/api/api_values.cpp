// The C API's arrays and plain values.
#include <algorithm>
#include <cstring>
#include <limits>

#include "bridge/api/api_call.h"
#include "bridge/api/c_values.h"
#include "bridge/object/handle.h"
#include "bridge/object/operand.h"
#include "core/linalg/library_call.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

constexpr i64 max_length = i64{1} << 52;

gpuvec_array lend(gpuvec_call* api_call, SEXP object, const NodePtr& node, gpuvec_type type) {
  api_call->keep(object);
  api_call->held.push_back(node);
  gpuvec_array array = {object, node->data(), node->length(), nullptr, 0, type};
  safely([&] {
    SEXP dim = Rf_getAttrib(object, R_DimSymbol);
    array.rank = Rf_length(dim);
    if (array.rank > 0) array.dim = INTEGER(dim);
    return R_NilValue;
  });
  return array;
}

int type_of_value(gpuvec_call* api_call, SEXP x, gpuvec_type* type) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) { *type = c_type_of(x); });
}

template <Access access>
int take(gpuvec_call* api_call, SEXP x, const char* argument, gpuvec_type type,
         gpuvec_array* out) noexcept {
  return attempt_step(api_call, [&](Call& call) {
    const NodePtr node = in_memory(call, array_argument(call, x, argument, type), access);
    const gpuvec_type given = type == GPUVEC_ANY ? c_type_of(x) : type;
    SEXP object =
        access == Access::read ? x : make_array(call, node, r_type_for(given), shape_of(x));
    *out = lend(api_call, object, node, given);
  });
}

i64 length_of(int rank, const int64_t* extents) {
  const i64 most = rank > 0 ? std::numeric_limits<int>::max() : max_length;
  f64 length = 1;
  for (int axis = 0; axis < std::max(rank, 1); ++axis) {
    if (extents[axis] < 0 || extents[axis] > most) {
      throw Error(Fault::bad_argument, "An extent must be from 0 to " + std::to_string(most) +
                                           ", not " + std::to_string(extents[axis]) + ".");
    }
    length = extents[axis] == 0 ? 0 : length * static_cast<f64>(extents[axis]);
  }
  return checked_length(length);
}

int make(gpuvec_call* api_call, gpuvec_type type, int rank, const int64_t* extents,
         gpuvec_array* out) noexcept {
  return attempt_step(api_call, [&](Call& call) {
    const NodePtr node = blank(call.engine(), machine_type(type), length_of(rank, extents));
    const Shield dim(safely([&] { return rank > 0 ? Rf_allocVector(INTSXP, rank) : R_NilValue; }));
    for (int axis = 0; axis < rank; ++axis) INTEGER(dim)[axis] = static_cast<int>(extents[axis]);
    const Shape shape = {node->length(), dim};
    *out = lend(api_call, make_array(call, node, r_type_for(type), shape), node, type);
  });
}

int read_number(gpuvec_call* api_call, SEXP x, const char* argument, gpuvec_type type,
                void* out) noexcept {
  return attempt_step(api_call, [&](Call& call) { number_argument(call, x, argument, type, out); });
}

int read_whole(gpuvec_call* api_call, SEXP x, const char* argument, int64_t lowest, int64_t highest,
               int64_t* out) noexcept {
  return attempt_step(
      api_call, [&](Call& call) { *out = whole_argument(call, x, argument, lowest, highest); });
}

int read_text(gpuvec_call* api_call, SEXP x, const char* argument, const char** out) noexcept {
  return attempt_step(api_call, [&](Call& call) {
    const char* text = nullptr;
    safely([&] {
      if (TYPEOF(x) == STRSXP && Rf_xlength(x) == 1 && STRING_ELT(x, 0) != NA_STRING) {
        text = Rf_translateCharUTF8(STRING_ELT(x, 0));
      }
      return R_NilValue;
    });
    if (text == nullptr) call.reject(argument, x, "one string");
    *out = api_call->texts.emplace_back(text).c_str();
  });
}

int make_vector(gpuvec_call* api_call, gpuvec_type type, int64_t length, const void* values,
                SEXP* out) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) {
    *out = api_call->keep(allocate_vector(r_type_for(type), length_of(0, &length)));
    const std::size_t bytes = bytes_of(machine_type(type), length);
    if (is_single(machine_type(type))) {
      const auto* first = static_cast<const f32*>(values);
      std::transform(first, first + bytes / sizeof(f32), static_cast<f64*>(elements_of(*out)),
                     ops::to_real<f64, f32>);
    } else if (length > 0) {
      std::memcpy(elements_of(*out), values, bytes);
    }
  });
}

SEXP utf8(const char* text) { return text != nullptr ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING; }

int make_text(gpuvec_call* api_call, const char* text, SEXP* out) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) {
    *out = api_call->keep(safely([&] { return Rf_ScalarString(utf8(text)); }));
  });
}

int make_list(gpuvec_call* api_call, int length, const char* const* names, const SEXP* values,
              SEXP* out) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) {
    *out = api_call->keep(safely([&] {
      SEXP list = PROTECT(Rf_allocVector(VECSXP, length));
      for (int k = 0; k < length; ++k) SET_VECTOR_ELT(list, k, values[k]);
      if (names != nullptr) {
        SEXP labels = PROTECT(Rf_allocVector(STRSXP, length));
        for (int k = 0; k < length; ++k) SET_STRING_ELT(labels, k, utf8(names[k]));
        Rf_setAttrib(list, R_NamesSymbol, labels);
        UNPROTECT(1);
      }
      UNPROTECT(1);
      return list;
    }));
  });
}

}  // namespace

void add_value_functions(gpuvec_api& api) {
  api.type_of = type_of_value;
  api.read = take<Access::read>;
  api.copy = take<Access::write>;
  api.make = make;
  api.read_number = read_number;
  api.read_whole = read_whole;
  api.read_text = read_text;
  api.make_vector = make_vector;
  api.make_text = make_text;
  api.make_list = make_list;
}

}  // namespace gpuvec
