// What runs the iterations of a compiled loop, on the host and on the device alike.
//
// A *body* is one iteration as a function: the text of core/loop/emitter.h, or the interpreter. A
// thread runs whole iterations, and takes the next from a shared counter. An iteration is a pure
// function of its number, so the host can always start again: with more room, or with fewer.
#pragma once

#include "ops/random_reals.h"
#include "ops/twister.h"

namespace gpuvec {

// An array of an iteration. The threads of a warp interleave their own, and so have a stride.
template <class T>
struct View {
  T* data;
  i32 stride, capacity;

  GPUVEC_FN T& operator[](i32 k) const { return data[static_cast<i64>(k) * stride]; }
};

// An argument of a launch: a number, or an array's address (or offset in scratch) and capacity.
struct Slot {
  u64 first, second;
};
constexpr int max_slots = 224;

// It starts as zeros.
struct LoopReport {
  u64 taken;    // iterations that threads have claimed
  u64 failure;  // the complement of the lowest iteration that failed, above its site
  u32 lacks_room, is_paused;
  i32 needs[max_slots];
};

// What a body returns, unless it is the number of the site at which it failed.
enum BodyStatus : i32 { body_done = 0, body_lacks_room = -1, body_paused = -2 };

// The first two are also R's, of which src/bridge/loop/tape.h has the others. The third gives
// uniforms of 32 bits, as R's own have.
enum SamplerKind : i32 { uniform_sampler, normal_sampler, coarse_sampler };

// One draw that an iteration asks of R's generator.
struct Request {
  f64 kind, a, b;
};

struct LoopLaunch {
  i64 begin, end;
  i64 key;
  // R's draws: `draws` words or numbers for each iteration, and the requests that they answer.
  const void* tape;
  const Request* plan;
  i32 draws;
  i32 heeds_warnings;
  char* scratch;
  i64 thread_bytes;
  LoopReport* report;
  i64 ticks;       // of the clock, after which threads stop
  i64 (*clock)();  // on the host
  i32 batch;       // iterations that a thread takes at a time
  i32 is_first;    // false if threads have paused in an earlier launch
};

namespace shared {
#ifdef __CUDA_ARCH__
GPUVEC_FN u64 add(u64* x, u64 step) { return atomicAdd(x, step); }
template <class T>
GPUVEC_FN void raise(T* x, T least) {
  atomicMax(x, least);
}
template <class T>
GPUVEC_FN T read(const T* x) {
  return *static_cast<const volatile T*>(x);
}
GPUVEC_FN i32 exchange(i32* x, i32 value) { return atomicExch(x, value); }
#else
GPUVEC_FN u64 add(u64* x, u64 step) { return __atomic_fetch_add(x, step, __ATOMIC_RELAXED); }
template <class T>
GPUVEC_FN T read(const T* x) {
  return __atomic_load_n(x, __ATOMIC_RELAXED);
}
template <class T>
GPUVEC_FN void raise(T* x, T least) {
  for (T seen = read(x); seen < least;) {
    __atomic_compare_exchange_n(x, &seen, least, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  }
}
GPUVEC_FN i32 exchange(i32* x, i32 value) {
  return __atomic_exchange_n(x, value, __ATOMIC_RELAXED);
}
#endif
}  // namespace shared

// The random numbers of one iteration. Each is a function of its *place*, so they can be made in
// any order, and need not be stored.
class DrawStream {
 public:
  GPUVEC_FN DrawStream(const LoopLaunch& launch, i64 iteration)
      : launch_(launch),
        start_(iteration << 32),
        first_((iteration - launch.begin) * launch.draws) {}

  GPUVEC_FN i64 key(i32 stage) const {
    return static_cast<i64>(static_cast<u64>(launch_.key) + stage);
  }
  GPUVEC_FN i64 position(i32 place) const { return start_ | static_cast<u32>(place); }

  // Two neighbours share a run of Philox, so the second waits for its turn.
  GPUVEC_FN f64 own(i32 kind, i32 place) {
    if (kind == coarse_sampler) return coarse(place);
    if (place == spare_place_[kind]) return spare_[kind];
    const ops::RandomBits bits = ops::bits_of_pair(key(kind), position(place));
    ops::Point<f64> pair = {0, 0};
    if (kind == uniform_sampler) {
      pair = {ops::unit(bits.first), ops::unit(bits.second)};
    } else {
      const f64 radius = ops::radius_from<f64>(bits.first);
      pair = ops::direction_from<f64>(bits.second);
      pair = {radius * pair.x, radius * pair.y};
    }
    spare_place_[kind] = place | 1;
    spare_[kind] = pair.y;
    return (place & 1) == 0 ? pair.x : pair.y;
  }

  // These two are false if the iteration has left the pattern that the tape was made for.
  GPUVEC_FN bool from_words(f64& value, i32 kind, i32 place) const {
    if (place < 0 || place >= launch_.draws - kind) return false;
    const i32* words = static_cast<const i32*>(launch_.tape) + first_ + place;
    value = kind == uniform_sampler ? ops::twister_uniform(words[0])
                                    : ops::twister_normal(words[0], words[1]);
    return true;
  }
  GPUVEC_FN bool from_tape(f64& value, i32 kind, i32 place, f64 a, f64 b) const {
    if (place < 0 || place >= launch_.draws) return false;
    const Request planned = launch_.plan[place];
    value = static_cast<const f64*>(launch_.tape)[first_ + place];
    return planned.kind == kind && planned.a == a && planned.b == b;
  }

