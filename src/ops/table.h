// The table of element-wise operations. The interpreters, the code generator and the graph all
// read it, and take each operation's operand and result types from its C++ signature.
#pragma once

#include "ops/common.h"
#include "ops/special.h"

namespace gpuvec {

// Sets of types, one bit for each.
namespace sets {
template <class T>
constexpr u32 just = 1U << static_cast<u32>(type_of<T>);
constexpr u32 integers = just<i32>;
constexpr u32 positions = just<i64>;
constexpr u32 reals = just<f32> | just<f64>;
constexpr u32 complexes = just<c64> | just<c128>;
constexpr u32 doubles = just<f64> | just<c128>;
constexpr u32 floats = reals | complexes;
constexpr u32 ordered = integers | reals;
constexpr u32 values = integers | floats;

// Marks that a row adds to its set.
constexpr u32 test = 1U << 8;          // The result is logical.
constexpr u32 logic = test | 1U << 9;  // So are the operands, after coercion.
}  // namespace sets

// X(function template in ops::, name in R, the types its parameter T takes, cost in additions,
//   its warning, from `warnings` in core/graph/type_info.cpp)
// The common ones need only ops/common.h.
// clang-format off
#define GPUVEC_COMMON_OPERATIONS(X)                                                    \
  X(add,                  "+",           floats | positions,          1, none)         \
  X(subtract,             "-",           floats | positions,          1, none)         \
  X(multiply,             "*",           floats,                      1, none)         \
  X(divide,               "/",           floats,                      8, none)         \
  X(negate,               "-",           values,                      1, none)         \
  X(add_integer,          "+",           integers,                    2, overflow)     \
  X(subtract_integer,     "-",           integers,                    2, overflow)     \
  X(multiply_integer,     "*",           integers,                    2, overflow)     \
  X(power,                "^",           floats,                     64, none)         \
  X(square,               "",            reals,                       1, none)         \
  X(scale,                "",            doubles,                     1, none)         \
  X(strong_product,       "",            reals,                       2, none)         \
  X(equal,                "==",          values | positions | test,   1, none)         \
  X(not_equal,            "!=",          values | test,               1, none)         \
  X(less,                 "<",           ordered | positions | test,  1, none)         \
  X(less_equal,           "<=",          ordered | test,              1, none)         \
  X(greater,              ">",           ordered | test,              1, none)         \
  X(greater_equal,        ">=",          ordered | test,              1, none)         \
  X(is_na,                "is.na",       values | test,               1, none)         \
  X(is_nan,               "is.nan",      values | test,               1, none)         \
  X(is_finite,            "is.finite",   values | test,               1, none)         \
  X(is_infinite,          "is.infinite", values | test,               1, none)         \
  X(spread_missing,       "",            complexes,                   1, none)         \
  X(to_f64,               "",            ordered | positions,         1, none)         \
  X(to_f32,               "",            ordered,                     1, none)         \
  X(to_c128,              "",            just<c64>,                   1, none)         \
  X(to_c64,               "",            just<c128>,                  1, none)         \
  X(to_logical,           "",            values,                      1, none)         \
  X(to_integer,           "",            reals,                       1, out_of_range) \
  X(drop_imaginary,       "",            complexes,                   1, imaginary)    \
  X(make_complex,         "complex",     reals,                       0, none)         \
  X(to_position,          "",            just<f64>,                   1, none)         \
  X(wrap,                 "",            positions,                   8, none)         \
  X(quotient,             "",            positions,                   8, none)         \
  X(stride,               "",            positions,                   1, none)         \
  X(skip,                 "",            positions,                   1, none)         \
  X(is_within,            "",            positions,                   1, none)         \
  X(clamp,                "",            positions,                   1, none)         \
  X(fold_subscript,       "",            just<f64>,                   4, none)         \
  X(sort_key,             "",            ordered,                     2, none)         \
  X(zone_of,              "",            just<f64>,                   4, none)         \
  X(select,               "",            values | positions,          1, none)         \
  X(modulo,               "%%",          reals,                      32, inexact)      \
  X(modulo_integer,       "%%",          integers,                    8, none)         \
  X(floor_divide,         "%/%",         reals,                      12, none)         \
  X(floor_divide_integer, "%/%",         integers,                    8, none)         \
  X(logical_not,          "!",           integers | logic,            1, none)         \
  X(logical_and,          "&",           integers | logic,            1, none)         \
  X(logical_or,           "|",           integers | logic,            1, none)         \
  X(absolute,             "abs",         values,                      1, none)         \
  X(r_sign,               "sign",        reals,                       1, none)         \
  X(r_floor,              "floor",       reals,                       1, none)         \
  X(r_ceiling,            "ceiling",     reals,                       1, none)         \
  X(r_trunc,              "trunc",       reals,                       1, none)         \
  X(r_exp,                "exp",         reals,                      24, none)         \
  X(r_expm1,              "expm1",       reals,                      24, none)         \
  X(r_atan,               "atan",        reals,                      32, none)         \
  X(r_sinh,               "sinh",        reals,                      32, none)         \
  X(r_cosh,               "cosh",        reals,                      32, none)         \
  X(r_tanh,               "tanh",        reals,                      32, none)         \
  X(r_asinh,              "asinh",       reals,                      48, none)         \
  X(r_round,              "round",       reals,                      64, none)         \
  X(r_signif,             "signif",      reals,                      96, none)         \
  X(r_sqrt,               "sqrt",        reals,                       8, nans)         \
  X(r_log,                "log",         reals,                      24, nans)         \
  X(r_log2,               "log2",        reals,                      24, nans)         \
  X(r_log10,              "log10",       reals,                      24, nans)         \
  X(r_log1p,              "log1p",       reals,                      32, nans)         \
  X(r_sin,                "sin",         reals,                      40, nans)         \
  X(r_cos,                "cos",         reals,                      40, nans)         \
  X(r_tan,                "tan",         reals,                      48, nans)         \
  X(r_asin,               "asin",        reals,                      32, nans)         \
  X(r_acos,               "acos",        reals,                      32, nans)         \
  X(r_acosh,              "acosh",       reals,                      48, nans)         \
  X(r_atanh,              "atanh",       reals,                      48, nans)         \
  X(r_sinpi,              "sinpi",       reals,                      64, nans)         \
  X(r_cospi,              "cospi",       reals,                      64, nans)         \
  X(r_tanpi,              "tanpi",       reals,                      64, nans)         \
  X(log_to_base,          "log",         reals,                      56, nans)         \
  X(choose_by,            "ifelse",      values,                     1, none)          \
  X(larger,               "pmax",        ordered,                    1, none)          \
  X(smaller,              "pmin",        ordered,                    1, none)          \
  X(r_atan2,              "atan2",       reals,                     48, none)          \
  X(real_part,            "Re",          floats,                      0, none)         \
  X(imaginary_part,       "Im",          floats,                      0, none)         \
  X(r_conjugate,          "Conj",        floats,                      1, none)         \
  X(modulus,              "Mod",         floats,                     16, none)         \
  X(phase,                "Arg",         floats,                     40, none)

#define GPUVEC_SPECIAL_OPERATIONS(X)                                                   \
  X(uniform,              "",            reals,                      16, none)         \
  X(stretch,              "",            reals,                       4, nas)          \
  X(checked_draw,         "",            reals,                       1, nas)          \
  X(checked_count,        "",            just<f64>,                   1, nas)          \
  X(locate,               "",            reals,                       4, none)         \
  X(draw_normal,          "",            reals,                      64, none)         \
  X(draw_cauchy,          "",            just<f64>,                  48, none)         \
  X(draw_logistic,        "",            just<f64>,                  56, none)         \
  X(draw_exponential,     "",            just<f64>,                  48, none)         \
  X(draw_weibull,         "",            just<f64>,                 112, none)         \
  X(draw_gamma,           "",            just<f64>,                 160, none)         \
  X(draw_beta,            "",            just<f64>,                 320, none)         \
  X(draw_t_factor,        "",            just<f64>,                 192, none)         \
  X(draw_poisson,         "",            just<f64>,                 192, none)         \
  X(draw_binomial,        "",            just<f64>,                 256, none)         \
  X(draw_geometric,       "",            just<f64>,                  80, none)         \
  X(draw_position,        "",            positions,                  20, none)         \
  X(twister_uniform,      "twister unif", integers,                   8, none)         \
  X(twister_normal,       "twister norm", integers,                  96, none)         \
  X(inverted_binomial,    "binom from u", just<f64>,                256, none)         \
  X(permute,              "",            positions,                 384, none)         \
  X(scramble,             "",            just<f64>,                 320, none)         \
  X(search,               "",            just<f64>,                  64, none)         \
  X(r_lgamma,             "lgamma",      reals,                      96, none)         \
  X(r_gamma,              "gamma",       reals,                      96, nans)         \
  X(r_digamma,            "digamma",     reals,                     128, nans)         \
  X(r_trigamma,           "trigamma",    reals,                     128, nans)         \
  X(checked_point,        "point",       just<f64>,                  2, fractional)    \
  X(checked_choice,       "choice",      just<f64>,                  2, rounded)       \
  X(standard_pnorm,       "pnorm",       reals,                     48, none)          \
  X(r_dnorm,              "dnorm",       just<f64>,                 40, nans)          \
  X(r_pnorm,              "pnorm",       just<f64>,                 64, nans)          \
  X(r_qnorm,              "qnorm",       just<f64>,                 96, nans)          \
  X(r_dlnorm,             "dlnorm",      just<f64>,                 64, nans)          \
  X(r_plnorm,             "plnorm",      just<f64>,                 96, nans)          \
  X(r_qlnorm,             "qlnorm",      just<f64>,                128, nans)          \
  X(r_dunif,              "dunif",       just<f64>,                  8, nans)          \
  X(r_punif,              "punif",       just<f64>,                  8, nans)          \
  X(r_qunif,              "qunif",       just<f64>,                  4, nans)          \
  X(r_dexp,               "dexp",        just<f64>,                 32, nans)          \
  X(r_pexp,               "pexp",        just<f64>,                 32, nans)          \
  X(r_qexp,               "qexp",        just<f64>,                 32, nans)          \
  X(r_dlogis,             "dlogis",      just<f64>,                 48, nans)          \
  X(r_plogis,             "plogis",      just<f64>,                 48, nans)          \
  X(r_qlogis,             "qlogis",      just<f64>,                 48, nans)          \
  X(r_dcauchy,            "dcauchy",     just<f64>,                 16, nans)          \
  X(r_pcauchy,            "pcauchy",     just<f64>,                 56, nans)          \
  X(r_qcauchy,            "qcauchy",     just<f64>,                 72, nans)          \
  X(r_dweibull,           "dweibull",    just<f64>,                112, nans)          \
  X(r_pweibull,           "pweibull",    just<f64>,                 96, nans)          \
  X(r_qweibull,           "qweibull",    just<f64>,                 96, nans)          \
  X(r_dgamma,             "dgamma",      just<f64>,                256, nans)          \
  X(r_pgamma,             "pgamma",      just<f64>,                4096, nans)         \
  X(r_dpois,              "dpois",       just<f64>,                256, nans)          \
  X(r_ppois,              "ppois",       just<f64>,                4096, nans)         \
  X(r_dbeta,              "dbeta",       just<f64>,                256, nans)          \
  X(r_pbeta,              "pbeta",       just<f64>,                4096, nans)         \
  X(r_dt,                 "dt",          just<f64>,                256, nans)          \
  X(r_pt,                 "pt",          just<f64>,                4096, nans)         \
  X(r_qt,                 "qt",          just<f64>,               16384, nans)         \
  X(r_dbinom,             "dbinom",      just<f64>,                256, nans)          \
  X(r_pbinom,             "pbinom",      just<f64>,                4096, nans)         \
  X(r_dnbinom,            "dnbinom",     just<f64>,                256, nans)          \
  X(r_pnbinom,            "pnbinom",     just<f64>,                4096, nans)         \
  X(r_dnbinom_mu,         "dnbinom_mu",  just<f64>,                256, nans)          \
  X(r_pnbinom_mu,         "pnbinom_mu",  just<f64>,                4096, nans)         \
  X(r_qgamma,             "qgamma",      just<f64>,               32768, nans)         \
  X(r_qbeta,              "qbeta",       just<f64>,               32768, nans)         \
  X(r_qpois,              "qpois",       just<f64>,               16384, nans)         \
  X(r_qbinom,             "qbinom",      just<f64>,               16384, nans)         \
  X(r_df,                 "df",          just<f64>,                 256, nans)         \
  X(r_pf,                 "pf",          just<f64>,                4096, nans)         \
  X(r_qf,                 "qf",          just<f64>,               32768, nans)         \
  X(r_beta,               "beta",        just<f64>,                384, nans)          \
  X(r_choose,             "choose",      just<f64>,                384, nans)          \
  X(z_sqrt,               "sqrt",        complexes,                  64, nans_in)      \
  X(z_exp,                "exp",         complexes,                  96, nans_in)      \
  X(z_log,                "log",         complexes,                  96, nans_in)      \
  X(z_log2,               "log2",        complexes,                  96, nans_in)      \
  X(z_log10,              "log10",       complexes,                  96, nans_in)      \
  X(z_sin,                "sin",         complexes,                 128, nans_in)      \
  X(z_cos,                "cos",         complexes,                 128, nans_in)      \
  X(z_tan,                "tan",         complexes,                 128, nans_in)      \
  X(z_sinh,               "sinh",        complexes,                 128, nans_in)      \
  X(z_cosh,               "cosh",        complexes,                 128, nans_in)      \
  X(z_tanh,               "tanh",        complexes,                 128, nans_in)      \
  X(z_asin,               "asin",        complexes,                 192, nans_in)      \
  X(z_acos,               "acos",        complexes,                 192, nans_in)      \
  X(z_atan,               "atan",        complexes,                 128, nans_in)      \
  X(z_asinh,              "asinh",       complexes,                 192, nans_in)      \
  X(z_acosh,              "acosh",       complexes,                 192, nans_in)      \
  X(z_atanh,              "atanh",       complexes,                 128, nans_in)      \
  X(z_log_to_base,        "log",         complexes,                 192, nans_in)      \
  X(z_round,              "round",       complexes,                 128, none)         \
  X(z_signif,             "signif",      complexes,                 160, none)
// clang-format on

#define GPUVEC_OPERATIONS(X) GPUVEC_COMMON_OPERATIONS(X) GPUVEC_SPECIAL_OPERATIONS(X)

enum class Op : u8 {
#define GPUVEC_ROW(name, ...) name,
  GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
};

constexpr int max_operands = 4;

template <int... Index>
struct Indices {};
template <int Count, int... Index>
struct MakeIndices : MakeIndices<Count - 1, Count - 1, Index...> {};
template <int... Index>
struct MakeIndices<0, Index...> {
  using type = Indices<Index...>;
};

// One operation at one type, in the form that interpreters call.
template <class Row, class T, bool CanWarn, class Result, class... Operands>
struct Instance {
  static_assert(sizeof...(Operands) <= max_operands, "an instruction has no room for so many");
  using result = Result;
  static constexpr int arity = sizeof...(Operands);

