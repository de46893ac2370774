// Has the compiler say what types a kernel takes, whatever typedefs, templates or macros hide them.
// gpu_kernel() asks for the symbol of `signature<Codes<decltype(&kernel)>::type>`, which spells
// out a number for each parameter. src/bridge/api/kernel_build.cpp reads the numbers.
#pragma once

namespace gpuvec {

class Random;
template <class T>
struct Complex;

namespace detail {

template <class T>
inline constexpr int code = 0;
#define GPUVEC_CODE(T, number) \
  template <>                  \
  inline constexpr int code<T> = number;
GPUVEC_CODE(bool, 1)
GPUVEC_CODE(int, 2)
GPUVEC_CODE(float, 3)
GPUVEC_CODE(double, 4)
GPUVEC_CODE(float2, 5)
GPUVEC_CODE(Complex<float>, 5)
GPUVEC_CODE(double2, 6)
GPUVEC_CODE(Complex<double>, 6)
GPUVEC_CODE(Random, 7)
// Other whole numbers: 10 if signed or 20 if not, and the size.
GPUVEC_CODE(signed char, 11)
GPUVEC_CODE(short, 12)
GPUVEC_CODE(long, 10 + sizeof(long))
GPUVEC_CODE(long long, 18)
GPUVEC_CODE(unsigned char, 21)
GPUVEC_CODE(unsigned short, 22)
GPUVEC_CODE(unsigned, 24)
GPUVEC_CODE(unsigned long, 20 + sizeof(long))
GPUVEC_CODE(unsigned long long, 28)
#undef GPUVEC_CODE

template <class T>
inline constexpr int element_code = code<T> >= 2 && code<T> <= 6 ? code<T> : 0;
template <class T>
inline constexpr int element_code<volatile T> = element_code<T>;

template <class T>
inline constexpr int code<T*> = element_code<T> == 0 ? 0 : 100 + element_code<T>;
template <class T>
inline constexpr int code<const T*> = element_code<T> == 0 ? 0 : 200 + element_code<T>;
template <class T>
inline constexpr int code<T* __restrict__> = code<T*>;

template <int... codes>
struct Numbers {};

template <class Function>
struct Codes;
template <class... Parameters>
struct Codes<void (*)(Parameters...)> {
  using type = Numbers<code<Parameters>...>;
};
template <class... Parameters>
struct Codes<void (*)(Parameters...) noexcept> : Codes<void (*)(Parameters...)> {};

template <class Numbers>
__global__ void signature() {}

}  // namespace detail
}  // namespace gpuvec
