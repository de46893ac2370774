// Entry points for compiled loops. R/loop-run.R gives the meaning of their arguments.
#include <R_ext/Random.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "bridge/loop/body_object.h"
#include "bridge/loop/tape.h"
#include "bridge/mask/binding.h"
#include "bridge/object/operand.h"
#include "bridge/object/uploads.h"
#include "bridge/rules/operation.h"
#include "bridge/rules/promotion.h"
#include "bridge/runtime/idleness.h"
#include "bridge/runtime/placing.h"
#include "bridge/runtime/randomness.h"
#include "bridge/runtime/startup.h"
#include "core/graph/planner.h"
#include "core/loop/emitter.h"
#include "core/loop/job.h"
#include "core/runtime/error.h"

using namespace gpuvec;
using Rcpp::Named;

namespace {

SEXP describe(const char* kind, std::string_view name, Type type, Type result,
              const std::vector<Type>& operands, const OpInfo* info) {
  Rcpp::StringVector types;
  for (const Type operand : operands) types.push_back(name_of(operand));
  return Rcpp::List::create(Named("kind") = kind, Named("name") = std::string(name),
                            Named("type") = name_of(type), Named("result") = name_of(result),
                            Named("operands") = types,
                            Named("gives_logical") = info != nullptr && info->gives_logical(),
                            Named("takes_logicals") = info != nullptr && info->takes_logicals(),
                            Named("warns") = info != nullptr && !info->warning.empty(),
                            Named("cost") = info != nullptr ? info->cost : 1);
}

SEXP describe(Operation operation) {
  const std::optional<Signature> signature = signature_of(operation.op, operation.type);
  if (!signature) return R_NilValue;
  const OpInfo& info = info_of(operation.op);
  return describe("apply", info.name, operation.type, signature->result,
                  {signature->operands.begin(), signature->operands.begin() + signature->arity},
                  &info);
}

// A loop within a loop of gpu_run() sends its data once.
NodePtr node_for_loop(Call& call, SEXP x, const LoopRegister& own) {
  if (NodePtr kept = kept_upload(x)) return promote(kept, own.type);
  const bool is_kept = own.role == LoopRegister::Role::input && is_upload_cache_open() &&
                       Rf_xlength(x) >= least_placed();
  NodePtr node = is_kept ? node_of(call, x, "x") : borrow_node(call, x, "x");
  if (is_kept && node->is_stored() && ALTREP(x) == 0) keep_upload(call.engine(), x, node);
  return promote(std::move(node), own.type);
}

NodePtr stored_node(Call& call, SEXP x) {
  NodePtr node = borrow_node(call, x, "x");
  store(call.engine(), node);
  return node;
}

i64 key_in(SEXP key) { return key == R_NilValue ? 0 : read_as<i64>(RAW(key)); }

// Answers requests by R's generator, and notes all that one iteration draws.
class Probe final : public LoopObserver {
 public:
  f64 answer(i32 place, Request request) override {
    if (has_room(plan, place, {-1, 0, 0})) plan[place] = request;
    return draw_in_r(request);
  }
  void record(i32 place, f64 value) override {
    if (keeps_draws && has_room(drawn, place, NA_REAL)) drawn[place] = value;
  }

  std::vector<Request> plan;
  std::vector<f64> drawn;
  bool keeps_draws = false, is_full = false;

 private:
  template <class T>
  bool has_room(std::vector<T>& items, i32 place, T filler) {
    is_full |= place < 0 || place >= 1 << 24;
    if (!is_full && static_cast<std::size_t>(place) >= items.size())
      items.resize(place + 1, filler);
    return !is_full;
  }
};

SEXP as_numbers(const std::vector<Request>& plan) {
  Rcpp::NumericVector numbers(3 * plan.size());
  double* next = numbers.begin();
  for (const Request& request : plan) {
    for (const f64 field : {request.kind, request.a, request.b}) *next++ = field;
  }
  return numbers;
}

}  // namespace

// The operation that R calls `name`, for operands whose common type is `type`. NULL if none.
// [[Rcpp::export(rng = false)]]
SEXP cpp_loop_operation(const char* name, int arity, SEXP type) {
  const std::optional<Operation> operation = find_operation(name, arity, type_named(type));
  return operation ? describe(*operation) : R_NilValue;
}

