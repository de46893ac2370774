// Part of gpuvec.hpp: the stream, the pool and the libraries.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <unordered_map>

#include "../gpuvec_device.h"
#include "call.hpp"

// What CUDA's handles point to, so that its headers are not needed here.
struct CUstream_st;
struct cublasContext;
struct cusolverDnContext;
struct cusparseContext;

#ifdef CUDART_VERSION
#define GPUVEC_CLIENT_CUDA CUDART_VERSION
#else
#define GPUVEC_CLIENT_CUDA 0
#endif

namespace gpuvec {
namespace detail {

template <class Context>
GPUVEC_PRIVATE Context* handle_of(gpuvec_library library, int cuda_version) {
  void* handle = nullptr;
  ask(&gpuvec_api::library, library, cuda_version, &handle);
  return static_cast<Context*>(handle);
}

// Of CUDA's statuses, only the runtime's has this name.
template <class Status, class = void>
inline constexpr bool is_runtime_status = false;
template <class Status>
inline constexpr bool is_runtime_status<Status, std::void_t<decltype(Status::cudaSuccess)>> = true;

}  // namespace detail

GPUVEC_PRIVATE inline CUstream_st* stream() {
  void* found = nullptr;
  detail::ask(&gpuvec_api::stream, &found);
  return static_cast<CUstream_st*>(found);
}

GPUVEC_PRIVATE inline bool on_gpu() { return stream() != nullptr; }

GPUVEC_PRIVATE inline cublasContext* cublas(int cuda_version = GPUVEC_CLIENT_CUDA) {
  return detail::handle_of<cublasContext>(GPUVEC_CUBLAS, cuda_version);
}
GPUVEC_PRIVATE inline cusolverDnContext* cusolver(int cuda_version = GPUVEC_CLIENT_CUDA) {
  return detail::handle_of<cusolverDnContext>(GPUVEC_CUSOLVER, cuda_version);
}
GPUVEC_PRIVATE inline cusparseContext* cusparse(int cuda_version = GPUVEC_CLIENT_CUDA) {
  return detail::handle_of<cusparseContext>(GPUVEC_CUSPARSE, cuda_version);
}

// Throws unless the status, of the CUDA runtime or of any of its libraries, is success.
template <class Status>
GPUVEC_PRIVATE void check(Status status, const char* what = "A CUDA library") {
  const auto number = static_cast<int>(status);
  if (number == 0) return;
  if constexpr (detail::is_runtime_status<Status>) detail::ask(&gpuvec_api::check_cuda, number);
  throw std::runtime_error(what + (" failed with status " + std::to_string(number) + "."));
}

// For a kernel's argument. Each takes a fresh key from R's generator.
GPUVEC_PRIVATE inline Random make_random() {
  int64_t key = 0;
  detail::ask(&gpuvec_api::random_key, &key);
  return Random(key);
}

// Memory from the pool, with no initial value. Unlike an Array, it may outlive the call.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t count) : count_(count) {
    if (count > std::numeric_limits<std::size_t>::max() / sizeof(T)) throw std::bad_alloc();
    gpuvec_buffer* buffer = nullptr;
    detail::ask(&gpuvec_api::allocate, count * sizeof(T), &buffer, &data_);
    owner_ = {buffer, detail::api->release};
  }

  T* data() const { return owner_ ? static_cast<T*>(data_) : nullptr; }
  std::size_t size() const { return owner_ ? count_ : 0; }

 private:
  std::unique_ptr<gpuvec_buffer, void (*)(gpuvec_buffer*)> owner_ = {nullptr, nullptr};
  void* data_ = nullptr;
  std::size_t count_ = 0;
};

// Gives Thrust its scratch space from the pool: thrust::cuda::par(scratch).on(gpuvec::stream()).
class Scratch {
 public:
  using value_type = char;

  char* allocate(std::ptrdiff_t bytes) {
    Buffer<char> buffer(static_cast<std::size_t>(bytes));
    char* data = buffer.data();
    lent_[data] = std::move(buffer);
    return data;
  }
  void deallocate(char* data, std::size_t /*bytes*/) noexcept { lent_.erase(data); }

 private:
  std::unordered_map<char*, Buffer<char>> lent_;
};

}  // namespace gpuvec
