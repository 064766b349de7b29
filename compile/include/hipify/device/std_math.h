// Lets `std::sin` and its kin find the device's overloads.
#pragma once

namespace std {
#define __HIPIFY_USE(name) using ::name; using ::name##f;
__HIPIFY_USE(acos) __HIPIFY_USE(acosh) __HIPIFY_USE(asin) __HIPIFY_USE(asinh) __HIPIFY_USE(atan)
__HIPIFY_USE(atan2) __HIPIFY_USE(atanh) __HIPIFY_USE(cbrt) __HIPIFY_USE(ceil) __HIPIFY_USE(copysign)
__HIPIFY_USE(cos) __HIPIFY_USE(cosh) __HIPIFY_USE(erf) __HIPIFY_USE(erfc) __HIPIFY_USE(exp)
__HIPIFY_USE(exp2) __HIPIFY_USE(expm1) __HIPIFY_USE(fabs) __HIPIFY_USE(fdim) __HIPIFY_USE(floor)
__HIPIFY_USE(fma) __HIPIFY_USE(fmax) __HIPIFY_USE(fmin) __HIPIFY_USE(fmod) __HIPIFY_USE(frexp)
__HIPIFY_USE(hypot) __HIPIFY_USE(ilogb) __HIPIFY_USE(ldexp) __HIPIFY_USE(lgamma)
__HIPIFY_USE(llrint) __HIPIFY_USE(llround) __HIPIFY_USE(log) __HIPIFY_USE(log10) __HIPIFY_USE(log1p)
__HIPIFY_USE(log2) __HIPIFY_USE(logb) __HIPIFY_USE(lrint) __HIPIFY_USE(lround) __HIPIFY_USE(modf)
__HIPIFY_USE(nan) __HIPIFY_USE(nearbyint) __HIPIFY_USE(nextafter) __HIPIFY_USE(pow)
__HIPIFY_USE(remainder) __HIPIFY_USE(remquo) __HIPIFY_USE(rint) __HIPIFY_USE(round)
__HIPIFY_USE(scalbln) __HIPIFY_USE(scalbn) __HIPIFY_USE(sin) __HIPIFY_USE(sinh) __HIPIFY_USE(sqrt)
__HIPIFY_USE(tan) __HIPIFY_USE(tanh) __HIPIFY_USE(tgamma) __HIPIFY_USE(trunc)
#undef __HIPIFY_USE
using ::abs;
using ::free;
using ::labs;
using ::llabs;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std