// The same for a step or an operation, by its name in C++.
// [[Rcpp::export(rng = false)]]
SEXP cpp_loop_step(const char* name, SEXP type) {
  if (const std::optional<int> step = find_step(name)) {
    return describe("step", name, Type::i32, all_steps()[*step].result, {}, nullptr);
  }
  const std::optional<Op> op = find_op_named(name);
  return op ? describe({*op, type_named(type)}) : R_NilValue;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_loop_body(SEXP description) {
  return Call::run(R_NilValue, [&](Call& /*call*/) { return make_body_object(description); });
}

// The whole kernel, or else only the body's text.
// [[Rcpp::export(rng = false)]]
std::string cpp_loop_source(SEXP body, bool may_pause, bool is_kernel) {
  return is_kernel ? loop_source(body_of(body), may_pause) : emit_body(body_of(body), may_pause);
}

// For tests: has the CPU back end call the routine at `address`, which is that text compiled.
// [[Rcpp::export(rng = false)]]
void cpp_attach_native_body(SEXP body, bool may_pause, SEXP address) {
  const auto routine = reinterpret_cast<void (*)()>(R_ExternalPtrAddrFn(address));
  body_of(body).attachments[may_pause] =
      std::make_shared<NativeBody>(reinterpret_cast<NativeBody::Run>(routine));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_loop_key() {
  const i64 key = draw_key();
  Rcpp::RawVector bytes(sizeof(key));
  std::memcpy(bytes.begin(), &key, sizeof(key));
  return bytes;
}

// Runs the iterations from `range[1]` up to `range[2]`, counted from zero.
// [[Rcpp::export(rng = false)]]
SEXP cpp_run_loop(SEXP body, SEXP values, std::vector<double> range, Rcpp::List draws,
                  bool heeds_warnings, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    const LoopBody& own = body_of(body);
    const auto array_for = [&](SEXP x, const LoopRegister& array) {
      return node_for_loop(call, x, array);
    };
    LoopRequest request = {own, loop_arguments(own, values, array_for), {}};
    LoopLaunch& launch = request.launch;
    launch.begin = static_cast<i64>(range.at(0));
    launch.end = static_cast<i64>(range.at(1));
    launch.heeds_warnings = static_cast<i32>(heeds_warnings);
    launch.key = key_in(draws["key"]);
    launch.draws = draws["count"];
    NodePtr tape;
    NodePtr plan;
    if (launch.draws > 0) {
      tape = stored_node(call, draws["tape"]);
      const i64 skipped = Rcpp::as<int>(draws["skipped"]);
      if (tape->length() < skipped + launch.draws * (launch.end - launch.begin)) {
        throw Error(Fault::internal_error, "A compiled loop has too few draws.");
      }
      launch.tape = static_cast<const char*>(tape->data()) + bytes_of(tape->type(), skipped);
      if (own.source == DrawSource::tape) plan = stored_node(call, draws["plan"]);
      launch.plan = plan ? static_cast<const Request*>(plan->data()) : nullptr;
    }
    const LoopOutcome outcome = run_iterations(call.engine(), request);
    Rcpp::List arrays(own.slots.size());
    Rcpp::IntegerVector capacities(own.slots.size());
    for (R_xlen_t slot = 0; slot < arrays.size(); ++slot) {
      const LoopRegister& array = own.registers[own.slots[slot]];
      capacities[slot] = request.arguments[slot].capacity;
      if (array.role != LoopRegister::Role::target && array.role != LoopRegister::Role::output)
        continue;
      arrays[slot] = make_array(call, outcome.arrays[slot],
                                array.is_logical ? LGLSXP : r_type_for(array.type));
    }
    call.work = std::max(call.work, 100 * least_placed());
    return Rcpp::List::create(Named("end") = outcome.end, Named("site") = outcome.site,
                              Named("arrays") = arrays, Named("capacities") = capacities);
  });
}

