// The one exception that the engine and the back ends throw.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace gpuvec {

// Each becomes the R condition class gpuvec_<name>.
#define GPUVEC_FAULTS(X) \
  X(bad_argument)        \
  X(bad_setting)         \
  X(non_conformable)     \
  X(freed)               \
  X(out_of_memory)       \
  X(unsupported)         \
  X(no_device)           \
  X(cuda_error)          \
  X(compile_error)       \
  X(user_error)          \
  X(forked)              \
  X(internal_error)

enum class Fault {
#define GPUVEC_ROW(name) name,
  GPUVEC_FAULTS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

class Error : public std::runtime_error {
 public:
  // Named numbers, which become fields of the condition.
  using Figures = std::vector<std::pair<std::string, double>>;

  Error(Fault fault, const std::string& message, Figures figures = {})
      : std::runtime_error(message), fault_(fault), figures_(std::move(figures)) {}

  Fault fault() const noexcept { return fault_; }
  const char* fault_name() const noexcept;
  const Figures& figures() const noexcept { return figures_; }

 private:
  Fault fault_;
  Figures figures_;
};

// In decimal units: "800 MB".
std::string format_bytes(double bytes);

}  // namespace gpuvec
