// hipBLASLt, with what cuBLASLt has beyond it: row-major matrices, half-precision scaling and getters.
#pragma once

#include "hipblas.h"
#include "notes.h"

#include <hipblaslt/hipblaslt.h>

#include <cmath>
#include <cstring>
#include <vector>

namespace hipify {
namespace lt {

// Every attribute of a descriptor as it was set. hipBLASLt does not give them all back.
struct Attributes {
  std::map<int, std::vector<char>> values;

  void set(int attribute, const void* value, size_t size) {
    values[attribute].assign((const char*)value, (const char*)value + size);
  }
  template <class Value> void set(int attribute, Value value) { set(attribute, &value, sizeof value); }

  template <class Value> Value get(int attribute, Value otherwise) const {
    const auto found = values.find(attribute);
    if (found != values.end() && found->second.size() == sizeof otherwise)
      std::memcpy(&otherwise, found->second.data(), sizeof otherwise);
    return otherwise;
  }

  void swap(int one, int other) { std::swap(values[one], values[other]); }
};

// What a matmul descriptor is created with, and the operation on C, under the values that cuBLASLt's names have here.
enum { compute_type = 0x10000, scale_type = 0x10001, c_operation = 0x10005 };

// Those, and hints. hipBLASLt never hears of them.
inline bool is_ours(int attribute) { return attribute >= 0x10000; }

inline float widened(uint16_t half) {
  const int exponent = half >> 10 & 31, fraction = half & 1023;
  const float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexpf(1024 + fraction, exponent - 25)
                                    : ldexpf(fraction, -24);
  return half >> 15 ? -size : size;
}

inline hipblasStatus_t note(const void* descriptor, int attribute, const void* value, size_t size) {
  if (!descriptor || !value) return HIPBLAS_STATUS_INVALID_VALUE;
  Notes<Attributes>::change(descriptor, [&](Attributes& noted) { noted.set(attribute, value, size); });
  return HIPBLAS_STATUS_SUCCESS;
}

// `ask` is hipBLASLt's getter, for an attribute that was never set.
template <class Ask>
hipblasStatus_t recall(const void* descriptor, int attribute, void* value, size_t size, size_t* written, Ask ask) {
  const std::vector<char> noted = Notes<Attributes>::get(descriptor).values[attribute];
  size_t unused;
  if (noted.empty()) return ask(written ? written : &unused);
  if (written) *written = noted.size();
  if (size == 0 && written) return HIPBLAS_STATUS_SUCCESS;
  if (!value || size < noted.size()) return HIPBLAS_STATUS_INVALID_VALUE;
  std::memcpy(value, noted.data(), noted.size());
  return HIPBLAS_STATUS_SUCCESS;
}

inline bool is_in_rows(const Attributes& layout) {
  return layout.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_ORDER, HIPBLASLT_ORDER_COL) == HIPBLASLT_ORDER_ROW;
}

// Reads a real alpha or beta.
inline hipblasStatus_t read_factor(const void* factor, hipDataType type, bool is_on_device, hipStream_t stream,
                                   double& value) {
  union {
    uint16_t half;
    int32_t whole;
    float single;
    double wide;
  } copy;
  const size_t size = type == HIP_R_16F ? 2 : type == HIP_R_64F ? 8 : 4;
  if (!factor) return HIPBLAS_STATUS_INVALID_VALUE;
  if (!is_on_device)
    std::memcpy(&copy, factor, size);
  else if (hipMemcpyAsync(&copy, factor, size, hipMemcpyDeviceToHost, stream) || hipStreamSynchronize(stream))
    return HIPBLAS_STATUS_EXECUTION_FAILED;
  value = size == 2 ? widened(copy.half) : size == 8 ? copy.wide : type == HIP_R_32I ? double(copy.whole) : copy.single;
  return HIPBLAS_STATUS_SUCCESS;
}

struct IsHandle {
  bool is_hipblaslts = false;
};

// cuBLASLt takes a cuBLAS handle too. For that, hipBLASLt gets one that is kept for each GPU.
inline hipblasLtHandle_t usable(hipblasLtHandle_t handle) {
  int device = 0;
  if (!handle || Notes<IsHandle>::get(handle).is_hipblaslts || hipGetDevice(&device)) return handle;
  Notes<hipblasLtHandle_t, int>::change(device, [&](hipblasLtHandle_t& kept) {
    if (!kept) hipblasLtCreate(&kept);
    handle = kept;
  });
  return handle;
}

// A matmul as hipBLASLt must be given it: with every matrix in columns. A row-major matrix is its transpose in
// columns, and a row-major result is the product of the transposes, in the other order.
class Problem {
public:
  hipblasLtMatmulDesc_t operation;
  hipblasLtMatrixLayout_t layouts[4];
  bool is_swapped = false;
  Attributes noted;

