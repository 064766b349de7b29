// The part of the C library that device code may call.
#pragma once

#include "../../vector_types.h"
#include "synchronization.h"

extern "C" {
__device__ int printf(const char*, ...);
__device__ unsigned long long __ockl_dm_alloc(unsigned long long);
__device__ void __ockl_dm_dealloc(unsigned long long);
}

#if !defined(__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__)
static __HIPIFY_DEVICE void* malloc(size_t size) { return (void*)__ockl_dm_alloc(size); }
static __HIPIFY_DEVICE void free(void* pointer) { __ockl_dm_dealloc((unsigned long long)pointer); }

// The vtables of abstract classes refer to these.
extern "C" __device__ __attribute__((used, noreturn)) inline void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __device__ __attribute__((used, noreturn)) inline void __cxa_deleted_virtual() { __builtin_trap(); }
#endif

static __HIPIFY_DEVICE void* memcpy(void* to, const void* from, size_t size) { return __builtin_memcpy(to, from, size); }
static __HIPIFY_DEVICE void* memset(void* to, int byte, size_t size) { return __builtin_memset(to, byte, size); }

__HIPIFY_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__HIPIFY_DEVICE void __brkpt(int = 0) { __builtin_debugtrap(); }
// It only counts for a profiler.
__HIPIFY_DEVICE void __prof_trigger(int) {}

extern "C" {
__device__ unsigned long __ockl_fprintf_stderr_begin();
__device__ unsigned long __ockl_fprintf_append_string_n(unsigned long message, const char* text, unsigned long size, unsigned is_last);
__device__ unsigned long __ockl_fprintf_append_args(unsigned long message, unsigned count, unsigned long, unsigned long, unsigned long,
                                                    unsigned long, unsigned long, unsigned long, unsigned long, unsigned is_last);
}

namespace __hipify {
__HIPIFY_DEVICE unsigned long append_text(unsigned long message, const char* text, bool is_last = false) {
  size_t size = 0;
  while (text[size++]) {}
  return __ockl_fprintf_append_string_n(message, text, size, is_last);
}
} // namespace __hipify

// What the C library's `assert` calls.
static __device__ __attribute__((noinline, noreturn, cold)) inline void
__assert_fail(const char* condition, const char* file, unsigned line, const char* function) {
  using __hipify::append_text;
  unsigned long message = append_text(__ockl_fprintf_stderr_begin(),
                                      "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n");
  message = __ockl_fprintf_append_args(append_text(message, file), 1, line, 0, 0, 0, 0, 0, 0, false);
  message = __ockl_fprintf_append_args(append_text(message, function), 6, __builtin_amdgcn_workgroup_id_x(),
                                       __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z(),
                                       __builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                                       __builtin_amdgcn_workitem_id_z(), 0, false);
  append_text(message, condition, true);
  __builtin_trap();
}

static __HIPIFY_DEVICE long clock() { return clock64(); }

#if defined(__CUDACC_RTC__)
typedef long clock_t;
#if defined(NDEBUG)
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#endif
