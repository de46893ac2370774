// The C API's table, the life of a call, and the device's resources.
#include "bridge/api/api_call.h"

#include <array>
#include <new>

#include "bridge/api/c_values.h"
#include "bridge/runtime/randomness.h"
#include "core/runtime/error.h"

struct gpuvec_buffer {
  gpuvec::Buffer memory;
};

SEXP gpuvec_call::keep(SEXP value) {
  const gpuvec::Shield kept(value);
  r_values = gpuvec::safely([&] { return Rf_cons(value, r_values); });
  return value;
}

namespace gpuvec {
namespace {

// The outcome if there was no memory even to record a failure.
SEXP last_resort = nullptr;

SEXP internal_call(const char* function, SEXP argument) {
  SEXP head = PROTECT(Rf_lang3(R_TripleColonSymbol, Rf_install("gpuvec"), Rf_install(function)));
  SEXP call = Rf_lang2(head, PROTECT(Rf_lang2(R_QuoteSymbol, argument)));
  UNPROTECT(2);
  return call;
}

gpuvec_call* begin(int version, const char* name, gpuvec_needs needs) noexcept {
  auto* api_call = new (std::nothrow) gpuvec_call;
  attempt_step(api_call, [&](Call& call) {
    api_call->name = name != nullptr ? name : "unnamed";
    if (version > GPUVEC_API_VERSION) {
      throw Error(Fault::unsupported,
                  "`" + api_call->name + "` was built for version " + std::to_string(version) +
                      " of gpuvec's C API, but the installed gpuvec has version " +
                      std::to_string(GPUVEC_API_VERSION) + ". Update gpuvec.");
    }
    Engine& engine = call.engine();
    api_call->device = needs == GPUVEC_GPU_OR_CPU ? engine.backend->user_code()
                                                  : &user_code_for(call, api_call->name);
    api_call->stream = engine.backend->library_stream();
    ++engine.counts.launches;
  });
  return api_call;
}

// What was lent may be released only once the client's work has ended, even after a failure.
void wait_for_client(gpuvec_call* api_call) {
  UserCode* device = api_call->device;
  if (device == nullptr) return;
  if (!api_call->failed) {
    attempt_step(api_call, [&](Call& /*call*/) { device->finish(api_call->name); });
  } else if (device->is_usable()) {
    try {
      device->finish(api_call->name);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
      // The first failure is reported now, and this at the next call.
    }
  }
}

SEXP end(gpuvec_call* api_call, SEXP result) noexcept {
  if (api_call == nullptr) return last_resort;
  try {
    const Shield value(result == nullptr || api_call->failed ? R_NilValue : result);
    const std::unique_ptr<gpuvec_call> owner(api_call);
    wait_for_client(api_call);
    if (!api_call->failed) return safely([&] { return Rf_lang2(R_QuoteSymbol, value); });
    if (api_call->jump == nullptr) return last_resort;
    SEXP outcome = safely([&] { return internal_call("cpp_resume_jump", api_call->jump); });
    R_ReleaseObject(api_call->jump);
    return outcome;
  } catch (...) {
    return last_resort;
  }
}

int failed(const gpuvec_call* api_call) noexcept {
  return static_cast<int>(api_call == nullptr || api_call->failed);
}

int fail(gpuvec_call* api_call, gpuvec_failure failure, const char* message) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) {
    // A fault of the GPU makes libraries fail in many ways, and is the better explanation.
    if (api_call->device != nullptr) api_call->device->finish(api_call->name);
    constexpr std::array faults = {Fault::user_error, Fault::bad_argument, Fault::unsupported,
                                   Fault::out_of_memory};
    const auto index = static_cast<std::size_t>(failure);
    throw Error(faults[index < faults.size() ? index : 0], message != nullptr ? message : "");
  });
}

int check_cuda(gpuvec_call* api_call, int status) noexcept {
  if (status == 0) return failed(api_call);
  return attempt_step(api_call, [&](Call& call) {
    user_code_for(call, api_call->name).check(status, api_call->name);
  });
}

int poll(gpuvec_call* api_call) noexcept {
  return attempt_step(api_call, [](Call& call) { call.engine().check_interrupt(); });
}

int allocate(gpuvec_call* api_call, std::size_t bytes, gpuvec_buffer** buffer,
             void** data) noexcept {
  std::unique_ptr<gpuvec_buffer> made;
  const int status = attempt_step(api_call, [&](Call& call) {
    made = std::make_unique<gpuvec_buffer>(gpuvec_buffer{call.engine().memory.allocate(bytes)});
  });
  *data = status == 0 ? made->memory.get() : nullptr;
  *buffer = status == 0 ? made.release() : nullptr;
  return status;
}

void release(gpuvec_buffer* buffer) noexcept { delete buffer; }

int stream(gpuvec_call* api_call, void** found) noexcept {
  if (failed(api_call) != 0) return 1;
  *found = api_call->stream;
  return 0;
}

int library(gpuvec_call* api_call, gpuvec_library which, int cuda_version, void** handle) noexcept {
  return attempt_step(api_call, [&](Call& call) {
    if (static_cast<unsigned>(which) > GPUVEC_CUSPARSE) {
      throw Error(Fault::bad_argument, "There is no gpuvec_library " + std::to_string(which) + ".");
    }
    *handle = user_code_for(call, api_call->name).handle(static_cast<Library>(which), cuda_version);
  });
}

int random_key(gpuvec_call* api_call, int64_t* key) noexcept {
  return attempt_step(api_call, [&](Call& /*call*/) { *key = draw_key(); });
}

const gpuvec_api* table() noexcept {
  static const gpuvec_api filled = [] {
    gpuvec_api api = {};
    api.version = GPUVEC_API_VERSION;
    api.begin = begin;
    api.end = end;
    api.failed = failed;
    api.fail = fail;
    api.check_cuda = check_cuda;
    api.poll = poll;
    api.allocate = allocate;
    api.release = release;
    api.stream = stream;
    api.library = library;
    api.random_key = random_key;
    add_value_functions(api);
    add_object_functions(api);
    return api;
  }();
  return &filled;
}

}  // namespace
void publish_api() {
  last_resort = internal_call("abort_unrecorded", R_NilValue);
  R_PreserveObject(last_resort);
  R_RegisterCCallable("gpuvec", "gpuvec_api", reinterpret_cast<DL_FUNC>(table));
}

}  // namespace gpuvec
