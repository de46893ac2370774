#include "bridge/api/user_kernel.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "bridge/api/c_values.h"
#include "bridge/api/kernel_build.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/randomness.h"
#include "core/linalg/library_call.h"
#include "core/runtime/error.h"

namespace gpuvec {
namespace {

using Kind = KernelParameter::Kind;

constexpr int current_format = 1;
enum Field { format_field, code_field, name_field, arguments_field, fields };

struct UserKernel {
  std::string name;
  BuiltKernel built;
  std::unique_ptr<LoadedKernel> loaded;
  Rcpp::RObject empty_result = R_NilValue;  // with the outputs' names
};

SEXP pointer_tag() {
  static SEXP symbol = Rf_install("gpuvec_kernel");
  return symbol;
}

void finalize(SEXP pointer) noexcept {
  delete static_cast<UserKernel*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

[[noreturn]] void refuse_damaged() { throw Error(Fault::bad_argument, "This kernel is damaged."); }

// A record may come from a file.
SEXP record_of(SEXP pointer) {
  SEXP record = R_ExternalPtrProtected(pointer);
  const auto is_one = [&](Field field, int r_type) {
    return TYPEOF(record) == VECSXP && Rf_xlength(record) > field &&
           TYPEOF(VECTOR_ELT(record, field)) == r_type &&
           Rf_xlength(VECTOR_ELT(record, field)) == 1;
  };
  if (!is_one(format_field, INTSXP)) refuse_damaged();
  if (INTEGER(VECTOR_ELT(record, format_field))[0] > current_format) {
    throw Error(Fault::unsupported, "This kernel was saved by a later version of gpuvec.");
  }
  if (Rf_xlength(record) != fields || !is_one(code_field, STRSXP) || !is_one(name_field, STRSXP) ||
      TYPEOF(VECTOR_ELT(record, arguments_field)) != STRSXP) {
    refuse_damaged();
  }
  return record;
}

UserKernel& kernel_of(Call& call, SEXP pointer) {
  if (TYPEOF(pointer) != EXTPTRSXP || R_ExternalPtrTag(pointer) != pointer_tag()) refuse_damaged();
  if (R_ExternalPtrAddr(pointer) == nullptr) {
    SEXP record = record_of(pointer);
    const auto text = [&](Field field) { return CHAR(STRING_ELT(VECTOR_ELT(record, field), 0)); };
    auto kernel = std::make_unique<UserKernel>(UserKernel{
        text(name_field), build_kernel(call, text(code_field), text(name_field)), nullptr});
    safely([pointer] {
      R_RegisterCFinalizerEx(pointer, finalize, FALSE);
      return R_NilValue;
    });
    R_SetExternalPtrAddr(pointer, kernel.release());
  }
  return *static_cast<UserKernel*>(R_ExternalPtrAddr(pointer));
}

using Extents = std::array<u32, 3>;

// These limits hold for every GPU that CUDA 12 supports.
constexpr Extents largest_grid = {2147483647, 65535, 65535};
constexpr Extents largest_block = {1024, 1024, 64};
constexpr u32 most_threads = 1024;
constexpr u32 usual_threads = 256;

Extents read_extents(Call& call, SEXP x, const char* argument, const Extents& largest, i64 least) {
  const R_xlen_t rank = is_operand(x) ? Rf_xlength(x) : 0;
  if (rank < 1 || rank > 3) call.reject(argument, x, "one, two or three whole numbers");
  Extents extents = {1, 1, 1};
  if (rank == 1)
    return {static_cast<u32>(whole_argument(call, x, argument, least, largest[0])), 1, 1};
  const Shield parts(safely([x] { return Rf_coerceVector(x, VECSXP); }));
  for (R_xlen_t k = 0; k < rank; ++k) {
    const std::string part = argument + ("[" + std::to_string(k + 1) + "]");
    extents[k] = static_cast<u32>(
        whole_argument(call, VECTOR_ELT(parts, k), part.c_str(), least, largest[k]));
  }
  return extents;
}

// From a list of the R function's .n, .grid, .block and .shared, or NULL if none was given.
class LaunchRequest {
 public:
  LaunchRequest(Call& call, SEXP settings) : call_(call), settings_(settings) {
    if (settings == R_NilValue) return;
    if (given(threads) && given(grid)) call.reject(".n", at(threads), "NULL if `.grid` is given");
    if (given(threads)) threads_ = whole_argument(call, at(threads), ".n", 0, i64{1} << 52);
    if (given(grid)) shape_.grid = read_extents(call, at(grid), ".grid", largest_grid, 0);
    if (given(block)) shape_.block = read_extents(call, at(block), ".block", largest_block, 1);
    if (given(shared)) {
      shape_.shared_bytes =
          static_cast<u32>(whole_argument(call, at(shared), ".shared", 0, 1 << 30));
    }
    require_at_most(".block", block_threads(), most_threads, "threads");
  }

  // `longest` is negative if there is no array.
  void cover(i64 longest) {
    if (given(grid) || given(threads)) return;
    if (longest < 0) call_.reject(".n", R_NilValue, "given for a kernel that takes no array");
    threads_ = longest;
  }

  LaunchShape shape_for(const LoadedKernel& kernel) {
    if (!given(block)) shape_.block[0] = std::min(usual_threads, kernel.max_threads());
    require_at_most(".block", block_threads(), kernel.max_threads(), "threads for this kernel");
    require_at_most(".shared", shape_.shared_bytes, kernel.max_shared_bytes(), "bytes on this GPU");
    if (!given(grid)) {
      require_at_most(".n", threads_, block_threads() * largest_grid[0], "threads");
      shape_.grid[0] = static_cast<u32>((threads_ + block_threads() - 1) / block_threads());
    }
    return shape_;
  }

 private:
  enum Setting { threads, grid, block, shared };
  SEXP at(Setting setting) const { return VECTOR_ELT(settings_, setting); }
  bool given(Setting setting) const { return settings_ != R_NilValue && at(setting) != R_NilValue; }
  i64 block_threads() const { return i64{shape_.block[0]} * shape_.block[1] * shape_.block[2]; }

  void require_at_most(const char* argument, i64 asked, i64 most, const char* unit) const {
    if (asked <= most) return;
    const Shield value(safely([&] { return Rf_ScalarReal(static_cast<f64>(asked)); }));
    call_.reject(argument, value, ("at most " + std::to_string(most) + " " + unit).c_str());
  }

  Call& call_;
  SEXP settings_;
  LaunchShape shape_;
  i64 threads_ = 0;
};

struct Argument {
  const KernelParameter* parameter;
  SEXP value = R_NilValue, name = R_NilValue;
  NodePtr array = nullptr;
  NodePtr original = nullptr;  // set if `array` is still to be copied from it
  c128 bytes = {0, 0};  // what the kernel receives; a narrower whole number is the first of them

  template <class T>
  void pass(T word) {
    std::memcpy(&bytes, static_cast<const void*>(&word), sizeof(word));
  }
};

bool is_output(const Argument& argument) { return argument.parameter->kind == Kind::output; }

void place(Call& call, Argument& argument, NodePtr node) {
  if (is_output(argument) && node->is_stored() && node.use_count() > 1) {
    argument.array = blank(call.engine(), node->type(), node->length());
    argument.original = std::move(node);
  } else {
    const Access access = is_output(argument) ? Access::write : Access::read;
    argument.array = in_memory(call, std::move(node), access);
  }
}

std::vector<Argument> convert(Call& call, const UserKernel& kernel, SEXP values, SEXP names) {
  std::vector<Argument> arguments;
  arguments.reserve(kernel.built.parameters.size());
  R_xlen_t next = 0;
  for (const KernelParameter& parameter : kernel.built.parameters) {
    Argument& argument = arguments.emplace_back(Argument{&parameter});
    if (parameter.kind == Kind::random) continue;
    if (parameter.kind == Kind::unsupported || next >= Rf_xlength(names)) refuse_damaged();
    argument.value = VECTOR_ELT(values, next);
    argument.name = STRING_ELT(names, next++);
    const char* name = CHAR(argument.name);
    if (parameter.kind == Kind::number) {
      number_argument(call, argument.value, name, parameter.type, &argument.bytes);
    } else if (parameter.kind == Kind::whole) {
      argument.pass(
          whole_argument(call, argument.value, name, parameter.lowest, parameter.highest));
    } else {
      place(call, argument, array_argument(call, argument.value, name, parameter.type));
      argument.pass(argument.array->data());
    }
  }
  return arguments;
}

SEXP list_outputs(Call& call, UserKernel& kernel, const std::vector<Argument>& arguments) {
  if (kernel.empty_result == R_NilValue) {
    Rcpp::List list;
    Rcpp::StringVector names;
    for (const Argument& argument : arguments) {
      if (!is_output(argument)) continue;
      list.push_back(R_NilValue);
      names.push_back(argument.name);
    }
    list.names() = names;
    kernel.empty_result = list;
  }
  const Shield outputs(safely([&] { return Rf_shallow_duplicate(kernel.empty_result); }));
  R_xlen_t next = 0;
  for (const Argument& argument : arguments) {
    if (!is_output(argument)) continue;
    const SEXPTYPE r_type = TYPEOF(argument.value);
    // The kernel may have written any int.
    NodePtr node = r_type == LGLSXP ? compute(Op::to_logical, argument.array) : argument.array;
    SET_VECTOR_ELT(outputs, next++,
                   make_array(call, std::move(node), r_type, shape_of(argument.value)));
  }
  return outputs;
}

SEXP launch(Call& call, Entropy& entropy, SEXP pointer, SEXP values, SEXP settings) {
  UserKernel& kernel = kernel_of(call, pointer);
  SEXP names = VECTOR_ELT(R_ExternalPtrProtected(pointer), arguments_field);
  if (Rf_xlength(values) != Rf_xlength(names)) refuse_damaged();
  LaunchRequest request(call, settings);
  std::vector<Argument> arguments = convert(call, kernel, values, names);
  i64 longest = -1;
  for (const Argument& argument : arguments) {
    if (argument.array) longest = std::max(longest, argument.array->length());
  }
  request.cover(longest);

  UserCode& device = user_code_for(call, kernel.name);
  if (!kernel.loaded) {
    kernel.loaded = device.load(kernel.built.image, kernel.built.symbol, kernel.name);
  }
  const LaunchShape shape = request.shape_for(*kernel.loaded);
  std::vector<void*> addresses;
  addresses.reserve(arguments.size());
  std::vector<Copy> copies;
  u64 streams = 0;
  for (Argument& argument : arguments) {
    if (argument.parameter->kind == Kind::random) {
      argument.pass(static_cast<u64>(entropy.key()) + streams++);
    }
    if (const NodePtr& original = argument.original) {
      copies.push_back({argument.array->data(), original->data(), original->bytes()});
    }
    addresses.push_back(&argument.bytes);
  }
  kernel.loaded->launch(copies, shape, addresses.data());
  call.engine().counts.launches += 1 + static_cast<i64>(copies.size());
  return list_outputs(call, kernel, arguments);
}

}  // namespace
SEXP new_kernel(SEXP code, SEXP name, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const Rcpp::List record = Rcpp::List::create(current_format, code, name, Rcpp::StringVector());
    const Shield pointer(safely([&] { return R_MakeExternalPtr(nullptr, pointer_tag(), record); }));
    const BuiltKernel& built = kernel_of(call, pointer).built;
    Rcpp::LogicalVector passed;
    for (const KernelParameter& parameter : built.parameters) {
      const int is_passed = static_cast<int>(parameter.kind != Kind::random);
      passed.push_back(parameter.kind == Kind::unsupported ? NA_LOGICAL : is_passed);
    }
    using Rcpp::Named;
    return Rcpp::List::create(Named("pointer") = static_cast<SEXP>(pointer),
                              Named("warnings") = built.warnings, Named("passed") = passed);
  });
}

void name_kernel_arguments(SEXP pointer, SEXP names) {
  SET_VECTOR_ELT(R_ExternalPtrProtected(pointer), arguments_field, names);
}

SEXP launch_kernel(SEXP pointer, SEXP values, SEXP settings) {
  return run_with_entropy(Call::of_caller, R_NilValue, [&](Call& call, Entropy& entropy) {
    return launch(call, entropy, pointer, values, settings);
  });
}

}  // namespace gpuvec
