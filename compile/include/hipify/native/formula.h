// Kernels of our own, for what ROCm's libraries lack or compute otherwise. hipRTC compiles each at its first use, so a
// host compiler can build this header too.
#pragma once

#include "notes.h"
#include "runtime.h"

#include <algorithm>
#include <dlfcn.h>
#include <stdlib.h>
#include <string>
#include <utility>
#include <vector>

namespace hipify {

// The body of a function that gives one element of a tensor, the one at `here`, as a `Real`. `a()` to `f()`
// read the inputs there and `a(position)` elsewhere. `p`, `q`, `r` and `n` are the members below.
struct Formula {
  std::string body;
  double p = 0, q = 0, r = 0;
  std::vector<int> n = {};
};

namespace kernel {

// Declares types for the host, and keeps their text for the device.
#define __HIPIFY_ON_BOTH_SIDES(...) __VA_ARGS__ constexpr const char* declarations = #__VA_ARGS__;
__HIPIFY_ON_BOTH_SIDES(
  constexpr int axes = 8, threads = 256;
  enum Element { is_half, is_bfloat16, is_float, is_double, is_int8, is_int32, is_int64 };
  struct Operand { void* data; Element element; int sizes[axes]; long strides[axes]; };
  struct Arguments { Operand inputs[6], output; double alpha, beta, p, q, r; unsigned long count, step; int n[15]; };
)
#undef __HIPIFY_ON_BOTH_SIDES

constexpr const char* before_formula = R"(
#define DEVICE __attribute__((device, always_inline)) inline
#define MATH(name, parameters, ...) extern "C" __attribute__((device)) Real OCML(name) parameters; \
  DEVICE Real name parameters { return OCML(name)(__VA_ARGS__); }
MATH(exp, (Real x), x) MATH(expm1, (Real x), x) MATH(tanh, (Real x), x) MATH(sqrt, (Real x), x)
MATH(log, (Real x), x) MATH(rint, (Real x), x) MATH(pow, (Real x, Real y), x, y) MATH(fmin, (Real x, Real y), x, y)
DEVICE Real lesser(Real x, Real y, bool keeps_nan) { return keeps_nan && (x != x || y != y) ? x + y : fmin(x, y); }
DEVICE Real greater(Real x, Real y, bool keeps_nan) { return -lesser(-x, -y, keeps_nan); }
DEVICE Real sigmoid(Real x) { return 1 / (1 + exp(-x)); }
DEVICE int least(int x, int y) { return x < y ? x : y; }
DEVICE int most(int x, int y) { return x < y ? y : x; }

struct Position { int at[axes]; };

struct Tensor {
  const Operand& of;
  const Position& here;
  template <class Value> DEVICE Value& at(const Position& position) const {
    long offset = 0;
    for (int axis = 0; axis < axes; axis++) offset += position.at[axis] * of.strides[axis];
    return ((Value*)of.data)[offset];
  }
  DEVICE Real operator()() const { return (*this)(here); }
  DEVICE Real operator()(const Position& position) const {
    switch (of.element) {
    case is_half: return at<_Float16>(position);
    case is_bfloat16: return __builtin_bit_cast(float, unsigned(at<unsigned short>(position)) << 16);
    case is_float: return at<float>(position);
    case is_double: return at<double>(position);
    case is_int8: return at<signed char>(position);
    case is_int32: return at<int>(position);
    default: return at<long>(position);
    }
  }
  DEVICE void store(Real value) const {
    const unsigned bits = __builtin_bit_cast(unsigned, float(value)), rounded = bits + 0x7fff + (bits >> 16 & 1);
    const auto whole = [&](double limit) { return __builtin_fmax(-limit - 1, __builtin_fmin(rint(value), limit)); };
    switch (of.element) {
    case is_half: at<_Float16>(here) = float(value); break;
    case is_bfloat16: at<unsigned short>(here) = value != value ? 0x7fff : rounded >> 16; break;
    case is_float: at<float>(here) = value; break;
    case is_double: at<double>(here) = value; break;
    case is_int8: at<signed char>(here) = whole(127); break;
    case is_int32: at<int>(here) = whole(0x1p31 - 1); break;
    default: at<long>(here) = whole(0x1p63 - 1024);
    }
  }
};

DEVICE Real formula(const Position& here, const Operand* inputs, Real p, Real q, Real r, const int* n) {
  const Tensor a{inputs[0], here}, b{inputs[1], here}, c{inputs[2], here}, d{inputs[3], here}, e{inputs[4], here},
      f{inputs[5], here};
)";

constexpr const char* after_formula = R"(
}

extern "C" __attribute__((global)) void compute(const Arguments job) {
  unsigned long index = __builtin_amdgcn_workgroup_id_x() * threads + __builtin_amdgcn_workitem_id_x();
  for (; index < job.count; index += job.step) {
    Position here = {};
    unsigned long rest = index;
    const auto take = [&](int axis) {
      const unsigned size = job.output.sizes[axis];
      const unsigned long outer = size == 1 ? rest : rest >> 32 ? rest / size : unsigned(rest) / size;
      here.at[axis] = rest - outer * size, rest = outer;
    };
    // Neighbouring threads write neighbouring elements in both of the usual layouts.
    const bool has_channels_last = job.output.strides[1] == 1;
    if (has_channels_last) take(1);
    _Pragma("unroll") for (int axis = axes - 1; axis >= 0; axis--) if (axis != 1 || !has_channels_last) take(axis);
    const Tensor output{job.output, here};
    const Real result = Real(job.alpha) * formula(here, job.inputs, job.p, job.q, job.r, job.n);
    output.store(job.beta == 0 ? result : result + Real(job.beta) * output());
  }
}
)";

