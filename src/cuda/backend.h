// The CUDA back end. This header needs no toolkit: a build without one links absent.cpp instead.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/runtime/backend.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/thread_pool.h"

namespace gpuvec::cuda {

// False in a build without the toolkit.
bool is_built();

// Shows the user a note.
using Tell = std::function<void(const std::string&)>;

// A negative index takes the first GPU. Throws Fault::no_device with the reason if none works.
std::unique_ptr<Backend> make_backend(int index, DiskCache kernels, ThreadPool& threads,
                                      const Tell& tell);

// A name for each visible GPU that is the same in every process. It opens none of them, and throws
// as make_backend() does.
std::vector<std::string> identify_gpus();

// The kernel that stores a program's elements. Every build can write it.
std::string source_of_map(const Program& program);

// Compiles a program for an architecture (90 for sm_90) with no GPU, and returns the image. `loop`
// is "reduce <reducer>", "scan <scanner>", "compact" or "maxima"; anything else means a map. A
// warning is an error.
std::string compile_program(const Program& program, const std::string& loop, int architecture);

}  // namespace gpuvec::cuda
