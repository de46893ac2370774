/* gpuvec's C API. See ?`gpuvec-api`, and gpuvec.hpp for C++.
 *
 *   const gpuvec_api* api = gpuvec_connect();
 *   gpuvec_call* call = api->begin(GPUVEC_API_VERSION, "twice", GPUVEC_GPU_ONLY);
 *   gpuvec_array y = {0};
 *   if (api->copy(call, x, "x", GPUVEC_DOUBLE, &y) == 0) launch(y.data, y.length);
 *   return gpuvec_deliver(api->end(call, y.object));
 *
 * - No function of gpuvec_api throws or jumps. One that returns int gives 0 for success. After a
 *   failure the call's other functions do nothing but fail too, so go on to end().
 * - gpuvec_deliver() raises the failure as an R error, so it comes after your own clean-up.
 * - Use only R's thread. Arrays and R values that a call gives you last until its end().
 * - A later version only adds to gpuvec_api and to the enumerations, whose last members make room.
 */
#ifndef GPUVEC_H
#define GPUVEC_H

/* R's short names, such as `length`, break C++ headers. */
#if defined(__cplusplus) && !defined(R_NO_REMAP)
#define R_NO_REMAP
#endif
#include <R_ext/Rdynload.h>
#include <Rinternals.h>
#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdint.h> /* NOLINT(modernize-deprecated-headers) */

#define GPUVEC_API_VERSION 1

