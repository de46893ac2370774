// Part of gpuvec.hpp: R's values as C++ ones, and back.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "arrays.hpp"

namespace gpuvec {
namespace detail {

template <class T>
inline constexpr bool is_array = false;
template <class T>
inline constexpr bool is_array<Array<T>> = true;

template <class T>
GPUVEC_PRIVATE const gpuvec_class* class_of() {
  static const gpuvec_class kind = {typeid(T).name(),
                                    [](void* object) noexcept { delete static_cast<T*>(object); }};
  return &kind;
}

}  // namespace detail

// Any R value. It lasts for the call.
class Value {
 public:
  // Errors name `argument`, which must last too.
  Value(SEXP x, const char* argument = "value") : object_(x), argument_(argument) {}

  template <class T>
  Value(const Array<T>& array) : object_(array.object()) {}

  // Whole numbers wider than int become doubles.
  template <class T, std::enable_if_t<
                         std::is_arithmetic_v<T> || detail::type_for<T>() != GPUVEC_ANY, int> = 0>
  Value(T number) {
    if constexpr (std::is_same_v<T, bool>) {
      set_vector(std::vector<Logical>{static_cast<Logical>(number)});
    } else if constexpr (detail::type_for<T>() != GPUVEC_ANY) {
      set_vector(std::vector<T>{number});
    } else {
      set_vector(
          std::vector<std::conditional_t<(sizeof(T) < sizeof(int)), int, double>>(1, number));
    }
  }

  // A plain vector.
  template <class T>
  Value(const std::vector<T>& numbers) {
    set_vector(numbers);
  }

  Value(const char* text) { detail::ask(&gpuvec_api::make_text, text, &object_); }
  Value(const std::string& text) : Value(text.c_str()) {}

  // An external pointer that owns the object, or NULL.
  template <class T>
  Value(std::unique_ptr<T> owner) {
    if (!owner) return;
    detail::ask(&gpuvec_api::wrap, detail::class_of<T>(), owner.release(), &object_);
  }

  SEXP object() const { return object_; }
  bool is_null() const { return object_ == R_NilValue; }

  // GPUVEC_ANY unless it is an array or a vector of numbers.
  gpuvec_type type() const {
    gpuvec_type found = GPUVEC_ANY;
    detail::ask(&gpuvec_api::type_of, object_, &found);
    return found;
  }

  // T is an Array, a number, bool, std::string, or a pointer or reference to an object of yours.
  template <class T>
  decltype(auto) as() const {
    using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
    if constexpr (std::is_same_v<Plain, Value>) {
      return Value(*this);
    } else if constexpr (std::is_same_v<Plain, SEXP>) {
      return object();
    } else if constexpr (detail::is_array<Plain>) {
      return Plain(object_, argument_);
    } else if constexpr (std::is_same_v<Plain, bool>) {
      return number<Logical>() != 0;
    } else if constexpr (detail::type_for<Plain>() != GPUVEC_ANY) {
      return number<Plain>();
    } else if constexpr (std::is_integral_v<Plain>) {
      return whole<Plain>();
    } else if constexpr (detail::is_one_of<Plain, std::string, const char*>) {
      const char* text = nullptr;
      detail::ask(&gpuvec_api::read_text, object_, argument_, &text);
      return Plain(text);
    } else if constexpr (std::is_pointer_v<Plain>) {
      return is_null() ? nullptr : unwrap<std::remove_cv_t<std::remove_pointer_t<Plain>>>();
    } else {
      static_assert(std::is_lvalue_reference_v<T>, "take an object by reference or by pointer");
      return *unwrap<Plain>();
    }
  }

 private:
  template <class T>
  void set_vector(const std::vector<T>& numbers) {
    static_assert(detail::type_for<T>() != GPUVEC_ANY, "R has no vector of this type");
    detail::ask(&gpuvec_api::make_vector, detail::type_for<T>(),
                static_cast<std::int64_t>(numbers.size()), numbers.data(), &object_);
  }

  template <class T>
  T number() const {
    T value = {};
    detail::ask(&gpuvec_api::read_number, object_, argument_, detail::type_for<T>(), &value);
    return value;
  }

  template <class T>
  T whole() const {
    const auto highest = static_cast<std::int64_t>(std::min<std::uint64_t>(
        std::numeric_limits<T>::max(), std::numeric_limits<std::int64_t>::max()));
    std::int64_t value = 0;
    detail::ask(&gpuvec_api::read_whole, object_, argument_,
                std::int64_t{std::numeric_limits<T>::min()}, highest, &value);
    return static_cast<T>(value);
  }

  template <class T>
  T* unwrap() const {
    static_assert(std::is_class_v<T>, "take an array as gpuvec::Array<T>, and not as a pointer");
    void* found = nullptr;
    detail::ask(&gpuvec_api::unwrap, object_, argument_, detail::class_of<T>(), &found);
    return static_cast<T*>(found);
  }

  SEXP object_ = R_NilValue;
  const char* argument_ = "value";
};

// A named list: make_list({{"values", values}, {"steps", 3}}).
GPUVEC_PRIVATE inline Value make_list(const std::vector<std::pair<std::string, Value>>& items) {
  std::vector<const char*> names;
  std::vector<SEXP> values;
  for (const auto& [name, value] : items) {
    names.push_back(name.c_str());
    values.push_back(value.object());
  }
  SEXP list = nullptr;
  detail::ask(&gpuvec_api::make_list, static_cast<int>(items.size()), names.data(), values.data(),
              &list);
  return list;
}

}  // namespace gpuvec