// Programs need not link hipRTC.
template <class... Parameters> int rtc(const char* name, Parameters... parameters) {
  static void* const library = dlopen(("libhiprtc.so." + std::to_string(HIP_VERSION_MAJOR)).c_str(), RTLD_LAZY);
  void* const function = library ? dlsym(library, name) : nullptr;
  return function ? reinterpret_cast<int (*)(Parameters...)>(function)(parameters...) : -1;
}

// For the current GPU. Null after a failure, whose cause it prints.
inline hipFunction_t compile(const std::string& body, bool in_double) {
  const std::string source = (in_double ? "using Real = double;\n#define OCML(name) __ocml_##name##_f64\n"
                                        : "using Real = float;\n#define OCML(name) __ocml_##name##_f32\n") +
                             (declarations + (before_formula + body)) + after_formula;
  const char* options[] = {"--hiprtc-no-builtin-header", "-nogpuinc", "-std=c++17", "-O2"};
  const char** const no_headers = nullptr;
  void* program = nullptr;
  size_t size = 0;
  const bool has_failed =
      rtc("hiprtcCreateProgram", &program, source.c_str(), "formula.hip", 0, no_headers, no_headers) ||
      rtc("hiprtcCompileProgram", program, 4, options);
  rtc(has_failed ? "hiprtcGetProgramLogSize" : "hiprtcGetCodeSize", program, &size);
  // HIP may read the code for as long as the module is loaded, which is for good.
  char* const result = (char*)calloc(size + 1, 1);
  rtc(has_failed ? "hiprtcGetProgramLog" : "hiprtcGetCode", program, result);
  rtc("hiprtcDestroyProgram", &program);
  hipModule_t module;
  hipFunction_t function = nullptr;
  if (!has_failed && !hipModuleLoadData(&module, result) && !hipModuleGetFunction(&function, module, "compute"))
    return function;
  (void)__HIPIFY_REFUSE(0, "cannot make a kernel for this call with hipRTC\n%s", has_failed ? result : "");
  free(result);
  return nullptr;
}

// An axis of size 1 is broadcast.
template <class Stride>
Operand operand(const void* data, Element element, const std::vector<int>& sizes, const std::vector<Stride>& strides) {
  Operand operand = {const_cast<void*>(data), element, {}, {}};
  for (size_t axis = 0; axis < axes; axis++) {
    operand.sizes[axis] = axis < sizes.size() ? sizes[axis] : 1;
    operand.strides[axis] = operand.sizes[axis] == 1 ? 0 : strides[axis];
  }
  return operand;
}

// `arguments` have the tensors and the blend factors. Returns whether it worked.
inline bool launch(const Formula& formula, Arguments arguments, hipStream_t stream) {
  int device = 0;
  if (hipGetDevice(&device)) return false;
  const auto is_wide = [](const Operand& tensor) { return tensor.element == is_double || tensor.element >= is_int32; };
  const bool in_double = is_wide(arguments.inputs[0]) || arguments.output.element == is_double;
  using Kernels = Notes<hipFunction_t, std::pair<std::pair<int, bool>, std::string>>;
  const auto key = std::make_pair(std::make_pair(device, in_double), formula.body);
  hipFunction_t function = Kernels::get(key);
  if (!function) Kernels::set(key, function = compile(formula.body, in_double));

  arguments.count = 1;
  for (int size : arguments.output.sizes) arguments.count *= size;
  if (arguments.count == 0) return true;
  const unsigned blocks = (unsigned)std::min<size_t>((arguments.count + threads - 1) / threads, 1 << 16);
  arguments.p = formula.p, arguments.q = formula.q, arguments.r = formula.r, arguments.step = blocks * threads;
  std::copy(formula.n.begin(), formula.n.end(), arguments.n);
  void* pointer = &arguments;
  return function && !hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, stream, &pointer, nullptr);
}

} // namespace kernel
} // namespace hipify
