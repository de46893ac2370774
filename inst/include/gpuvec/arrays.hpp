// Part of gpuvec.hpp: resident arrays.
#pragma once

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <vector>

#include "../gpuvec_device.h"
#include "call.hpp"

struct float2;
struct double2;

namespace gpuvec {

// An element of a logical array: 0, 1 or na<int>().
enum Logical : int {};

namespace detail {

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

// GPUVEC_ANY if R has no such numbers.
template <class T>
constexpr gpuvec_type type_for() {
  if (is_one_of<T, Logical>) return GPUVEC_LOGICAL;
  if (is_one_of<T, int>) return GPUVEC_INTEGER;
  if (is_one_of<T, float>) return GPUVEC_SINGLE;
  if (is_one_of<T, double>) return GPUVEC_DOUBLE;
  if (is_one_of<T, float2, Complex<float>, std::complex<float>>) return GPUVEC_SINGLE_COMPLEX;
  if (is_one_of<T, double2, Complex<double>, std::complex<double>>) return GPUVEC_DOUBLE_COMPLEX;
  return GPUVEC_ANY;
}

}  // namespace detail

// A view that lasts for the call. Array<const T> borrows an argument. Array<T> is new memory, which
// belongs to R once you return it.
template <class T>
class Array {
 public:
  static constexpr gpuvec_type type = detail::type_for<std::remove_const_t<T>>();
  static_assert(type != GPUVEC_ANY,
                "an Array holds int, float, double, float2, double2 or gpuvec::Logical");

  // Borrows `x` if T is const, and otherwise copies it on the device.
  Array(SEXP x, const char* argument) {
    detail::ask(std::is_const_v<T> ? &gpuvec_api::read : &gpuvec_api::copy, x, argument, type,
                &array_);
  }
  explicit Array(const gpuvec_array& array) : array_(array) {}
  template <class Writable, std::enable_if_t<std::is_same_v<const Writable, T>, int> = 0>
  Array(const Array<Writable>& other) : array_(other.live()) {}

  // On the device.
  T* data() const { return static_cast<T*>(live().data); }
  T* begin() const { return data(); }
  T* end() const { return data() + size(); }

  std::int64_t size() const { return array_.length; }
  // Empty for a plain vector.
  std::vector<std::int64_t> dim() const { return {live().dim, live().dim + array_.rank}; }
  // As NROW() and NCOL().
  std::int64_t nrow() const { return array_.rank > 0 ? live().dim[0] : size(); }
  std::int64_t ncol() const { return array_.rank > 1 ? live().dim[1] : 1; }
  SEXP object() const { return live().object; }

 private:
  template <class Other>
  friend class Array;

  const gpuvec_array& live() const {
    if (call_ == detail::current.number) return array_;
    throw std::logic_error("An Array was kept after its call. Copy it into a gpuvec::Buffer.");
  }

  gpuvec_array array_ = {};
  unsigned long long call_ = detail::current.number;
};

namespace detail {

template <class T>
GPUVEC_PRIVATE Array<T> make(std::size_t rank, const std::int64_t* extents) {
  gpuvec_array array = {};
  ask(&gpuvec_api::make, Array<T>::type, static_cast<int>(rank), extents, &array);
  return Array<T>(array);
}

}  // namespace detail

// These have no initial value.
template <class T>
GPUVEC_PRIVATE Array<T> make_vector(std::int64_t length) {
  return detail::make<T>(0, &length);
}

template <class T>
GPUVEC_PRIVATE Array<T> make_array(const std::vector<std::int64_t>& dim) {
  if (dim.empty()) throw std::invalid_argument("An array needs at least one extent.");
  return detail::make<T>(dim.size(), dim.data());
}

// With the length and the dimensions of `model`.
template <class T, class Other>
GPUVEC_PRIVATE Array<T> make_like(const Array<Other>& model) {
  return model.dim().empty() ? make_vector<T>(model.size()) : make_array<T>(model.dim());
}

}  // namespace gpuvec
