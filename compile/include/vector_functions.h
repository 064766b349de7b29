// `make_float4` and its kin.
#pragma once

#include "vector_types.h"

#define __HIPIFY_MAKE4(V, T) __HIPIFY_BOTH V make_##V(T x, T y, T z, T w) { V v = {x, y, z, w}; return v; }

#define __HIPIFY_ROW(name, T, align2, align4)                                                      \
  __HIPIFY_BOTH name##1 make_##name##1(T x) { name##1 v = {x}; return v; }                         \
  __HIPIFY_BOTH name##2 make_##name##2(T x, T y) { name##2 v = {x, y}; return v; }                 \
  __HIPIFY_BOTH name##3 make_##name##3(T x, T y, T z) { name##3 v = {x, y, z}; return v; }         \
  __HIPIFY_MAKE4(name##4, T)
__HIPIFY_VECTOR_TYPES(__HIPIFY_ROW)
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(name, T) __HIPIFY_MAKE4(name##4_16a, T) __HIPIFY_MAKE4(name##4_32a, T)
__HIPIFY_WIDE_VECTOR_TYPES(__HIPIFY_ROW)
#undef __HIPIFY_ROW
#undef __HIPIFY_MAKE4