  Problem(hipblasLtMatmulDesc_t operation, hipblasLtMatrixLayout_t a, hipblasLtMatrixLayout_t b,
          hipblasLtMatrixLayout_t c, hipblasLtMatrixLayout_t d)
      : operation(operation), layouts{a, b, c ? c : d, d}, noted(Notes<Attributes>::get(operation)) {}
  Problem(const Problem&) = delete;

  ~Problem() {
    for (hipblasLtMatrixLayout_t layout : own_layouts) hipblasLtMatrixLayoutDestroy(layout);
    if (own_operation) hipblasLtMatmulDescDestroy(own_operation);
  }

  hipblasStatus_t put_in_columns() {
    bool in_rows[4];
    for (int matrix = 0; matrix < 4; matrix++) {
      const Attributes layout = Notes<Attributes>::get(layouts[matrix]);
      in_rows[matrix] = is_in_rows(layout);
      if (in_rows[matrix]) __HIPIFY_TRY(transpose(layout, layouts[matrix]));
    }
    if (!in_rows[0] && !in_rows[1] && !in_rows[2] && !in_rows[3]) return HIPBLAS_STATUS_SUCCESS;
    is_swapped = in_rows[3];
    const uint32_t epilogue = noted.get<uint32_t>(HIPBLASLT_MATMUL_DESC_EPILOGUE, HIPBLASLT_EPILOGUE_DEFAULT);
    const bool is_elementwise = epilogue == HIPBLASLT_EPILOGUE_DEFAULT || epilogue == HIPBLASLT_EPILOGUE_RELU ||
                                epilogue == HIPBLASLT_EPILOGUE_GELU;
    if (in_rows[2] != in_rows[3])
      return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED, "a matmul's C and D must have the same order");
    if (is_swapped && (!is_elementwise || pointer_mode() == HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST))
      return __HIPIFY_REFUSE(
          HIPBLAS_STATUS_NOT_SUPPORTED,
          "hipBLASLt would apply a vector along the wrong axis of a row-major result; use column-major order");

    Attributes changed = noted;
    for (int matrix = 0; matrix < 2; matrix++) {
      const int attribute = matrix == 0 ? HIPBLASLT_MATMUL_DESC_TRANSA : HIPBLASLT_MATMUL_DESC_TRANSB;
      const bool is_transposed = noted.get<int32_t>(attribute, HIPBLAS_OP_N) != HIPBLAS_OP_N;
      changed.set<int32_t>(attribute, is_transposed ^ in_rows[matrix] ^ is_swapped ? HIPBLAS_OP_T : HIPBLAS_OP_N);
    }
    if (is_swapped) {
      std::swap(layouts[0], layouts[1]);
      changed.swap(HIPBLASLT_MATMUL_DESC_TRANSA, HIPBLASLT_MATMUL_DESC_TRANSB);
      changed.swap(HIPBLASLT_MATMUL_DESC_A_SCALE_POINTER, HIPBLASLT_MATMUL_DESC_B_SCALE_POINTER);
      changed.swap(HIPBLASLT_MATMUL_DESC_A_SCALE_MODE, HIPBLASLT_MATMUL_DESC_B_SCALE_MODE);
    }
    __HIPIFY_TRY(
        create(&own_operation, noted.get(compute_type, HIPBLAS_COMPUTE_32F), noted.get(scale_type, HIP_R_32F)));
    operation = own_operation;
    for (const auto& entry : changed.values)
      if (!entry.second.empty())
        __HIPIFY_TRY(forward(operation, entry.first, entry.second.data(), entry.second.size()));
    return HIPBLAS_STATUS_SUCCESS;
  }

  union Factor {
    int32_t whole;
    float single;
    double wide;
  };

