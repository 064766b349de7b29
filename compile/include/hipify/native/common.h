/* What the headers for ROCm's host API share. Each of them makes up for where ROCm's library differs from CUDA's.
 *
 * A wrapper that takes the same arguments as ROCm's function stands in for it under its name, by a macro at the end of
 * its header. The others have names that begin with `hipify`. */
#pragma once

#include <hipify/version.h>
#include <stdint.h>
#include <stdio.h>

#if !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__
#endif
#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
#define HIP_API_PER_THREAD_DEFAULT_STREAM
#endif
#if defined(__HIPIFY_NATIVE__) && !defined(HIPIFY_CUDA_NAMES)
#define HIPIFY_CUDA_NAMES
#endif

#define __HIPIFY_API_MAJOR (__HIPIFY_CUDA_MAJOR__ >= 13 ? 13 : 12)

/* Says why a call is refused, and gives `status`. */
#define __HIPIFY_REFUSE(status, format, ...) (fprintf(stderr, "cargo-hipify: " format "\n", ##__VA_ARGS__), status)

/* The rest is for the generated headers in `names/`. */

/* A value of the enum that none of ROCm's has. A cast would be no constant, and a `case` for it is no mistake. */
#if defined(HIPIFY_CUDA_NAMES)
#pragma GCC diagnostic ignored "-Wswitch"
#endif
#if defined(__cplusplus)
#define __HIPIFY_UNLISTED(type, value) __builtin_bit_cast(type, 0x10000 + (value))
#define __HIPIFY_DEFAULT(value) = value
#else
#define __HIPIFY_UNLISTED(type, value) ((type)(0x10000 + (value)))
#define __HIPIFY_DEFAULT(value)
#endif

#if __has_attribute(unavailable)
#define __HIPIFY_UNAVAILABLE(reason) __attribute__((unavailable(reason "; build with `--libraries shim`, or port it")))
#define __HIPIFY_NO_FUNCTION(name, reason) int name(__HIPIFY_ANY) __HIPIFY_UNAVAILABLE(reason);
#define __HIPIFY_NO_TYPE(name, reason) typedef int name __HIPIFY_UNAVAILABLE(reason);
#define __HIPIFY_NO_VALUE(name, reason) enum { name __HIPIFY_UNAVAILABLE(reason) };
#else
#define __HIPIFY_NO_FUNCTION(name, reason)
#define __HIPIFY_NO_TYPE(name, reason)
#define __HIPIFY_NO_VALUE(name, reason)
#endif

#if defined(__cplusplus)
#define __HIPIFY_ANY ...
#else
#define __HIPIFY_ANY
#endif
