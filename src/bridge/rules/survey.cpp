#include "bridge/rules/survey.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "bridge/object/altrep.h"
#include "core/graph/affine.h"
#include "core/graph/passes.h"
#include "core/graph/planner.h"

namespace gpuvec {
namespace {

// An irregular subscript is uploaded anyway, and the device surveys a long one faster.
constexpr i64 longest_irregular = i64{1} << 16;

Survey survey_sequence(SEXP x) {
  const auto at = [x](R_xlen_t k) {
    return TYPEOF(x) == INTSXP ? INTEGER_ELT(x, k) : REAL_ELT(x, k);
  };
  const f64 first = at(0);
  const f64 last = at(Rf_xlength(x) - 1);
  return {std::min(first, last), std::max(first, last), false, true, last < first ? -1 : 1, first};
}

// Whole numbers with one step, such as `i - 1`. With no branch, the compiler takes several at once.
template <class T>
std::optional<Survey> survey_progression(const T* elements, i64 length) {
  const f64 first = ops::to_f64(elements[0]);
  const f64 last = ops::to_f64(elements[length - 1]);
  const f64 step = length > 1 ? ops::to_f64(elements[1]) - first : 1;
  const auto is_small_whole = [](f64 x) { return std::fabs(x) < 0x1p30 && x == std::trunc(x); };
  if (!is_small_whole(first) || !is_small_whole(step) || !is_small_whole(last) ||
      last - first != step * static_cast<f64>(length - 1)) {
    return std::nullopt;
  }
  using Bits = std::conditional_t<std::is_same_v<T, f64>, u64, u32>;
  using Number = std::conditional_t<std::is_same_v<T, f64>, f64, u32>;  // whose overflow is defined
  const auto own_step = static_cast<Number>(static_cast<T>(step));
  Bits differences = 0;
  for (i64 k = 1; k < length; ++k) {
    const Number expected = static_cast<Number>(elements[k - 1]) + own_step;
    differences |= bit_cast<Bits>(expected) ^ bit_cast<Bits>(elements[k]);
  }
  if (differences != 0) return std::nullopt;
  return Survey{std::min(first, last), std::max(first, last), false, step != 0, step, first};
}

template <class T>
std::optional<Survey> survey_elements(const T* elements, i64 length) {
  if (const std::optional<Survey> even = survey_progression(elements, length)) return even;
  const auto at = [elements](i64 k) { return std::trunc(ops::to_f64(elements[k])); };
  Survey survey;
  survey.first = at(0);
  const f64 step = length > 1 ? at(1) - at(0) : 1;
  bool regular = true;
  bool monotone = true;
  f64 previous = survey.first - step;
  for (i64 k = 0; k < length; ++k) {
    const f64 value = at(k);
    survey.has_missing |= std::isnan(value);
    survey.lowest = std::min(survey.lowest, value);
    survey.highest = std::max(survey.highest, value);
    regular &= value - previous == step;
    monotone &= (value - previous) * step > 0;
    previous = value;
    if (!regular && k > longest_irregular) return std::nullopt;
  }
  survey.distinct = monotone;
  if (regular) survey.step = step;
  return survey;
}

}  // namespace

std::optional<Survey> survey_on_host(SEXP subscript, f64 limit) {
  const void* data = find_handle(subscript) == nullptr ? DATAPTR_OR_NULL(subscript) : nullptr;
  const i64 length = Rf_xlength(subscript);
  std::optional<Survey> survey;
  if (is_compact_sequence(subscript)) {
    survey = survey_sequence(subscript);
  } else if (data == nullptr) {
    return std::nullopt;
  } else if (TYPEOF(subscript) == INTSXP) {
    survey = survey_elements(static_cast<const i32*>(data), length);
  } else {
    survey = survey_elements(static_cast<const f64*>(data), length);
  }
  if (survey && (survey->lowest < -limit || survey->highest > limit)) return std::nullopt;
  return survey;
}

std::optional<Survey> survey_of_graph(const Node& subscripts, f64 limit) {
  const std::optional<Affine> even = as_affine(subscripts);
  if (!even) return std::nullopt;
  const auto [lowest, highest] = std::minmax({even->first, even->at(subscripts.length() - 1)});
  if (lowest < -limit || highest > limit) return std::nullopt;
  const bool distinct = even->step != 0 || subscripts.length() == 1;
  return Survey{lowest, highest, false, distinct, even->step, even->first};
}

Survey survey_on_device(Engine& engine, const NodePtr& subscripts) {
  const auto found = reduce<ops::Extremes>(engine, plan_whole(engine, subscripts));
  Survey survey;
  survey.has_missing = found.missing.count > 0;
  survey.distinct = subscripts->length() == 1;
  survey.lowest = survey.first = found.lowest();
  survey.highest = found.highest();
  if (!survey.has_missing && found.lowest() == found.highest()) survey.step = 0;
  return survey;
}

}  // namespace gpuvec
