// The entry point for Fourier transforms.
#include "core/linalg/fourier.h"

#include <climits>
#include <cstring>
#include <string>
#include <vector>

#include "bridge/object/handle.h"
#include "bridge/object/operand.h"
#include "bridge/rules/promotion.h"
#include "core/runtime/error.h"

using namespace gpuvec;

namespace {

// The CPU back end's transforms. They call R's fft(), which has no C interface.
class FourierOfR final : public Fourier {
 public:
  void require_extent(i64 extent) const override {
    if (extent <= INT_MAX) return;
    throw Error(Fault::unsupported, "R's FFT, which the CPU back end uses, takes at most " +
                                        std::to_string(INT_MAX) + " elements.");
  }

  void transform(const Transform& shape, bool inverse, const void* input, void* output) override {
    i64 length = shape.count;
    for (const i64 extent : shape.extents) length *= extent;
    const Shield values(allocate_vector(CPLXSXP, length));
    std::memcpy(elements_of(values), input, bytes_of(Type::c128, length));
    // Set here, where it takes no copy.
    std::vector<f64> dim(shape.extents.begin(), shape.extents.end());
    if (dim.size() == 1) dim.push_back(static_cast<f64>(shape.count));
    set_shape(values, {length, Shield(Rcpp::wrap(dim))});
    const Shield result(call_r(
        "fft_on_host",
        {values, Shield(Rcpp::wrap(shape.extents.size() == 1)), Shield(Rcpp::wrap(inverse))}));
    std::memcpy(output, elements_of(result), bytes_of(Type::c128, length));
  }
};

}  // namespace

// Along every axis, or else along the first alone.
// [[Rcpp::export(rng = false)]]
SEXP cpp_fft(SEXP z, bool inverse, bool every_axis, SEXP r_call) {
  return Call::run(r_call, [&](Call& call) -> SEXP {
    require_operand(call, z, "z");
    Engine& engine = call.engine();
    const Type type = is_single(type_of_operand(z)) ? Type::c64 : Type::c128;
    const NodePtr values = promote(node_of(call, z, "z"), type);
    const Shape shape = shape_of(z);
    std::vector<i64> extents = extents_in(shape.dim);
    if (extents.empty()) extents = {shape.length};

    FourierOfR of_r;
    Fourier* own = engine.backend->fourier(engine.memory);
    Fourier& fourier = own != nullptr ? *own : of_r;
    const NodePtr result = every_axis
                               ? transform_array(engine, fourier, values, extents, inverse)
                               : transform_runs(engine, fourier, values, extents[0], inverse);
    return make_array(call, result, CPLXSXP, shape);
  });
}