// Runs these iterations on the host, with no back end, until R's modelled time for them passes
// `enough` nanoseconds. The arrays among `values` are plain. It moves R's generator on.
// [[Rcpp::export(rng = false)]]
SEXP cpp_probe_loop(SEXP body, SEXP values, std::vector<double> iterations, SEXP key, double enough,
                    bool keeps_draws) {
  return Call::run(R_NilValue, [&](Call& /*call*/) -> SEXP {
    const LoopBody& own = body_of(body);
    Rcpp::List copies;
    const auto array_for = [&](SEXP x, const LoopRegister& array) {
      if (array.role == LoopRegister::Role::target) {
        copies.push_back(Shield(safely([&] {
          return type_in_r(TYPEOF(x)) == array.type ? Rf_duplicate(x)
                                                    : Rf_coerceVector(x, r_type_for(array.type));
        })));
        x = copies[copies.size() - 1];
      }
      const void* data = nullptr;
      safely([&] {
        data = DATAPTR_RO(x);
        return R_NilValue;
      });
      return Node::stored(type_in_r(TYPEOF(x)), Rf_xlength(x), Buffer(const_cast<void*>(data), {}));
    };
    LoopRequest request = {own, loop_arguments(own, values, array_for), {}};
    request.launch.key = key_in(key);
    request.launch.draws = -1;
    request.launch.heeds_warnings = 1;
    Probe probe;
    probe.keeps_draws = keeps_draws;
    const auto is_enough = [&] {
      call_r("check_interrupt");
      return probe.charged > enough || probe.is_full;
    };
    Rcpp::IntegerVector statuses;
    Rcpp::List plans;
    if (own.source != DrawSource::own)
      safely([] {
        GetRNGstate();
        return R_NilValue;
      });
    for (const double iteration : iterations) {
      probe.plan.clear();
      request.launch.begin = static_cast<i64>(iteration);
      statuses.push_back(probe_iteration(request, probe, is_enough));
      plans.push_back(Shield(as_numbers(probe.plan)));
      if (probe.charged > enough || probe.is_full) break;
    }
    return Rcpp::List::create(Named("statuses") = statuses, Named("plans") = plans,
                              Named("nanoseconds") = probe.charged, Named("lines") = probe.lines,
                              Named("drawn") = probe.drawn, Named("is_full") = probe.is_full);
  });
}

// R's answers to the requests of `plan`, `times` over. The attribute "last" is R's seed before the
// last round.
// [[Rcpp::export(rng = false)]]
SEXP cpp_draw_tape(std::vector<double> plan, double times) {
  const auto rounds = static_cast<i64>(times);
  return safely([&] {
    SEXP tape = PROTECT(Rf_allocVector(REALSXP, rounds * static_cast<R_xlen_t>(plan.size() / 3)));
    double* next = REAL(tape);
    GetRNGstate();
    for (i64 round = 0; round < rounds; ++round) {
      if (round == rounds - 1) {
        PutRNGstate();
        Rf_setAttrib(tape, Rf_install("last"), Rf_eval(Rf_install(".Random.seed"), R_GlobalEnv));
      }
      for (std::size_t k = 0; k < plan.size(); k += 3)
        *next++ = draw_in_r({plan[k], plan[k + 1], plan[k + 2]});
    }
    PutRNGstate();
    UNPROTECT(1);
    return tape;
  });
}

// The `totals` after each term has been added to the one at its place, in order, and the `greatest`
// size that any has had.
// [[Rcpp::export(rng = false)]]
SEXP cpp_add_in_order(std::vector<double> totals, const Rcpp::NumericVector& terms,
                      const Rcpp::IntegerVector& places) {
  double greatest = 0;
  for (R_xlen_t k = 0; k < terms.size(); ++k) {
    double& total = totals.at(places[k]);
    total += terms[k];
    greatest = std::max(greatest, std::fabs(total));
  }
  return Rcpp::List::create(Named("totals") = totals, Named("greatest") = greatest);
}

// The code of an argument that has not been evaluated, and its environment.
// [[Rcpp::export(rng = false)]]
SEXP cpp_delayed_code(SEXP name, SEXP frame) {
  const auto [code, scope] = delayed_code(Rf_installChar(STRING_ELT(name, 0)), frame);
  return Rcpp::List::create(Named("code") = code, Named("scope") = scope);
}

// For a loop that may yet be worth compiling: the loops around it must not rest.
// [[Rcpp::export(rng = false)]]
void cpp_credit_loop() { credit_work(100 * least_placed()); }

// How many iterations run at once, which on a GPU is Inf. NULL before the back end starts.
// [[Rcpp::export(rng = false)]]
SEXP cpp_loop_lanes() {
  Runtime* started = runtime_if_started();
  if (started == nullptr) return R_NilValue;
  return Rf_ScalarReal(started->engine.backend->shares_host_memory() ? started->threads.size()
                                                                     : HUGE_VAL);
}
