// Whether a function can be called through a hand-written type. In that, `void*` stands for any
// pointer, and an integer for an enumeration of its size.
#pragma once

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <type_traits>

template <class Ours, class Theirs>
constexpr bool is_alike() {
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Target = std::remove_cv_t<std::remove_pointer_t<Ours>>;
    if constexpr (std::is_void_v<Target>) {
      return true;
    } else {
      return is_alike<Target, std::remove_cv_t<std::remove_pointer_t<Theirs>>>();
    }
  } else if constexpr (std::is_integral_v<Ours> &&
                       (std::is_integral_v<Theirs> || std::is_enum_v<Theirs>)) {
    return sizeof(Ours) == sizeof(Theirs);
  } else {
    return std::is_same_v<Ours, Theirs>;
  }
}

template <class Ours, class Theirs>
constexpr bool agrees = false;

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool agrees<OurResult(Ours...), TheirResult(Theirs...)> =
    is_alike<OurResult, TheirResult>() && (is_alike<Ours, Theirs>() && ...);

static_assert(!agrees<int(int), int(long)> && !agrees<int(int*), int(long*)> &&
              !agrees<int(long), int(void*)> && !agrees<int(float), int(double)>);
