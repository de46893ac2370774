// Entry points through which R's code and the tests reach the compilers, their cache and a fault.
#include <algorithm>
#include <optional>
#include <string>

#include "bridge/object/operand.h"
#include "bridge/runtime/startup.h"
#include "core/graph/planner.h"
#include "core/runtime/disk_cache.h"
#include "core/runtime/error.h"
#include "cuda/backend.h"
#include "cuda/toolkit.h"

using namespace gpuvec;

// Returns the policy that held before.
// [[Rcpp::export(rng = false)]]
SEXP cpp_set_compile_policy(const std::string& policy) {
  return Call::run(R_NilValue, [&](Call& call) {
    Backend& backend = *call.engine().backend;
    return make_string(name_of(backend.set_compile_policy(parse_compile_policy(policy))));
  });
}

// What NVRTC makes of the kernel that would store `x`, or would feed it to the loop of that name.
// With `keeps`, it also keeps what a pass would. This needs no GPU.
// [[Rcpp::export(rng = false)]]
SEXP cpp_compile(SEXP x, const std::string& loop, int architecture, bool keeps = false) {
  return Call::run(R_NilValue, [&](Call& call) -> SEXP {
    NodePtr node = node_of(call, x, "x");
    if (loop == "scatter") node = Node::scatter(node, Node::position(node->length()), nullptr);
    const Program program =
        loop == "reduce Sums" ? plan_terms(call.engine(), {node, compute(Op::square, node)}, keeps)
                                    .value_or(Program{})
                              : (keeps ? plan_whole : plan_part)(call.engine(), node);
    const std::string image = cuda::compile_program(program, loop, architecture);
    return Rcpp::RawVector(image.begin(), image.end());
  });
}

// What NVRTC makes of the CUDA `source`. This needs no GPU either.
// [[Rcpp::export(rng = false)]]
SEXP cpp_compile_source(const std::string& source, int architecture) {
  return Call::run(R_NilValue, [&](Call& /*call*/) -> SEXP {
    const cuda::Compiled compiled = cuda::compile_source({source, architecture});
    if (!compiled.succeeded) throw Error(Fault::cuda_error, "NVRTC failed.\n" + compiled.log);
    return Rcpp::RawVector(compiled.image.begin(), compiled.image.end());
  });
}

// The passes that would store `x`, in order: each with its length, operations, arrays and source.
// The `arguments` are those of its kernel. It computes nothing.
// [[Rcpp::export(rng = false)]]
SEXP cpp_explain(SEXP x, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    Rcpp::List passes;
    for (const Program& program : foresee_passes(node_of(call, x, "x"))) {
      Rcpp::StringVector operations;
      for (const Instruction& line : program.code) {
        if (line.step() == Step::apply) operations.push_back(info_of(line.op).name);
      }
      Rcpp::RawVector arguments(program.arguments.size() * sizeof(u64));
      std::copy_n(reinterpret_cast<const Rbyte*>(program.arguments.data()), arguments.size(),
                  arguments.begin());
      using Rcpp::Named;
      passes.push_back(Rcpp::List::create(
          Named("length") = program.length, Named("operations") = operations,
          Named("arrays") = program.sources.size(), Named("arguments") = arguments,
          Named("source") = cuda::source_of_map(program)));
    }
    return passes;
  });
}

// Reads far outside the array `x`, which on a GPU is an error that CUDA does not recover from.
// [[Rcpp::export(rng = false)]]
SEXP cpp_provoke_fault(SEXP x) {
  return Call::run(R_NilValue, [&](Call& call) {
    Engine& engine = call.engine();
    if (engine.backend->shares_host_memory()) return R_NilValue;
    store(engine, Node::gather(node_of(call, x, "x"), Node::constant(i64{1} << 44, 1)));
    engine.backend->wait();
    return R_NilValue;
  });
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_toolkit(SEXP r_call) {
  return Call::run(r_call, [](Call& /*call*/) -> SEXP {
    Rcpp::List settings;
    for (const auto& [name, value] : cuda::describe_toolkit()) settings.push_back(value, name);
    return settings;
  });
}

// Stores the bytes `value` under `key` unless they are NULL; returns what the cache then holds.
// [[Rcpp::export(rng = false)]]
SEXP cpp_use_cache(const std::string& folder, const std::string& key, SEXP value,
                   double capacity = 0) {
  const DiskCache cache(
      folder, capacity > 0 ? static_cast<std::uintmax_t>(capacity) : DiskCache::default_capacity);
  if (value != R_NilValue) {
    const Rcpp::RawVector bytes(value);
    cache.insert(key, std::string(bytes.begin(), bytes.end()));
  }
  const std::optional<std::string> found = cache.find(key);
  if (!found) return R_NilValue;
  return Rcpp::RawVector(found->begin(), found->end());
}
