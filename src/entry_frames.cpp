// Entry points for data frames and their columns.
#include <cstdint>
#include <vector>

#include "bridge/object/altrep.h"
#include "bridge/object/deferred_text.h"
#include "bridge/object/holdings.h"
#include "bridge/object/operand.h"
#include "bridge/object/placed.h"
#include "core/runtime/host.h"

using namespace gpuvec;
using Rcpp::Named;

namespace {

// Numbers distinct addresses from one, in the order in which they come.
class AddressCodes {
 public:
  int code_of(SEXP address) {
    Slot& slot = slot_for(address);
    if (slot.address != nullptr) return slot.code;
    slot = {address, ++count_};
    if (2 * static_cast<std::size_t>(count_) > slots_.size()) grow();
    return count_;
  }

  void expect(SEXP address) const { __builtin_prefetch(&slots_[start_of(address)]); }

 private:
  struct Slot {
    SEXP address;
    int code;
  };

  std::size_t start_of(SEXP address) const {
    return (reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15) >> (64 - bits_);
  }

  Slot& slot_for(SEXP address) {
    std::size_t place = start_of(address);
    while (slots_[place].address != nullptr && slots_[place].address != address)
      place = (place + 1) & (slots_.size() - 1);
    return slots_[place];
  }

  void grow() {
    std::vector<Slot> old(std::size_t{1} << ++bits_);
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.address != nullptr) slot_for(slot.address) = slot;
    }
  }

  int bits_ = 10, count_ = 0;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << bits_);
};

NodePtr numbers_in(Call& call, SEXP x) {
  if (!is_number_type(TYPEOF(x))) call.reject("x", x, "stored as numbers");
  return put_on_device(call, x, "x", type_in_r(TYPEOF(x)));
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_holdings(SEXP x) {
  const Holdings found = holdings_of(x);
  return Rcpp::List::create(Named("cells") = found.cells, Named("fewest_rows") = found.fewest_rows,
                            Named("has_handles") = found.has_handles(),
                            Named("has_arrays") = found.has_arrays);
}

// The numbers in `x`, whatever its class, as a gpu_array in double precision with no attributes.
// [[Rcpp::export(rng = false)]]
SEXP cpp_codes(SEXP x) {
  return Call::run(R_NilValue,
                   [&](Call& call) { return make_array(call, numbers_in(call, x), TYPEOF(x)); });
}

// The same numbers as a placed handle, however few, with the attributes of `model` but for the
// class gpu_array.
// [[Rcpp::export(rng = false)]]
SEXP cpp_as_placed(SEXP x, SEXP model) {
  return Call::run(R_NilValue, [&](Call& call) -> SEXP {
    const Shield result(make_result(call, numbers_in(call, x), TYPEOF(x)));
    mark_as_placed(result);
    copy_attributes(result, model);
    unmark(result);
    return result;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_defer_text(SEXP call, double length) {
  return safely([&] { return defer_text(call, static_cast<R_xlen_t>(length)); });
}

// The `codes` of the strings, and the `firsts` positions with each. R keeps each string once, so
// their addresses tell them apart, unless their encodings differ.
// [[Rcpp::export(rng = false)]]
SEXP cpp_code_text(const Rcpp::CharacterVector& text) {
  constexpr R_xlen_t lookahead = 16;
  const SEXP* strings = nullptr;
  const Shield codes(safely([&] {
    strings = STRING_PTR_RO(text);
    return Rf_allocVector(INTSXP, text.size());
  }));
  int* code = INTEGER(codes);
  AddressCodes known;
  std::vector<double> firsts;
  for (R_xlen_t k = 0, length = text.size(); k < length; ++k) {
    if (k + lookahead < length) known.expect(strings[k + lookahead]);
    code[k] = known.code_of(strings[k]);
    if (static_cast<std::size_t>(code[k]) > firsts.size())
      firsts.push_back(static_cast<double>(k + 1));
  }
  return Rcpp::List::create(Named("codes") = SEXP{codes}, Named("firsts") = firsts);
}

// [[Rcpp::export(rng = false)]]
double cpp_host_memory() { return static_cast<double>(host::total_memory()); }
