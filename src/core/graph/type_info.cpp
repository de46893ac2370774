#include "core/graph/type_info.h"

#include <unordered_map>

namespace gpuvec {
namespace {

// In R's words.
namespace warnings {
constexpr std::string_view none;
constexpr std::string_view nas = "NAs produced";
constexpr std::string_view nans = "NaNs produced";
constexpr std::string_view nans_in = "NaNs produced in function";  // and its name
constexpr std::string_view overflow = "NAs produced by integer overflow";
constexpr std::string_view out_of_range = "NAs introduced by coercion to integer range";
constexpr std::string_view imaginary = "imaginary parts discarded in coercion";
constexpr std::string_view inexact = "probable complete loss of accuracy in modulus";
constexpr std::string_view fractional = "non-integer x";
constexpr std::string_view rounded = "'k' must be integer, and was rounded";
}  // namespace warnings

#define GPUVEC_ROW(name, r_name, type_set, cost, warning)                                    \
  OpInfo{#name, r_name, rows::name::types, cost,                                             \
         warnings::warning == warnings::nans_in ? "NaNs produced in function \"" r_name "\"" \
                                                : warnings::warning},
constexpr std::array operations = {GPUVEC_OPERATIONS(GPUVEC_ROW)};
#undef GPUVEC_ROW

std::unordered_multimap<std::string_view, Op> index_by_r_name() {
  std::unordered_multimap<std::string_view, Op> index;
  for (std::size_t row = 0; row < operations.size(); ++row) {
    index.emplace(operations[row].r_name, static_cast<Op>(row));
  }
  return index;
}

template <class Row, class T, bool CanWarn, class Result, class... Operands>
Signature describe(Instance<Row, T, CanWarn, Result, Operands...> /*instance*/) {
  return {type_of<Result>, sizeof...(Operands), {type_of<Operands>...}};
}

}  // namespace

std::size_t size_of(Type type) {
#define GPUVEC_ROW(T) sizeof(T),
  static constexpr std::array sizes = {GPUVEC_TYPES(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return sizes[static_cast<std::size_t>(type)];
}

const char* name_of(Type type) {
#define GPUVEC_ROW(T) #T,
  static constexpr std::array names = {GPUVEC_TYPES(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return names[static_cast<std::size_t>(type)];
}

const OpInfo& info_of(Op op) { return operations[static_cast<std::size_t>(op)]; }

std::optional<Signature> signature_of(Op op, Type type) {
  std::optional<Signature> signature;
  with_instance(op, type, [&](auto instance) { signature = describe(instance); });
  return signature;
}

std::optional<Op> find_op(std::string_view r_name, int arity, Type type) {
  static const auto index = index_by_r_name();
  const auto [first, last] = index.equal_range(r_name);
  for (auto row = first; row != last; ++row) {
    const std::optional<Signature> signature = signature_of(row->second, type);
    if (signature && signature->arity == arity) return row->second;
  }
  return std::nullopt;
}

}  // namespace gpuvec
