#include "bridge/object/holdings.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "bridge/object/altrep.h"

namespace gpuvec {
namespace {

constexpr int deepest = 3;
constexpr R_xlen_t most_items = 256;

bool is_frame(SEXP x) { return TYPEOF(x) == VECSXP && Rf_inherits(x, "data.frame") == TRUE; }

void add_holdings(Holdings& found, SEXP x, f64 columns, int depth) {
  if (TYPEOF(x) == VECSXP) {
    const R_xlen_t count = is_frame(x) ? Rf_xlength(x) : std::min(Rf_xlength(x), most_items);
    const auto width = static_cast<f64>(is_frame(x) ? count : 1);
    for (R_xlen_t k = 0; depth < deepest && k < count; ++k)
      add_holdings(found, VECTOR_ELT(x, k), width, depth + 1);
  } else if (is_number_type(TYPEOF(x)) || TYPEOF(x) == STRSXP) {
    const auto length = static_cast<f64>(Rf_xlength(x));
    found.cells = std::max(found.cells, columns * length);
    SEXP object = find_handle(x);
    const bool is_array = Rf_inherits(x, "gpu_array") == TRUE;
    if (!is_array && (object == nullptr || !handle_of(object).node())) return;
    found.has_arrays |= is_array;
    found.fewest_rows = std::min(found.fewest_rows, Rf_isArray(x) == TRUE ? Rf_nrows(x) : length);
  }
}

bool is_coded(SEXP x) {
  constexpr std::array<std::string_view, 8> classes = {"AsIs", "Date",     "POSIXct", "factor",
                                                       "mts",  "difftime", "ordered", "ts"};
  const std::string_view first = CHAR(STRING_ELT(Rf_getAttrib(x, R_ClassSymbol), 0));
  return is_number_type(TYPEOF(x)) &&
         std::find(classes.begin(), classes.end(), first) != classes.end();
}

}  // namespace

Holdings holdings_of(SEXP x) {
  Holdings found;
  add_holdings(found, x, 1, 0);
  return found;
}

bool is_object_for_device(SEXP x, f64 least) {
  if (Rf_isObject(x) == FALSE || Rf_isS4(x) != FALSE || !(is_coded(x) || is_frame(x))) return false;
  const Holdings found = holdings_of(x);
  return found.has_handles() || found.cells >= least;
}

}  // namespace gpuvec
