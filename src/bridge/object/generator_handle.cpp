#include "bridge/object/generator_handle.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "core/runtime/error.h"
#include "cuda/curand.h"

namespace gpuvec {
namespace {

constexpr int current_format = 1;
enum Field { format_field, kind_field, seed_field, offset_field, history_field, fields };

struct Run {
  f64 output, count, times;
};
constexpr R_xlen_t run_length = sizeof(Run) / sizeof(f64);

struct Runs {
  Run *first, *last, *limit;  // Those in use end at `last`.
  Run* begin() const { return first; }
  Run* end() const { return last; }
};

SEXP field_of(SEXP pointer, Field field) {
  return VECTOR_ELT(R_ExternalPtrProtected(pointer), field);
}

Runs runs_of(SEXP pointer) {
  SEXP history = field_of(pointer, history_field);
  auto* first = reinterpret_cast<Run*>(REAL(history));
  Run* limit = first + Rf_xlength(history) / run_length;
  return {first, std::partition_point(first, limit, [](Run run) { return run.times > 0; }), limit};
}

void append(SEXP pointer, Run run) {
  Runs runs = runs_of(pointer);
  if (runs.last != runs.first && runs.last[-1].output == run.output &&
      runs.last[-1].count == run.count) {
    runs.last[-1].times += run.times;
    return;
  }
  if (runs.last == runs.limit) {
    const R_xlen_t held = runs.limit - runs.first;
    const R_xlen_t room = 2 * held + 1;
    SEXP longer = safely([&] { return Rf_allocVector(REALSXP, room * run_length); });
    auto* moved = reinterpret_cast<Run*>(REAL(longer));
    std::fill(std::copy_n(runs.first, held, moved), moved + room, Run{0, 0, 0});
    SET_VECTOR_ELT(R_ExternalPtrProtected(pointer), history_field, longer);
    runs = runs_of(pointer);
  }
  *runs.last = run;
}

SEXP pointer_tag() {
  static SEXP symbol = Rf_install("gpuvec_generator");
  return symbol;
}

bool is_whole(f64 x, f64 low, f64 high) { return x >= low && x <= high && std::floor(x) == x; }

bool is_one(SEXP x, int r_type) { return TYPEOF(x) == r_type && Rf_xlength(x) == 1; }

// Either limit is weeks of drawing, and nothing else, on the fastest GPU.
bool could_have_happened(Runs runs) {
  f64 requests = 0;
  f64 numbers = 0;
  for (const Run run : runs) {
    requests += run.times;
    numbers += run.times * run.count;
  }
  return requests <= 0x1p38 && numbers <= 0x1p60;
}

// A record may come from a file.
void require_sound_record(SEXP pointer) {
  SEXP record = R_ExternalPtrProtected(pointer);
  const bool has_format = TYPEOF(record) == VECSXP && Rf_xlength(record) > 0 &&
                          is_one(field_of(pointer, format_field), INTSXP);
  if (has_format && INTEGER(field_of(pointer, format_field))[0] > current_format) {
    throw Error(Fault::unsupported, "`generator` was saved by a later version of gpuvec.");
  }
  const auto is_start = [](SEXP x) {
    return is_one(x, REALSXP) && is_whole(REAL(x)[0], 0, 0x1p53);
  };
  const auto is_sound = [](Run run) {
    return is_whole(run.output, 1, static_cast<f64>(Output::normal_f32)) &&
           is_whole(run.count, 1, 0x1p52) && is_whole(run.times, 1, 0x1p53);
  };
  if (has_format && Rf_xlength(record) == fields && is_one(field_of(pointer, kind_field), STRSXP) &&
      is_start(field_of(pointer, seed_field)) && is_start(field_of(pointer, offset_field)) &&
      TYPEOF(field_of(pointer, history_field)) == REALSXP) {
    const Runs runs = runs_of(pointer);
    if (std::all_of(runs.begin(), runs.end(), is_sound) && could_have_happened(runs)) return;
  }
  throw Error(Fault::bad_argument, "`generator` is damaged.");
}

SEXP pointer_of(const Call& call, SEXP generator) {
  SEXP pointer = TYPEOF(generator) == VECSXP && Rf_xlength(generator) == 1
                     ? VECTOR_ELT(generator, 0)
                     : R_NilValue;
  if (TYPEOF(pointer) != EXTPTRSXP || R_ExternalPtrTag(pointer) != pointer_tag()) {
    call.reject("generator", generator, "NULL or a result of gpu_generator()");
  }
  if (R_ExternalPtrAddr(pointer) == nullptr) require_sound_record(pointer);
  return pointer;
}

// The pointer's address. It exists from the first use in this process, with its finalizer.
using Slot = std::unique_ptr<Generator>;

void finalize(SEXP pointer) noexcept {
  delete static_cast<Slot*>(R_ExternalPtrAddr(pointer));
  R_ClearExternalPtr(pointer);
}

Slot& slot_of(SEXP pointer) {
  if (R_ExternalPtrAddr(pointer) == nullptr) {
    safely([pointer] {
      R_RegisterCFinalizerEx(pointer, finalize, FALSE);
      return R_NilValue;
    });
    R_SetExternalPtrAddr(pointer, new Slot);
  }
  return *static_cast<Slot*>(R_ExternalPtrAddr(pointer));
}

std::unique_ptr<Generator> replay(Engine& engine, SEXP pointer) {
  const auto number = [&](Field field) {
    return static_cast<u64>(REAL(field_of(pointer, field))[0]);
  };
  auto generator = std::make_unique<Generator>(
      cuda::open_sequence(engine, {CHAR(STRING_ELT(field_of(pointer, kind_field), 0)),
                                   number(seed_field), number(offset_field), 0}));
  const Shield history(field_of(pointer, history_field));
  for (const Run run : runs_of(pointer)) {
    in_slices(engine, {0, static_cast<i64>(run.times)}, 64, [&](Range requests) {
      for (i64 k = 0; k < requests.size(); ++k) {
        generator->skip(engine, static_cast<Output>(run.output), static_cast<i64>(run.count));
        engine.check_interrupt();
      }
    });
  }
  return generator;
}

}  // namespace

GeneratorLease::GeneratorLease(Call& call, SEXP generator)
    : call_(call), pointer_(pointer_of(call, generator)) {}

NodePtr GeneratorLease::take(Output output, i64 count) {
  Engine& engine = call_.engine();
  generator_ = std::move(slot_of(pointer_));
  if (!generator_) generator_ = replay(engine, pointer_);
  output_ = output;
  count_ = count;
  return generator_->take(engine, output, count);
}

void GeneratorLease::commit() {
  if (!generator_) return;
  append(pointer_, {static_cast<f64>(output_), static_cast<f64>(count_), 1});
  slot_of(pointer_) = std::move(generator_);
}

SEXP new_generator(const std::string& kind, double seed, double offset, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    Engine& engine = call.engine();
    const Rcpp::List record =
        Rcpp::List::create(current_format, kind, seed, offset, Rcpp::NumericVector(0));
    const Shield pointer(safely([&] { return R_MakeExternalPtr(nullptr, pointer_tag(), record); }));
    slot_of(pointer) = replay(engine, pointer);
    return pointer;
  });
}

SEXP describe_generator(SEXP generator, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    SEXP pointer = pointer_of(call, generator);
    f64 drawn = 0;
    for (const Run run : runs_of(pointer)) drawn += run.count * run.times;
    using Rcpp::Named;
    return Rcpp::List::create(Named("kind") = field_of(pointer, kind_field),
                              Named("seed") = field_of(pointer, seed_field),
                              Named("offset") = field_of(pointer, offset_field),
                              Named("drawn") = drawn);
  });
}

}  // namespace gpuvec
