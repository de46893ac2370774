#include "core/runtime/error.h"

#include <array>
#include <iomanip>
#include <sstream>

namespace gpuvec {

const char* Error::fault_name() const noexcept {
#define GPUVEC_ROW(name) #name,
  static constexpr std::array names = {GPUVEC_FAULTS(GPUVEC_ROW)};
#undef GPUVEC_ROW
  return names[static_cast<std::size_t>(fault_)];
}

std::string format_bytes(double bytes) {
  static constexpr std::array units = {"B", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  std::ostringstream text;
  text << std::setprecision(3) << bytes << ' ' << units[unit];
  return text.str();
}

}  // namespace gpuvec
