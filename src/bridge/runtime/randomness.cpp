#include "bridge/runtime/randomness.h"

#include <optional>
#include <vector>

#include "bridge/object/generator_handle.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

// Two uniforms, because some generators give only 32 bits in each.
i64 key_from(f64 low, f64 high) {
  const auto word = [](f64 uniform) { return static_cast<u64>(uniform * 0x1p32) & 0xFFFFFFFFU; };
  return static_cast<i64>(word(high) << 32 | word(low));
}

class EntropyOfGenerator final : public Entropy {
 public:
  EntropyOfGenerator(Call& call, SEXP generator) : call_(call), lease_(call, generator) {}

  i64 key() override {
    if (halves_.empty())
      halves_ = read_at(call_.engine(), lease_.take(Output::uniform_f64, 2), {0, 1});
    return key_from(halves_[0], halves_[1]);
  }

  // cuRAND can give 1, which stretching moves to the number before it.
  NodePtr uniforms(Type type, i64 length) override {
    const NodePtr draws =
        take(type, is_single(type) ? Output::uniform_f32 : Output::uniform_f64, length);
    return compute(Op::stretch, draws, to_precision(alongside(draws, 0.0), type),
                   to_precision(alongside(draws, 1.0), type));
  }

  NodePtr normals(Type type, i64 length) override {
    return take(type, is_single(type) ? Output::normal_f32 : Output::normal_f64, length);
  }

  void commit() { lease_.commit(); }

 private:
  NodePtr take(Type type, Output output, i64 length) {
    return length == 0 ? Node::empty(type) : lease_.take(output, length);
  }

  Call& call_;
  GeneratorLease lease_;
  std::vector<f64> halves_;
};

}  // namespace

i64 draw_key() {
  i64 key = 0;
  safely([&] {
    GetRNGstate();
    const f64 low = unif_rand();
    key = key_from(low, unif_rand());
    PutRNGstate();
    return R_NilValue;
  });
  return key;
}

SEXP run_with_entropy(SEXP r_call, SEXP generator,
                      const std::function<SEXP(Call&, Entropy&)>& body) {
  std::optional<i64> key;
  EntropyOfR of_r(key);
  return Call::run(r_call, [&](Call& call) -> SEXP {
    if (generator == R_NilValue) return body(call, of_r);
    EntropyOfGenerator entropy(call, generator);
    const Shield result(body(call, entropy));
    entropy.commit();
    return result;
  });
}

}  // namespace gpuvec
