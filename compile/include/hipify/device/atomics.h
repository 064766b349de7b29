// Atomic functions. As in CUDA they are relaxed, and the suffix gives the scope.
#pragma once

#include "../../vector_types.h"
#include "../traits.h"

// Managed and pinned memory is fine-grained, and there some of the GPU's atomic instructions do nothing. Under this
// attribute the compiler uses only those that work.
#if __has_extension(clang_atomic_attributes)
#define __HIPIFY_IN_MEMORY(...) [[clang::atomic(__VA_ARGS__)]]
#else
#define __HIPIFY_IN_MEMORY(...)
#endif

namespace __hipify {
// Replaces `*address` with `update` of it and returns the old value.
template <class Value, class Update> __HIPIFY_DEVICE Value atomic_update(Value* address, Update update) {
  bits_of<Value>* bits = reinterpret_cast<bits_of<Value>*>(address);
  bits_of<Value> old = __scoped_atomic_load_n(bits, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  while (!__scoped_atomic_compare_exchange_n(bits, &old, to_bits(update(bit_cast<Value>(old))), true, __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {}
  return bit_cast<Value>(old);
}
} // namespace __hipify

#define __HIPIFY_FETCH(name, operation, Value, scope)                                              \
  __HIPIFY_DEVICE Value name(Value* address, Value value) {                                        \
    if (scope == __MEMORY_SCOPE_SYSTEM)                                                            \
      __HIPIFY_IN_MEMORY(fine_grained_memory, remote_memory) { return __scoped_atomic_##operation(address, value, __ATOMIC_RELAXED, scope); } \
    __HIPIFY_IN_MEMORY(fine_grained_memory) { return __scoped_atomic_##operation(address, value, __ATOMIC_RELAXED, scope); } \
  }
#define __HIPIFY_COMPARE_AND_SWAP(name, Value, scope)                                              \
  __HIPIFY_DEVICE Value name(Value* address, Value expected, Value value) {                        \
    __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return expected;                                                                               \
  }
#define __HIPIFY_ORDERED(suffix, Int, scope)                                                       \
  __HIPIFY_FETCH(atomicMin##suffix, fetch_min, Int, scope)                                         \
  __HIPIFY_FETCH(atomicMax##suffix, fetch_max, Int, scope)                                         \
  __HIPIFY_FETCH(atomicAnd##suffix, fetch_and, Int, scope)                                         \
  __HIPIFY_FETCH(atomicOr##suffix, fetch_or, Int, scope)                                           \
  __HIPIFY_FETCH(atomicXor##suffix, fetch_xor, Int, scope)
#define __HIPIFY_INTEGER(suffix, Int, scope)                                                       \
  __HIPIFY_ORDERED(suffix, Int, scope)                                                             \
  __HIPIFY_FETCH(atomicAdd##suffix, fetch_add, Int, scope)                                         \
  __HIPIFY_FETCH(atomicExch##suffix, exchange_n, Int, scope)                                       \
  __HIPIFY_COMPARE_AND_SWAP(atomicCAS##suffix, Int, scope)
#define __HIPIFY_SCOPE(suffix, scope, scope_name)                                                  \
  __HIPIFY_INTEGER(suffix, int, scope)                                                             \
  __HIPIFY_INTEGER(suffix, unsigned, scope)                                                        \
  __HIPIFY_INTEGER(suffix, unsigned long long, scope)                                              \
  __HIPIFY_ORDERED(suffix, long long, scope)                                                       \
  __HIPIFY_FETCH(atomicSub##suffix, fetch_sub, int, scope)                                         \
  __HIPIFY_FETCH(atomicSub##suffix, fetch_sub, unsigned, scope)                                    \
  __HIPIFY_FETCH(atomicAdd##suffix, fetch_add, float, scope)                                       \
  __HIPIFY_DEVICE float atomicExch##suffix(float* address, float value) {                          \
    return __hipify::bit_cast<float>(atomicExch##suffix(reinterpret_cast<unsigned*>(address), __hipify::to_bits(value))); \
  }                                                                                                \
  __HIPIFY_DEVICE unsigned atomicInc##suffix(unsigned* address, unsigned limit) {                  \
    return __builtin_amdgcn_atomic_inc32(address, limit, __ATOMIC_RELAXED, scope_name);            \
  }                                                                                                \
  __HIPIFY_DEVICE unsigned atomicDec##suffix(unsigned* address, unsigned limit) {                  \
    return __builtin_amdgcn_atomic_dec32(address, limit, __ATOMIC_RELAXED, scope_name);            \
  }

__HIPIFY_SCOPE(, __MEMORY_SCOPE_DEVICE, "agent")
#if __HIPIFY_SINCE_SM(60)
__HIPIFY_SCOPE(_block, __MEMORY_SCOPE_WRKGRP, "workgroup")
__HIPIFY_SCOPE(_system, __MEMORY_SCOPE_SYSTEM, "")
__HIPIFY_FETCH(atomicAdd, fetch_add, double, __MEMORY_SCOPE_DEVICE)
__HIPIFY_FETCH(atomicAdd_block, fetch_add, double, __MEMORY_SCOPE_WRKGRP)
__HIPIFY_FETCH(atomicAdd_system, fetch_add, double, __MEMORY_SCOPE_SYSTEM)
#endif
#if __HIPIFY_SINCE_SM(70)
__HIPIFY_COMPARE_AND_SWAP(atomicCAS, unsigned short, __MEMORY_SCOPE_DEVICE)
#endif

// Each element is added on its own.
#define __HIPIFY_ROW(name)                                                                         \
  __HIPIFY_UNLESS_OWN float2 name(float2* to, float2 v) { return {name(&to->x, v.x), name(&to->y, v.y)}; } \
  __HIPIFY_UNLESS_OWN float4 name(float4* to, float4 v) { return {name(&to->x, v.x), name(&to->y, v.y), name(&to->z, v.z), name(&to->w, v.w)}; }
#if __HIPIFY_SINCE_SM(90)
__HIPIFY_ROW(atomicAdd) __HIPIFY_ROW(atomicAdd_block) __HIPIFY_ROW(atomicAdd_system)
#endif
#undef __HIPIFY_ROW

#undef __HIPIFY_SCOPE
#undef __HIPIFY_INTEGER
#undef __HIPIFY_ORDERED
#undef __HIPIFY_COMPARE_AND_SWAP
#undef __HIPIFY_FETCH
