// What gpu_source() appends to a file to call its marked functions.
#pragma once

#include <tuple>

#include "../gpuvec.hpp"

namespace gpuvec::detail {

template <class Parameter>
using Converted = decltype(std::declval<Value>().as<Parameter>());

template <class Result, class... Parameters, std::size_t... k>
Result convert_and_call(Result (*function)(Parameters...), [[maybe_unused]] SEXP arguments,
                        [[maybe_unused]] const char* const* names, std::index_sequence<k...>) {
  // Braces convert from left to right, so the first bad argument is the one reported.
  std::tuple<Converted<Parameters>...> values{
      Value(VECTOR_ELT(arguments, k), names[k]).template as<Parameters>()...};
  return std::apply(function, values);
}

template <std::size_t count, class Result, class... Parameters>
SEXP call_export(const char* name, Result (*function)(Parameters...), SEXP arguments,
                 std::initializer_list<const char*> names) {
  static_assert(count == sizeof...(Parameters), "a macro hides this function's parameters");
  return run(name, [&]() -> Result {
    return convert_and_call(function, arguments, names.begin(),
                            std::index_sequence_for<Parameters...>());
  });
}

}  // namespace gpuvec::detail