  // Points `factor` to alpha or beta on the host, in hipBLASLt's type. `room` may then hold it.
  hipblasStatus_t read(const void*& factor, Factor& room, hipStream_t stream) const {
    const hipDataType type = noted.get(scale_type, HIP_R_32F);
    if (pointer_mode() == HIPBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST)
      return type == HIP_R_32F
                 ? HIPBLAS_STATUS_SUCCESS
                 : __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED, "hipBLASLt takes a vector of alphas only as floats");
    double value;
    __HIPIFY_TRY(read_factor(factor, type, pointer_mode() == HIPBLASLT_POINTER_MODE_DEVICE, stream, value));
    if (type == HIP_R_64F)
      room.wide = value;
    else if (type == HIP_R_32I)
      room.whole = int32_t(value);
    else
      room.single = float(value);
    factor = &room;
    return HIPBLAS_STATUS_SUCCESS;
  }

  // hipBLASLt neither scales nor sums in half precision, and a float holds every half.
  static hipblasStatus_t create(hipblasLtMatmulDesc_t* operation, hipblasComputeType_t compute, hipDataType scale) {
    return hipblasLtMatmulDescCreate(operation, compute == HIPBLAS_COMPUTE_16F ? HIPBLAS_COMPUTE_32F : compute,
                                     scale == HIP_R_16F ? HIP_R_32F : scale);
  }

  static hipblasStatus_t forward(hipblasLtMatmulDesc_t operation, int attribute, const void* value, size_t size) {
    if (is_ours(attribute)) return HIPBLAS_STATUS_SUCCESS;
    // hipBLASLt reads alpha and beta on the host whatever this says.
    const int32_t host = HIPBLASLT_POINTER_MODE_HOST, device = HIPBLASLT_POINTER_MODE_DEVICE;
    if (attribute == HIPBLASLT_MATMUL_DESC_POINTER_MODE && size == sizeof device && !std::memcmp(value, &device, size))
      value = &host;
    return hipblasLtMatmulDescSetAttribute(operation, (hipblasLtMatmulDescAttributes_t)attribute, value, size);
  }

private:
  std::vector<hipblasLtMatrixLayout_t> own_layouts;
  hipblasLtMatmulDesc_t own_operation = nullptr;

  int32_t pointer_mode() const {
    return noted.get<int32_t>(HIPBLASLT_MATMUL_DESC_POINTER_MODE, HIPBLASLT_POINTER_MODE_HOST);
  }

  hipblasStatus_t transpose(const Attributes& old, hipblasLtMatrixLayout_t& layout) {
    const int32_t batches = old.get<int32_t>(HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
    const int64_t stride = old.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 0);
    __HIPIFY_TRY(hipblasLtMatrixLayoutCreate(
        &layout, old.get(HIPBLASLT_MATRIX_LAYOUT_TYPE, HIP_R_32F), old.get<uint64_t>(HIPBLASLT_MATRIX_LAYOUT_COLS, 0),
        old.get<uint64_t>(HIPBLASLT_MATRIX_LAYOUT_ROWS, 0), old.get<int64_t>(HIPBLASLT_MATRIX_LAYOUT_LD, 0)));
    own_layouts.push_back(layout);
    __HIPIFY_TRY(
        hipblasLtMatrixLayoutSetAttribute(layout, HIPBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches));
    return hipblasLtMatrixLayoutSetAttribute(layout, HIPBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride,
                                             sizeof stride);
  }
};

} // namespace lt
} // namespace hipify

inline size_t hipifyBlasLtGetVersion() { return CUBLAS_VERSION; }

