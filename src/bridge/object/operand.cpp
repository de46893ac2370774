#include "bridge/object/operand.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "bridge/object/altrep.h"
#include "bridge/object/placed.h"
#include "bridge/object/uploads.h"
#include "bridge/runtime/placing.h"
#include "core/graph/planner.h"
#include "core/runtime/transfer.h"

namespace gpuvec {
namespace {

constexpr const char* class_name = "gpu_array";

SEXP precision_symbol() {
  static SEXP symbol = Rf_install("gpu_precision");
  return symbol;
}

void read_region(SEXP x, Range range, void* buffer) {
  safely([&] {
    switch (TYPEOF(x)) {
      case LGLSXP:
        LOGICAL_GET_REGION(x, range.begin, range.size(), static_cast<int*>(buffer));
        break;
      case INTSXP:
        INTEGER_GET_REGION(x, range.begin, range.size(), static_cast<int*>(buffer));
        break;
      case REALSXP:
        REAL_GET_REGION(x, range.begin, range.size(), static_cast<double*>(buffer));
        break;
      default:
        COMPLEX_GET_REGION(x, range.begin, range.size(), static_cast<Rcomplex*>(buffer));
    }
    return R_NilValue;
  });
}

NodePtr capture(Engine& engine, SEXP x, Type type) {
  const i64 length = Rf_xlength(x);
  const void* data = DATAPTR_OR_NULL(x);
  if (length == 1) {
    c128 value = {0, 0};
    if (data == nullptr) read_region(x, {0, 1}, &value);
    return to_precision(Node::constant(widened(type), 1, data != nullptr ? data : &value), type);
  }
  if (data != nullptr) return upload(engine, type, length, data);
  // A compact vector, such as 1:n, is read in pieces so that R need not expand it.
  constexpr i64 piece_length = i64{1} << 20;
  std::vector<std::byte> piece(bytes_of(widened(type), std::min(length, piece_length)));
  const auto read = [&](Range range) {
    read_region(x, range, piece.data());
    return piece.data();
  };
  return upload(engine, type, length, read, piece_length);
}

NodePtr node_for_sequence(SEXP x) {
  const bool is_integer = TYPEOF(x) == INTSXP;
  const auto at = [=](R_xlen_t k) { return is_integer ? INTEGER_ELT(x, k) : REAL_ELT(x, k); };
  const NodePtr steps = compute(Op::to_f64, Node::position(Rf_xlength(x)));
  const NodePtr values =
      compute(at(1) > at(0) ? Op::add : Op::subtract, alongside(steps, at(0)), steps);
  return is_integer ? compute(Op::to_integer, values) : values;
}

// `values` is `x`, or its host copy. An attempt spares what uploads it can.
NodePtr capture_once(Engine& engine, SEXP x, SEXP values, Type type) {
  if (placing().attempt == nullptr || Rf_xlength(x) < least_placed() || is_single(type)) {
    return capture(engine, values, type);
  }
  if (is_compact_sequence(x)) return node_for_sequence(x);
  if (NodePtr kept = kept_upload(x)) return kept;
  NodePtr node = capture(engine, values, type);
  keep_upload(engine, x, node);
  return node;
}

}  // namespace

bool is_operand(SEXP x) {
  return is_number_type(TYPEOF(x)) &&
         (Rf_isObject(x) == FALSE || Rf_inherits(x, class_name) == TRUE);
}

void require_operand(const Call& call, SEXP x, const char* argument) {
  if (!is_operand(x)) call.reject(argument, x, "a double, integer, logical or complex vector");
}

bool is_gpu_value(SEXP x) {
  return Rf_inherits(x, class_name) == TRUE || (find_handle(x) != nullptr && !is_placed(x));
}

bool is_resident(SEXP x) { return is_gpu_value(x) || Rf_inherits(x, "gpu_sparse") == TRUE; }

Type type_of_operand(SEXP x) {
  SEXP object = find_handle(x);
  const bool single = object != nullptr ? handle_of(object).is_single()
                                        : Rf_inherits(x, class_name) == TRUE &&
                                              Rf_getAttrib(x, precision_symbol()) != R_NilValue;
  const Type type = type_in_r(TYPEOF(x));
  return single ? narrowed(type) : type;
}

NodePtr put_on_device(Call& call, SEXP x, const char* argument, Type type) {
  Engine& engine = call.engine();
  call.work = std::max<i64>(call.work, Rf_xlength(x));
  SEXP object = find_handle(x);
  if (object == nullptr) return capture_once(engine, x, x, type);
  const Handle& handle = handle_of(object);
  require_not_freed(handle, argument);
  if (handle.state() == Handle::State::on_device)
    return to_precision(readable_node(call, handle), type);
  return capture_once(engine, x, host_copy_of(object), type);
}

NodePtr node_of(Call& call, SEXP x, const char* argument) {
  SEXP object = find_handle(x);
  if (object != nullptr && handle_of(object).state() == Handle::State::exposed &&
      placing().attempt == nullptr && !is_placed(x)) {
    call_r("record_upload", {x, Shield(call.r_call())});
  }
  return put_on_device(call, x, argument, type_of_operand(x));
}

NodePtr borrow_node(Call& call, SEXP x, const char* argument) {
  const void* data = is_gpu_value(x) || is_placed(x) ? nullptr : DATAPTR_OR_NULL(x);
  if (data == nullptr) return node_of(call, x, argument);
  return borrow(call.engine(), type_in_r(TYPEOF(x)), Rf_xlength(x), data);
}

SEXP make_result(Call& call, NodePtr node, SEXPTYPE r_type) {
  checked_length(static_cast<f64>(node->length()));
  keep_bounded(call.engine(), node);
  call.work = std::max(call.work, node->length());
  return make_handle(std::move(node), r_type);
}

SEXP make_array(Call& call, NodePtr node, SEXPTYPE r_type, const Shape& shape) {
  const Shield result(make_result(call, std::move(node), r_type));
  set_shape(result, shape);
  mark_as_gpu_array(result);
  return result;
}

void mark_as_gpu_array(SEXP handle) {
  safely([handle] {
    static SEXP r_class = preserved_string(class_name);
    static SEXP single = preserved_string("single");
    Rf_setAttrib(handle, precision_symbol(), handle_of(handle).is_single() ? single : R_NilValue);
    if (Rf_inherits(handle, class_name) == FALSE) Rf_setAttrib(handle, R_ClassSymbol, r_class);
    return R_NilValue;
  });
}

void unmark(SEXP x) {
  safely([x] {
    Rf_setAttrib(x, precision_symbol(), R_NilValue);
    if (Rf_inherits(x, class_name) == FALSE) return R_NilValue;
    SEXP classes = Rf_getAttrib(x, R_ClassSymbol);
    SEXP others = PROTECT(Rf_allocVector(STRSXP, Rf_xlength(classes)));
    R_xlen_t count = 0;
    for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
      SEXP name = STRING_ELT(classes, k);
      if (std::string_view(CHAR(name)) != class_name) SET_STRING_ELT(others, count++, name);
    }
    Rf_setAttrib(x, R_ClassSymbol, PROTECT(Rf_xlengthgets(others, count)));
    UNPROTECT(2);
    return R_NilValue;
  });
}

bool wants_single(const Call& call, SEXP precision, bool otherwise) {
  if (precision == R_NilValue) return otherwise;
  const std::string_view name = TYPEOF(precision) == STRSXP && Rf_xlength(precision) == 1
                                    ? CHAR(STRING_ELT(precision, 0))
                                    : "";
  if (name != "single" && name != "double") {
    call.reject("precision", precision, R"("double", "single" or NULL)");
  }
  return name == "single";
}

}  // namespace gpuvec