#ifdef __cplusplus
extern "C" {
#endif

/* Logicals are ints, as in R. A complex number is its real part, then its imaginary part. */
typedef enum gpuvec_type {
  GPUVEC_ANY = 0,
  GPUVEC_LOGICAL = 1,
  GPUVEC_INTEGER = 2,
  GPUVEC_SINGLE = 3,
  GPUVEC_DOUBLE = 4,
  GPUVEC_SINGLE_COMPLEX = 5,
  GPUVEC_DOUBLE_COMPLEX = 6,
  GPUVEC_TYPE_RANGE_ = 0x7FFFFFFF
} gpuvec_type;

/* On the CPU back end the first fails as unsupported. With the second, `data` is on the host. */
typedef enum gpuvec_needs {
  GPUVEC_GPU_ONLY = 0,
  GPUVEC_GPU_OR_CPU = 1,
  GPUVEC_NEEDS_RANGE_ = 0x7FFFFFFF
} gpuvec_needs;

/* Their handles are a cublasHandle_t, a cusolverDnHandle_t and a cusparseHandle_t. */
typedef enum gpuvec_library {
  GPUVEC_CUBLAS = 0,
  GPUVEC_CUSOLVER = 1,
  GPUVEC_CUSPARSE = 2,
  GPUVEC_LIBRARY_RANGE_ = 0x7FFFFFFF
} gpuvec_library;

/* Each is the R condition class of that name, in lower case. */
typedef enum gpuvec_failure {
  GPUVEC_USER_ERROR = 0,
  GPUVEC_BAD_ARGUMENT = 1,
  GPUVEC_UNSUPPORTED = 2,
  GPUVEC_OUT_OF_MEMORY = 3,
  GPUVEC_FAILURE_RANGE_ = 0x7FFFFFFF
} gpuvec_failure;

typedef struct gpuvec_array {
  SEXP object; /* what R sees */
  void* data;  /* on the device, column by column; NULL if the length is 0 */
  int64_t length;
  const int* dim; /* on the host; `rank` of them, which is 0 for a plain vector */
  int rank;
  gpuvec_type type;
} gpuvec_array;

/* A kind of object of yours. Its address tells kinds apart, so make it static. */
typedef struct gpuvec_class {
  const char* name;
  void (*destroy)(void* object); /* must not throw, jump or call R */
} gpuvec_class;

typedef struct gpuvec_call gpuvec_call;
typedef struct gpuvec_buffer gpuvec_buffer;

/* Error messages name `argument`. */
typedef struct gpuvec_api {
  int version; /* of the installed gpuvec */

  /* Starts the work `name`. It has failed at once if gpuvec is older than `version`. */
  gpuvec_call* (*begin)(int version, const char* name, gpuvec_needs needs);
  /* Waits for the device, and returns what gpuvec_deliver() takes. `result` may be NULL. */
  SEXP (*end)(gpuvec_call* call, SEXP result);
  int (*failed)(const gpuvec_call* call);
  /* These two record a failure of yours. `status` is a cudaError_t, and may be success. */
  int (*fail)(gpuvec_call* call, gpuvec_failure failure, const char* message);
  int (*check_cuda)(gpuvec_call* call, int status);
  /* Fails if the user has interrupted. */
  int (*poll)(gpuvec_call* call);

  /* The type of an R vector or a gpu_array, or GPUVEC_ANY if it is neither. */
  int (*type_of)(gpuvec_call* call, SEXP x, gpuvec_type* type);
  /* Borrows `x`, which you must not write to. A plain vector is uploaded. The type must match,
   * but logicals pass for integers. */
  int (*read)(gpuvec_call* call, SEXP x, const char* argument, gpuvec_type type, gpuvec_array* out);
  /* Like read(), but a new array with the same values, names and dimensions, to write to. */
  int (*copy)(gpuvec_call* call, SEXP x, const char* argument, gpuvec_type type, gpuvec_array* out);
  /* A new array for you to fill, with `rank` extents or, if that is 0, one length. */
  int (*make)(gpuvec_call* call, gpuvec_type type, int rank, const int64_t* extents,
              gpuvec_array* out);

  /* One value of `type`, which may be NA only if that is real or complex. */
  int (*read_number)(gpuvec_call* call, SEXP x, const char* argument, gpuvec_type type, void* out);
  int (*read_whole)(gpuvec_call* call, SEXP x, const char* argument, int64_t lowest,
                    int64_t highest, int64_t* out);
  int (*read_text)(gpuvec_call* call, SEXP x, const char* argument, const char** utf8);
  /* Plain R values from the host's memory. `names` may be NULL. */
  int (*make_vector)(gpuvec_call* call, gpuvec_type type, int64_t length, const void* values,
                     SEXP* out);
  int (*make_text)(gpuvec_call* call, const char* utf8, SEXP* out);
  int (*make_list)(gpuvec_call* call, int length, const char* const* names, const SEXP* values,
                   SEXP* out);

  /* Hands `object` to R, as an external pointer. The collector or gpu_free() destroys it, and so
   * does a failure here. */
  int (*wrap)(gpuvec_call* call, const gpuvec_class* kind, void* object, SEXP* out);
  int (*unwrap)(gpuvec_call* call, SEXP x, const char* argument, const gpuvec_class* kind,
                void** object);

  /* Memory from the pool, which is yours until release(), within a call or not. */
  int (*allocate)(gpuvec_call* call, size_t bytes, gpuvec_buffer** buffer, void** data);
  void (*release)(gpuvec_buffer* buffer);

  /* The cudaStream_t to work in. It is NULL on the CPU back end, and only there. */
  int (*stream)(gpuvec_call* call, void** stream);
  /* Set to that stream, with scalars on the host. `cuda_version` is your CUDART_VERSION. */
  int (*library)(gpuvec_call* call, gpuvec_library library, int cuda_version, void** handle);
  /* A fresh key from R's generator, for gpuvec::Random of gpuvec_device.h. */
  int (*random_key)(gpuvec_call* call, int64_t* key);
} gpuvec_api;

/* gpuvec must be loaded, as it is if your package imports from it. Otherwise R raises an error. */
static inline const gpuvec_api* gpuvec_connect(void) {
  /* A cast by way of this type draws no warning. */
  void (*getter)(void) = (void (*)(void))R_GetCCallable("gpuvec", "gpuvec_api");
  return ((const gpuvec_api* (*)(void))getter)();
}

/* Returns the call's result, or raises its error or interrupt, which jumps. */
static inline SEXP gpuvec_deliver(SEXP outcome) {
  SEXP result = Rf_eval(PROTECT(outcome), R_BaseEnv);
  UNPROTECT(1);
  return result;
}

#ifdef __cplusplus
}
#endif

#endif