// Without a GPU, hipBLASLt ends the process.
inline hipblasStatus_t hipifyBlasLtCreate(hipblasLtHandle_t* handle) {
  int devices = 0;
  __HIPIFY_TRY(hipGetDeviceCount(&devices) || devices == 0 ? HIPBLAS_STATUS_NOT_INITIALIZED : hipblasLtCreate(handle));
  hipify::Notes<hipify::lt::IsHandle>::set(*handle, {true});
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipifyBlasLtDestroy(hipblasLtHandle_t handle) {
  hipify::Notes<hipify::lt::IsHandle>::forget(handle);
  return hipblasLtDestroy(handle);
}

inline hipblasStatus_t hipifyMatrixLayoutCreate(hipblasLtMatrixLayout_t* layout, hipDataType type, uint64_t rows,
                                                uint64_t columns, int64_t leading) {
  __HIPIFY_TRY(hipblasLtMatrixLayoutCreate(layout, type, rows, columns, leading));
  hipify::lt::Attributes attributes;
  attributes.set(HIPBLASLT_MATRIX_LAYOUT_TYPE, type);
  attributes.set(HIPBLASLT_MATRIX_LAYOUT_ORDER, HIPBLASLT_ORDER_COL);
  attributes.set(HIPBLASLT_MATRIX_LAYOUT_ROWS, rows);
  attributes.set(HIPBLASLT_MATRIX_LAYOUT_COLS, columns);
  attributes.set(HIPBLASLT_MATRIX_LAYOUT_LD, leading);
  hipify::Notes<hipify::lt::Attributes>::set(*layout, attributes);
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipifyMatrixLayoutDestroy(hipblasLtMatrixLayout_t layout) {
  hipify::Notes<hipify::lt::Attributes>::forget(layout);
  return hipblasLtMatrixLayoutDestroy(layout);
}

inline hipblasStatus_t hipifyMatrixLayoutSetAttribute(hipblasLtMatrixLayout_t layout,
                                                      hipblasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                      size_t size) {
  __HIPIFY_TRY(hipblasLtMatrixLayoutSetAttribute(layout, attribute, value, size));
  return hipify::lt::note(layout, attribute, value, size);
}

inline hipblasStatus_t hipifyMatrixLayoutGetAttribute(hipblasLtMatrixLayout_t layout,
                                                      hipblasLtMatrixLayoutAttribute_t attribute, void* value,
                                                      size_t size, size_t* written) {
  return hipify::lt::recall(layout, attribute, value, size, written, [&](size_t* written) {
    return hipblasLtMatrixLayoutGetAttribute(layout, attribute, value, size, written);
  });
}

inline hipblasStatus_t hipifyMatmulDescCreate(hipblasLtMatmulDesc_t* operation, hipblasComputeType_t compute,
                                              hipDataType scale) {
  if (compute == HIPBLAS_COMPUTE_32I && scale != HIP_R_32I)
    return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED,
                           "hipBLASLt scales a product of integers only by integers; build with `--libraries shim`");
  __HIPIFY_TRY(hipify::lt::Problem::create(operation, compute, scale));
  hipify::lt::Attributes attributes;
  attributes.set(hipify::lt::compute_type, compute);
  attributes.set(hipify::lt::scale_type, scale);
  attributes.set(hipify::lt::c_operation, HIPBLAS_OP_N);
  hipify::Notes<hipify::lt::Attributes>::set(*operation, attributes);
  return HIPBLAS_STATUS_SUCCESS;
}

inline hipblasStatus_t hipifyMatmulDescDestroy(hipblasLtMatmulDesc_t operation) {
  hipify::Notes<hipify::lt::Attributes>::forget(operation);
  return hipblasLtMatmulDescDestroy(operation);
}

inline hipblasStatus_t hipifyMatmulDescSetAttribute(hipblasLtMatmulDesc_t operation,
                                                    hipblasLtMatmulDescAttributes_t attribute, const void* value,
                                                    size_t size) {
  if (!value) return HIPBLAS_STATUS_INVALID_VALUE;
  int32_t number = 0;
  std::memcpy(&number, value, size < sizeof number ? size : sizeof number);
  if (attribute == HIPBLASLT_MATMUL_DESC_EPILOGUE &&
      (number == HIPBLASLT_EPILOGUE_RELU_AUX || number == HIPBLASLT_EPILOGUE_RELU_AUX_BIAS))
    return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED, "for a RELU_AUX epilogue hipBLASLt writes a matrix where "
                                                         "cuBLASLt writes a bit mask; build with `--libraries shim`");
  if ((attribute == HIPBLASLT_MATMUL_DESC_A_SCALE_MODE || attribute == HIPBLASLT_MATMUL_DESC_B_SCALE_MODE) &&
      number != HIPBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F && number != HIPBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F)
    return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED,
                           "hipBLASLt has no block scales in cuBLASLt's layout; scale whole matrices, rows or columns");
  const int key = attribute;
  if ((key == hipify::lt::compute_type || key == hipify::lt::scale_type || key == hipify::lt::c_operation) &&
      number != hipify::Notes<hipify::lt::Attributes>::get(operation).get(key, number))
    return __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED,
                           "hipBLASLt neither transposes C nor changes the types of a descriptor; create a new one");
  __HIPIFY_TRY(hipify::lt::Problem::forward(operation, attribute, value, size));
  return hipify::lt::note(operation, attribute, value, size);
}

