#include "core/type_info.h"

namespace gpuvec {
namespace {

// In R's words.
namespace warnings {
constexpr const char* none = "";
constexpr const char* nas = "NAs produced";
constexpr const char* nans = "NaNs produced";
constexpr const char* overflow = "NAs produced by integer overflow";
constexpr const char* out_of_range = "NAs introduced by coercion to integer range";
constexpr const char* imaginary = "imaginary parts discarded in coercion";
constexpr const char* inexact = "probable complete loss of accuracy in modulus";
}  // namespace warnings

#define GPUVEC_ROW(name, r_name, types, cost, warning) \
  OpInfo{#name, r_name, cost, warnings::warning},
constexpr std::array operations = {GPUVEC_OPERATIONS(GPUVEC_ROW)};
#undef GPUVEC_ROW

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
  for (std::size_t row = 0; row < operations.size(); ++row) {
    if (operations[row].r_name != r_name) continue;
    const auto op = static_cast<Op>(row);
    const std::optional<Signature> signature = signature_of(op, type);
    if (signature && signature->arity == arity) return op;
  }
  return std::nullopt;
}

}  // namespace gpuvec