  // fetch(Tag<Operand>, k) supplies operand k.
  template <class Fetch>
  static GPUVEC_FN Result call(bool& warned, Fetch&& fetch) {
    return call(warned, fetch, typename MakeIndices<arity>::type{});
  }

 private:
  template <class Fetch, int... Index>
  static GPUVEC_FN Result call([[maybe_unused]] bool& warned, Fetch& fetch, Indices<Index...>) {
    if constexpr (CanWarn) {
      return Row::template call<T>(warned, fetch(Tag<Operands>{}, Index)...);
    } else {
      return Row::template call<T>(fetch(Tag<Operands>{}, Index)...);
    }
  }
};

template <class Row, class T, class Signature>
struct InstanceOf;
template <class Row, class T, class Result, class... Operands>
struct InstanceOf<Row, T, Result(Operands...)> : Instance<Row, T, false, Result, Operands...> {};
template <class Row, class T, class Result, class... Operands>
struct InstanceOf<Row, T, Result(bool&, Operands...)>
    : Instance<Row, T, true, Result, Operands...> {};

namespace rows {
using namespace sets;
#define GPUVEC_ROW(name, r_name, type_set, ...)           \
  struct name {                                           \
    static constexpr u32 types = (type_set);              \
    template <class T>                                    \
    using Signature = decltype(ops::name<T>);             \
    template <class T, class... Arguments>                \
    static GPUVEC_FN auto call(Arguments&&... operands) { \
      return ops::name<T>(operands...);                   \
    }                                                     \
  };
GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
}  // namespace rows

template <class Row, class Visitor>
GPUVEC_FN void with_instance_of(Type type, Visitor& visit) {
  with_type(type, [&](auto tag) {
    using T = typename decltype(tag)::type;
    if constexpr ((Row::types & sets::just<T>) != 0) {
      visit(InstanceOf<Row, T, typename Row::template Signature<T>>{});
    }
  });
}

// Calls visit(Instance) for this operation at this type, if the table has one.
template <class Visitor>
GPUVEC_FN void with_instance(Op op, Type type, Visitor&& visit) {
  switch (op) {
#define GPUVEC_ROW(name, ...) \
  case Op::name:              \
    return with_instance_of<rows::name>(type, visit);
    GPUVEC_OPERATIONS(GPUVEC_ROW)
#undef GPUVEC_ROW
  }
}

}  // namespace gpuvec
