// CUDA's vector types: plain structs with NVIDIA's sizes and alignments, and no operators.
#pragma once
#define __VECTOR_TYPES_H__

#include "host_defines.h"

#include <stddef.h>

// Each row: the name, the element, and the alignment of two and of four elements.
#define __HIPIFY_VECTOR_TYPES(row)                                                                 \
  row(char, signed char, 2, 4)                                                                     \
  row(uchar, unsigned char, 2, 4)                                                                  \
  row(short, short, 4, 8)                                                                          \
  row(ushort, unsigned short, 4, 8)                                                                \
  row(int, int, 8, 16)                                                                             \
  row(uint, unsigned int, 8, 16)                                                                   \
  row(long, long, 16, 16)                                                                          \
  row(ulong, unsigned long, 16, 16)                                                                \
  row(longlong, long long, 16, 16)                                                                 \
  row(ulonglong, unsigned long long, 16, 16)                                                       \
  row(float, float, 8, 16)                                                                         \
  row(double, double, 16, 16)

// CUDA 13 spells out the alignment of four 64-bit elements.
#define __HIPIFY_WIDE_VECTOR_TYPES(row)                                                            \
  row(long, long)                                                                                  \
  row(ulong, unsigned long)                                                                        \
  row(longlong, long long)                                                                         \
  row(ulonglong, unsigned long long)                                                               \
  row(double, double)

#define __HIPIFY_ROW(name, T, align2, align4)                                                      \
  typedef struct name##1 { T x; } name##1;                                                         \
  typedef struct __align__(align2) name##2 { T x, y; } name##2;                                    \
  typedef struct name##3 { T x, y, z; } name##3;                                                   \
  typedef struct __align__(align4) name##4 { T x, y, z, w; } name##4;
__HIPIFY_VECTOR_TYPES(__HIPIFY_ROW)
#undef __HIPIFY_ROW

#define __HIPIFY_ROW(name, T)                                                                      \
  typedef struct __align__(16) name##4_16a { T x, y, z, w; } name##4_16a;                          \
  typedef struct __align__(32) name##4_32a { T x, y, z, w; } name##4_32a;
__HIPIFY_WIDE_VECTOR_TYPES(__HIPIFY_ROW)
#undef __HIPIFY_ROW

#if !defined(__HIPIFY_HIP_HOST_API__) // That API brings its own.
typedef struct dim3 {
  unsigned int x, y, z;
#if defined(__cplusplus)
  __host__ __device__ constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;
#endif
