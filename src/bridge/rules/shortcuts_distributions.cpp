// These follow `distribution_parameters` in R/stats-distributions.R.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "bridge/rules/elementwise.h"
#include "bridge/rules/shortcuts.h"
#include "bridge/runtime/placing.h"
#include "ops/tails.h"

namespace gpuvec {
namespace {

// An operand of a family's operations: an argument, or else a number.
struct Parameter {
  enum class Kind { lacking, argument, real, integer };
  Kind kind = Kind::lacking;
  SEXP value = nullptr;
  f64 number = 0;

  SEXP object() const {
    if (kind == Kind::argument) return value;
    return safely([this] {
      return kind == Kind::real ? Rf_ScalarReal(number)
                                : Rf_ScalarInteger(static_cast<int>(number));
    });
  }
};

Parameter real(f64 x) {
  return std::isnan(x) ? Parameter{} : Parameter{Parameter::Kind::real, nullptr, x};
}
Parameter integer(int x) { return {Parameter::Kind::integer, nullptr, static_cast<f64>(x)}; }
Parameter argument(SEXP x, Parameter by_default = {}) {
  return x != nullptr ? Parameter{Parameter::Kind::argument, x} : by_default;
}
Parameter inverse(SEXP rate) { return real(rate != nullptr ? 1 / number_in(rate) : 1); }

struct Parameters {
  Parameter first, second;
  const char* family = nullptr;  // whose operations take them, if it is another
};

Parameters shifted_and_scaled(const Given& given) {
  return {argument(given[1], real(0)), argument(given[2], real(1))};
}
Parameters of_weibull(const Given& given) {
  return {argument(given[1]), argument(given[2], real(1))};
}
Parameters one_required(const Given& given) { return {argument(given[1]), integer(0)}; }
Parameters two_required(const Given& given) { return {argument(given[1]), argument(given[2])}; }
Parameters of_exponential(const Given& given) { return {inverse(given[1]), integer(0)}; }
Parameters of_chi_squared(const Given& given) {
  return {real(number_in(given[1]) / 2), integer(2), "gamma"};
}
Parameters of_gamma(const Given& given) {
  if (given[2] != nullptr && given[3] != nullptr) return {};
  return {argument(given[1]), argument(given[3], inverse(given[2]))};
}
Parameters of_negative_binomial(const Given& given) {
  if (given[3] == nullptr) return two_required(given);
  if (given[2] != nullptr) return {};
  return {argument(given[1]), argument(given[3]), "nbinom_mu"};
}

struct Family {
  enum class Trait { none, of_counts, has_ncp };
  std::string_view name;
  Parameters (*parameters)(const Given& given);
  int first_flag;  // its place among the formals, after any `ncp`
  Trait trait = Trait::none;
};

constexpr std::array<Family, 15> families = {{
    {"beta", two_required, 4, Family::Trait::has_ncp},
    {"binom", two_required, 3, Family::Trait::of_counts},
    {"cauchy", shifted_and_scaled, 3},
    {"chisq", of_chi_squared, 3, Family::Trait::has_ncp},
    {"exp", of_exponential, 2},
    {"f", two_required, 4, Family::Trait::has_ncp},
    {"gamma", of_gamma, 4},
    {"lnorm", shifted_and_scaled, 3},
    {"logis", shifted_and_scaled, 3},
    {"nbinom", of_negative_binomial, 4, Family::Trait::of_counts},
    {"norm", shifted_and_scaled, 3},
    {"pois", one_required, 2, Family::Trait::of_counts},
    {"t", one_required, 3, Family::Trait::has_ncp},
    {"unif", shifted_and_scaled, 3},
    {"weibull", of_weibull, 3},
}};

// The bits of ops/tails.h, or -1.
int form_in(const Given& given, const Family& family) {
  const bool is_density = given.name[0] == 'd';
  const int lower_tail = is_density ? 1 : flag_in(given[family.first_flag], true);
  const int logarithm = flag_in(given[family.first_flag + static_cast<int>(!is_density)], false);
  if (lower_tail < 0 || logarithm < 0) return -1;
  return logarithm * ops::as_log + (1 - lower_tail) * ops::upper_tail;
}

// The first operand that is longest, if the others are as long or are single numbers.
SEXP model_among(const std::array<SEXP, 3>& operands) {
  if (!std::all_of(operands.begin(), operands.end(),
                   [](SEXP x) { return is_bare(x) && TYPEOF(x) != LGLSXP; }))
    return nullptr;
  SEXP model = *std::max_element(operands.begin(), operands.end(),
                                 [](SEXP x, SEXP y) { return Rf_xlength(x) < Rf_xlength(y); });
  const auto fits = [model](SEXP x) {
    return Rf_xlength(x) == 1 || Rf_xlength(x) == Rf_xlength(model);
  };
  return std::all_of(operands.begin(), operands.end(), fits) ? model : nullptr;
}

bool is_surely_whole(SEXP x) {
  return TYPEOF(x) != REALSXP || number_in(x) == std::trunc(number_in(x));
}

SEXP distribution(Call& call, const Given& given) {
  const std::string_view name = given.name;
  const Family& family =
      *std::find_if(families.begin(), families.end(),
                    [name](const Family& each) { return each.name == name.substr(1); });
  const Parameters parameters = family.parameters(given);
  const int form = form_in(given, family);
  if (form < 0 || parameters.first.kind == Parameter::Kind::lacking ||
      parameters.second.kind == Parameter::Kind::lacking ||
      (family.trait == Family::Trait::has_ncp && given[family.first_flag - 1] != nullptr)) {
    return R_NilValue;
  }
  const Shield first(parameters.first.object());
  const Shield second(parameters.second.object());
  SEXP model = model_among({given[0], first, second});
  // The standard normal has an operation of its own.
  if (model == nullptr || (name == "pnorm" && number_in(second) == 1)) return R_NilValue;
  const bool checks_point =
      name[0] == 'd' && family.trait == Family::Trait::of_counts && !is_surely_whole(given[0]);
  // Under gpu_run() the version reads these first, to leave some values to R.
  if (placing().attempt != nullptr && (checks_point || name == "pbeta" || name == "qbeta"))
    return R_NilValue;
  const Shield point(checks_point ? compute_named(call, "point", {given[0]}, Rf_xlength(given[0]))
                                  : given[0]);
  const std::string operation =
      parameters.family != nullptr ? name[0] + std::string(parameters.family) : given.name;
  const Shield bits(integer(form).object());
  return with_attributes_like(
      compute_named(call, operation.c_str(), {bits, point, first, second}, Rf_xlength(model)),
      model);
}

}  // namespace

const std::vector<std::string>& distribution_names() {
  static const auto* const names = [] {
    auto* all = new std::vector<std::string>;
    for (const Family& family : families) {
      for (const char kind : {'d', 'p', 'q'}) {
        if (kind != 'q' || family.name != "nbinom") all->push_back(kind + std::string(family.name));
      }
    }
    return all;
  }();
  return *names;
}

Shortcuts shortcuts_for_distributions() {
  return {{distribution, {distribution_names().begin(), distribution_names().end()}}};
}

}  // namespace gpuvec
