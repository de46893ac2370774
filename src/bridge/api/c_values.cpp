#include "bridge/api/c_values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "bridge/object/altrep.h"
#include "bridge/object/operand.h"
#include "bridge/runtime/startup.h"
#include "core/graph/planner.h"
#include "core/runtime/error.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

struct CType {
  Type machine;
  SEXPTYPE in_r;
  const char* name;
};

const CType& info_of(gpuvec_type type) {
  static constexpr std::array<CType, 6> types = {{{Type::i32, LGLSXP, "logical"},
                                                  {Type::i32, INTSXP, "integer"},
                                                  {Type::f32, REALSXP, "single"},
                                                  {Type::f64, REALSXP, "double"},
                                                  {Type::c64, CPLXSXP, "single complex"},
                                                  {Type::c128, CPLXSXP, "complex"}}};
  const auto index = static_cast<std::size_t>(type) - 1;
  if (index < types.size()) return types[index];
  throw Error(Fault::bad_argument, "There is no gpuvec_type " + std::to_string(type) + ".");
}

// One element, with integers and logicals as doubles. False if `x` is not that.
bool read_scalar(Call& call, SEXP x, const char* argument, c128& value) {
  if (!is_operand(x) || Rf_xlength(x) != 1) return false;
  c128 bytes = {0, 0};
  const void* data = DATAPTR_OR_NULL(x);
  if (data == nullptr) {
    download(call.engine(), node_of(call, x, argument), {0, 1}, &bytes);
    data = &bytes;
  }
  if (TYPEOF(x) == CPLXSXP) {
    value = read_as<c128>(data);
  } else {
    value = {TYPEOF(x) == REALSXP ? read_as<f64>(data) : ops::to_real<f64>(read_as<i32>(data)), 0};
  }
  return true;
}

bool fits_single(f64 x) {
  return !std::isfinite(x) || std::fabs(x) <= std::numeric_limits<f32>::max();
}

}  // namespace

gpuvec_type c_type_of(SEXP x) {
  if (!is_operand(x)) return GPUVEC_ANY;
  const bool single = is_single(type_of_operand(x));
  if (TYPEOF(x) == REALSXP) return single ? GPUVEC_SINGLE : GPUVEC_DOUBLE;
  if (TYPEOF(x) == CPLXSXP) return single ? GPUVEC_SINGLE_COMPLEX : GPUVEC_DOUBLE_COMPLEX;
  return TYPEOF(x) == LGLSXP ? GPUVEC_LOGICAL : GPUVEC_INTEGER;
}

Type machine_type(gpuvec_type type) { return info_of(type).machine; }

SEXPTYPE r_type_for(gpuvec_type type) { return info_of(type).in_r; }

NodePtr array_argument(Call& call, SEXP x, const char* argument, gpuvec_type type) {
  require_operand(call, x, argument);
  const gpuvec_type found = c_type_of(x);
  if (type != GPUVEC_ANY && type != found && (type != GPUVEC_INTEGER || found != GPUVEC_LOGICAL)) {
    call_r("abort_element_type",
           {Shield(make_string(argument)), Shield(make_string(info_of(type).name)),
            Shield(make_string(info_of(found).name)), Shield(call.r_call())});
  }
  return node_of(call, x, argument);
}

NodePtr in_memory(Call& call, NodePtr node, Access access) {
  if (access == Access::write && node.use_count() > 1) return stored_copy(call.engine(), node);
  store(call.engine(), node);
  return node;
}

void number_argument(Call& call, SEXP x, const char* argument, gpuvec_type type, void* value) {
  const auto give = [value](auto number) { std::memcpy(value, &number, sizeof(number)); };
  if (type == GPUVEC_INTEGER) {
    constexpr i32 most = std::numeric_limits<i32>::max();
    return give(static_cast<i32>(whole_argument(call, x, argument, -most, most)));
  }
  c128 z = {0, 0};
  const bool is_one = read_scalar(call, x, argument, z);
  if (type == GPUVEC_LOGICAL) {
    if (!is_one || TYPEOF(x) != LGLSXP || std::isnan(z.re)) {
      call.reject(argument, x, "TRUE or FALSE");
    }
    return give(static_cast<i32>(z.re));
  }
  const Type machine = machine_type(type);
  if (!is_one || (TYPEOF(x) == CPLXSXP && !is_complex_type(machine))) {
    call.reject(argument, x, is_complex_type(machine) ? "one number" : "one real number");
  }
  if (!is_single(machine)) return machine == Type::f64 ? give(z.re) : give(z);
  if (!fits_single(z.re) || !fits_single(z.im)) {
    call.reject(argument, x, "within the range of a float");
  }
  const c64 narrow = {ops::to_real<f32>(z.re), ops::to_real<f32>(z.im)};
  return machine == Type::f32 ? give(narrow.re) : give(narrow);
}

i64 whole_argument(Call& call, SEXP x, const char* argument, i64 lowest, i64 highest) {
  // Past this a double may not be the number that was written.
  constexpr i64 exact = i64{1} << 53;
  lowest = std::max(lowest, -exact);
  highest = std::min(highest, exact);
  c128 z = {0, 0};
  if (TYPEOF(x) != CPLXSXP && read_scalar(call, x, argument, z) && z.re == std::floor(z.re) &&
      z.re >= static_cast<f64>(lowest) && z.re <= static_cast<f64>(highest)) {
    return static_cast<i64>(z.re);
  }
  const std::string range =
      "a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest);
  call.reject(argument, x, range.c_str());
}

UserCode& user_code_for(Call& call, const std::string& name) {
  if (UserCode* found = call.engine().backend->user_code()) return *found;
  throw Error(Fault::unsupported, "`" + name +
                                      "` needs a GPU, but the back end is the CPU, because " +
                                      runtime().why_cpu + ".");
}

}  // namespace gpuvec