  // A negative count stands for any.
  GPUVEC_FN bool is_spent(i32 used) const { return launch_.draws < 0 || used == launch_.draws; }

 private:
  GPUVEC_FN f64 coarse(i32 place) {
    if (place >> 2 != four_place_) {
      four_place_ = place >> 2;
      four_ = ops::philox_bits(key(coarse_sampler), static_cast<u64>(position(place)) >> 2);
    }
    const u64 two = (place & 2) == 0 ? four_.first : four_.second;
    const u64 word = (place & 1) == 0 ? two << 32 : two >> 32 << 32;
    return ops::unit(word | u64{1} << 31);
  }

  const LoopLaunch& launch_;
  i32 four_place_ = 2147483647;
  ops::RandomBits four_ = {0, 0};
  i64 start_, first_;
  i32 spare_place_[2] = {-2147483647 - 1, -2147483647 - 1};
  f64 spare_[2] = {0, 0};
};

class LoopThread {
 public:
#ifdef __CUDA_ARCH__
  static constexpr int lanes = 32;
#else
  static constexpr int lanes = 1;
#endif
  // The slots at the start of its scratch that say where it has paused.
  static constexpr int place_slots = 2;
  // The turns between two looks at the clock.
  static constexpr i32 full_fuel = 1024;

  GPUVEC_FN LoopThread(const LoopLaunch& launch, i64 index)
      : launch(launch),
        scratch_(launch.scratch + index / lanes * lanes * launch.thread_bytes),
        lane_(static_cast<i32>(index % lanes)),
        started_(now()) {}

  template <class T>
  GPUVEC_FN View<T> whole(Slot slot) const {
    return {bit_cast<T*>(slot.first), 1, static_cast<i32>(slot.second)};
  }
  template <class T>
  GPUVEC_FN View<T> output(Slot slot, i64 iteration) const {
    const auto capacity = static_cast<i32>(slot.second);
    return {bit_cast<T*>(slot.first) + (iteration - launch.begin) * capacity, 1, capacity};
  }
  template <class T>
  GPUVEC_FN View<T> local(Slot slot) const {
    T* first = reinterpret_cast<T*>(scratch_ + slot.first * lanes);
    return {first + lane_, lanes, static_cast<i32>(slot.second)};
  }

  template <class T>
  GPUVEC_FN void hold(i32 k, T value) const {
    memcpy(&local<Slot>({0, 0})[k], &value, sizeof(T));
  }
  template <class T>
  GPUVEC_FN void restore(i32 k, T& value) const {
    value = read_as<T>(&local<Slot>({0, 0})[k]);
  }

  GPUVEC_FN i32 need(i32 slot, i32 count) const {
    shared::raise(&launch.report->needs[slot], count);
    return body_lacks_room;
  }

  GPUVEC_FN void settle(i64 iteration, i32 status) const {
    if (status > 0) shared::raise(&launch.report->failure, ~failure_of(iteration, status));
    if (status == body_lacks_room) shared::raise(&launch.report->lacks_room, 1U);
  }

  // Whether the host will throw this iteration's work away.
  GPUVEC_FN bool is_needless(i64 iteration) const {
    return shared::read(&launch.report->lacks_room) != 0 ||
           ~shared::read(&launch.report->failure) < failure_of(iteration, 0);
  }
  GPUVEC_FN i64 elapsed() const { return now() - started_; }

  // Counts `turns` of a loop within a body, which must return if this is true.
  GPUVEC_FN bool must_stop(i64 iteration, i32 turns) {
    fuel_ -= turns;
    if (fuel_ > 0) return false;
    fuel_ = full_fuel;
    return elapsed() > launch.ticks || is_needless(iteration);
  }

  const LoopLaunch& launch;

 private:
  static GPUVEC_FN u64 failure_of(i64 iteration, i32 site) {
    return static_cast<u64>(iteration) << 32 | static_cast<u32>(site);
  }

  GPUVEC_FN i64 now() const {
#ifdef __CUDA_ARCH__
    return clock64();
#else
    return launch.clock();
#endif
  }

  char* scratch_;
  i32 lane_;
  i64 started_;
  i32 fuel_ = full_fuel;
};

// Runs iterations until none is left, or time is up. A body that pauses sets `resume`, and goes on
// from there in the next launch.
template <class Body>
GPUVEC_FN void run_with_pauses(Body& body, const Slot* slots, LoopThread& thread) {
  const LoopLaunch& launch = thread.launch;
  Slot batch = {0, 0};
  i32 resume = 0;
  if (launch.is_first == 0) {
    thread.restore(0, batch);
    thread.restore(1, resume);
  }
  for (bool goes_on = true; goes_on;) {
    if (batch.first == batch.second) {
      batch.first = launch.begin + shared::add(&launch.report->taken, launch.batch);
      batch.second = batch.first + launch.batch;
    }
    const auto iteration = static_cast<i64>(batch.first);
    if (iteration >= launch.end || thread.is_needless(iteration)) break;
    const i32 status = body.run(slots, thread, iteration, resume);
    if (status != body_paused) {
      thread.settle(iteration, status);
      resume = 0;
      ++batch.first;
    }
    goes_on = status != body_paused && !thread.must_stop(iteration, 16);
    if (!goes_on) shared::raise(&launch.report->is_paused, 1U);
  }
  thread.hold(0, batch);
  thread.hold(1, resume);
}

}  // namespace gpuvec