inline hipblasStatus_t hipifyMatmulDescGetAttribute(hipblasLtMatmulDesc_t operation,
                                                    hipblasLtMatmulDescAttributes_t attribute, void* value, size_t size,
                                                    size_t* written) {
  return hipify::lt::recall(operation, attribute, value, size, written, [&](size_t* written) {
    return hipblasLtMatmulDescGetAttribute(operation, attribute, value, size, written);
  });
}

inline hipblasStatus_t hipifyMatmulPreferenceSetAttribute(hipblasLtMatmulPreference_t preference,
                                                          hipblasLtMatmulPreferenceAttributes_t attribute,
                                                          const void* value, size_t size) {
  return hipify::lt::is_ours(attribute) ? HIPBLAS_STATUS_SUCCESS
                                        : hipblasLtMatmulPreferenceSetAttribute(preference, attribute, value, size);
}

inline hipblasStatus_t hipifyMatmulAlgoGetHeuristic(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t operation,
                                                    hipblasLtMatrixLayout_t a, hipblasLtMatrixLayout_t b,
                                                    hipblasLtMatrixLayout_t c, hipblasLtMatrixLayout_t d,
                                                    hipblasLtMatmulPreference_t preference, int wanted,
                                                    hipblasLtMatmulHeuristicResult_t* results, int* count) {
  hipify::lt::Problem problem(operation, a, b, c, d);
  __HIPIFY_TRY(problem.put_in_columns());
  const hipblasLtMatrixLayout_t* layouts = problem.layouts;
  __HIPIFY_TRY(hipblasLtMatmulAlgoGetHeuristic(hipify::lt::usable(handle), problem.operation, layouts[0], layouts[1],
                                               layouts[2], layouts[3], preference, wanted, results, count));
  return *count ? HIPBLAS_STATUS_SUCCESS
                : __HIPIFY_REFUSE(HIPBLAS_STATUS_NOT_SUPPORTED,
                                  "hipBLASLt has no kernel for this matmul on this GPU; build with `--libraries shim`");
}

inline hipblasStatus_t hipifyMatmul(hipblasLtHandle_t handle, hipblasLtMatmulDesc_t operation, const void* alpha,
                                    const void* a, hipblasLtMatrixLayout_t a_layout, const void* b,
                                    hipblasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                                    hipblasLtMatrixLayout_t c_layout, void* d, hipblasLtMatrixLayout_t d_layout,
                                    const hipblasLtMatmulAlgo_t* algorithm, void* workspace, size_t workspace_size,
                                    hipStream_t stream) {
  hipify::lt::Problem problem(operation, a_layout, b_layout, c_layout, d_layout);
  hipify::lt::Problem::Factor alpha_room, beta_room;
  __HIPIFY_TRY(problem.put_in_columns());
  __HIPIFY_TRY(problem.read(alpha, alpha_room, stream));
  __HIPIFY_TRY(problem.read(beta, beta_room, stream));
  if (problem.is_swapped) std::swap(a, b);
  const hipblasLtMatrixLayout_t* layouts = problem.layouts;
  return hipblasLtMatmul(hipify::lt::usable(handle), problem.operation, alpha, a, layouts[0], b, layouts[1], beta,
                         c ? c : d, layouts[2], d, layouts[3], algorithm, workspace, workspace_size, stream);
}

#include "matrix_transform.h"

#define hipblasLtCreate hipifyBlasLtCreate
#define hipblasLtDestroy hipifyBlasLtDestroy
#define hipblasLtMatmul hipifyMatmul
#define hipblasLtMatmulAlgoGetHeuristic hipifyMatmulAlgoGetHeuristic
#define hipblasLtMatmulDescCreate hipifyMatmulDescCreate
#define hipblasLtMatmulDescDestroy hipifyMatmulDescDestroy
#define hipblasLtMatmulDescGetAttribute hipifyMatmulDescGetAttribute
#define hipblasLtMatmulDescSetAttribute hipifyMatmulDescSetAttribute
#define hipblasLtMatmulPreferenceSetAttribute hipifyMatmulPreferenceSetAttribute
#define hipblasLtMatrixLayoutCreate hipifyMatrixLayoutCreate
#define hipblasLtMatrixLayoutDestroy hipifyMatrixLayoutDestroy
#define hipblasLtMatrixLayoutGetAttribute hipifyMatrixLayoutGetAttribute
#define hipblasLtMatrixLayoutSetAttribute hipifyMatrixLayoutSetAttribute
#define hipblasLtMatrixTransform hipifyMatrixTransform

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/cublaslt.h>
#endif
