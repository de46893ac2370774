#include "cuda/toolkit.h"

#include "config.h"

namespace gpuvec::cuda {

std::vector<std::pair<std::string, std::string>> describe_toolkit() { return {GPUVEC_TOOLKIT}; }

}  // namespace gpuvec::cuda
