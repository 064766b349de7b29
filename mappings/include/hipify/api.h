/* What the generated declarations in hipify/api/ are written with. */
#pragma once

#include <hipify/version.h>
#include <stddef.h>
#include <stdint.h>

#define __HIPIFY_CUDA_VERSION (__HIPIFY_CUDA_MAJOR__ * 1000 + __HIPIFY_CUDA_MINOR__ * 10)

#if __HIPIFY_CUDA_MAJOR__ >= 13
#define __HIPIFY_API_MAJOR 13
#else
#define __HIPIFY_API_MAJOR 12
#endif

#ifdef __cplusplus
#define __HIPIFY_BEGIN_C extern "C" {
#define __HIPIFY_END_C }
#define __HIPIFY_DEFAULT(value) = value
#else
#define __HIPIFY_BEGIN_C
#define __HIPIFY_END_C
#define __HIPIFY_DEFAULT(value)
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __HIPIFY_PER_THREAD(symbol) __asm__(symbol)
#else
#define __HIPIFY_PER_THREAD(symbol)
#endif

/* bindgen would drop an unavailable function, so outside .cu files the call is refused at run time. */
#if defined(__CUDACC__) && defined(__clang__)
#define __HIPIFY_UNAVAILABLE(reason) \
  __attribute__((unavailable(reason "; remove the call, or leave it to NVIDIA builds with `#ifndef __HIPIFY_CUDA_MAJOR__`")))
#else
#define __HIPIFY_UNAVAILABLE(reason)
#endif
