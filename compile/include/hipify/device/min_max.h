// CUDA's global `min` and `max`, for host and device. Mixed signedness compares as unsigned.
#pragma once

#include "../../host_defines.h"

#define __HIPIFY_EXTREME static __HIPIFY_PREFERRED __HIPIFY_BOTH
#define __HIPIFY_INTEGERS(prefix, Result, Left, Right)                                             \
  __HIPIFY_EXTREME Result prefix##min(Left a, Right b) { return (Result)a < (Result)b ? a : b; }   \
  __HIPIFY_EXTREME Result prefix##max(Left a, Right b) { return (Result)a > (Result)b ? a : b; }
#define __HIPIFY_WIDTH(Int)                                                                        \
  __HIPIFY_INTEGERS(, Int, Int, Int)                                                               \
  __HIPIFY_INTEGERS(, unsigned Int, unsigned Int, unsigned Int) \
  __HIPIFY_INTEGERS(, unsigned Int, Int, unsigned Int) \
  __HIPIFY_INTEGERS(, unsigned Int, unsigned Int, Int)
#define __HIPIFY_FLOATS(Result, Left, Right, f)                                                    \
  __HIPIFY_EXTREME Result min(Left a, Right b) { return __builtin_fmin##f(a, b); }                 \
  __HIPIFY_EXTREME Result max(Left a, Right b) { return __builtin_fmax##f(a, b); }

__HIPIFY_WIDTH(int)
__HIPIFY_WIDTH(long)
__HIPIFY_WIDTH(long long)
__HIPIFY_INTEGERS(u, unsigned, unsigned, unsigned)
__HIPIFY_INTEGERS(ll, long long, long long, long long)
__HIPIFY_INTEGERS(ull, unsigned long long, unsigned long long, unsigned long long)
__HIPIFY_FLOATS(float, float, float, f)
__HIPIFY_FLOATS(double, double, double, )
__HIPIFY_FLOATS(double, float, double, )
__HIPIFY_FLOATS(double, double, float, )

#undef __HIPIFY_FLOATS
#undef __HIPIFY_WIDTH
#undef __HIPIFY_INTEGERS
#undef __HIPIFY_EXTREME
