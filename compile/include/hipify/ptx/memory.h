// Addresses, loads, stores, atomics and fences.
#pragma once

#include "../device/atomics.h"
#include "../device/memory.h"
#include "floats.h"

namespace __hipify::ptx {

// A pointer of the state space's own kind lets LLVM choose that space's instructions.
template <int Space> __HIPIFY_DEVICE void* in_space(pointer base, s64 offset) {
  using Bytes = __attribute__((address_space(Space))) char*;
  if constexpr (sizeof(Bytes) == 4) return (void*)(Bytes(u64(u32(u64(base)))) + s32(offset));
  else return (void*)(Bytes(base) + offset);
}

template <class F> __HIPIFY_DEVICE void* address(pointer base, s64 offset) {
  return in_space<F::has(dot_shared) ? 3 : F::has(dot_local) ? 5 : F::has(dot_global, dot_const) ? 1 : 0>(base, offset);
}

template <class F, class T> __HIPIFY_DEVICE pointer to_generic(pointer a) { return address<F>(a, 0); }
template <class F, class T> __HIPIFY_DEVICE auto to_space(pointer a) {
  if constexpr (F::has(dot_shared, dot_local)) return T(u32(u64(a)));
  else return a;
}
template <class F> __HIPIFY_DEVICE pred isspacep(pointer a) {
  const void* const generic = const_cast<const void*>(a);
  return F::has(dot_shared) ? __isShared(generic) : F::has(dot_local) ? __isLocal(generic) : __isGlobal(generic);
}

template <class F> constexpr int scope_of = F::has(dot_cta, dot_shared)                     ? __MEMORY_SCOPE_WRKGRP
                                            : F::has(dot_sys, dot_volatile, dot_cv, dot_wt) ? __MEMORY_SCOPE_SYSTEM
                                                                                            : __MEMORY_SCOPE_DEVICE;

// An access to shared memory still orders other memory at the scope that it names.
#define __HIPIFY_FENCE(order)                                                                      \
  (F::has(dot_cta) ? __builtin_amdgcn_fence(order, "workgroup")                                    \
                   : F::has(dot_sys) ? __builtin_amdgcn_fence(order, "") : __builtin_amdgcn_fence(order, "agent"))
template <class F> __HIPIFY_DEVICE void fence() { __HIPIFY_FENCE(__ATOMIC_SEQ_CST); }
template <class F> __HIPIFY_DEVICE void release() {
  if (F::has(dot_release, dot_acq_rel)) __HIPIFY_FENCE(__ATOMIC_RELEASE);
}
template <class F, class T> __HIPIFY_DEVICE T acquired(T value) {
  if (F::has(dot_acquire, dot_acq_rel)) __HIPIFY_FENCE(__ATOMIC_ACQUIRE);
  return value;
}
#undef __HIPIFY_FENCE

// PTX wants every access aligned to its whole size.
template <class Value> struct alignas(sizeof(Value)) __attribute__((may_alias)) aligned { Value value; };

template <class F> constexpr bool is_coherent = F::has(dot_volatile, dot_relaxed, dot_acquire, dot_release, dot_cg, dot_cv, dot_wt);

template <class F, class T> __HIPIFY_DEVICE vec<T, F::length> ld(void* from, u64 = 0) {
  const auto* source = static_cast<const aligned<vec<T, F::length>>*>(from);
  if constexpr (is_coherent<F> && !F::has(dot_local, dot_nc)) return acquired<F>(load_coherent<scope_of<F>>(source).value);
  // The compiler may not carry the result of an `asm volatile` from one round of a loop to the next.
  if (!F::has(dot_nc, dot_const)) asm volatile("");
  const auto loaded = *source;
  return loaded.value;
}

template <class F, class T, class Values> __HIPIFY_DEVICE void st(void* to, Values values, u64 = 0) {
  auto* destination = static_cast<aligned<Values>*>(to);
  release<F>();
  if constexpr (is_coherent<F> && !F::has(dot_local)) store_coherent<scope_of<F>>(destination, {values});
  else *destination = {values};
}

// The adders at global memory flush subnormal floats, and pass a double's NaN on as it is.
template <class T> __HIPIFY_DEVICE T sum_in_global_memory(T a, T b) {
  if constexpr (is_same<T, f32>) return add<form<dot_ftz>, T>(a, b);
  else if constexpr (is_same<T, f64>) return is_nan(b) ? b : is_nan(a) ? a : add<form<>, T>(a, b);
  else return add<form<>, T>(a, b);
}

template <class F, class T> __HIPIFY_DEVICE T atomic_float_add(T* at, T b) {
  const bool is_global = !F::has(dot_shared) && (F::has(dot_global) || !__isShared(at));
  return atomic_update(at, [&](T a) { return is_global ? sum_in_global_memory(a, b) : add<form<>, T>(b, a); });
}

#define __HIPIFY_OPERATION(name)                                                                   \
  if (F::has(dot_sys)) __HIPIFY_IN_MEMORY(fine_grained_memory, remote_memory) { return __scoped_atomic_##name(at, b, order, scope); } \
  else __HIPIFY_IN_MEMORY(fine_grained_memory) { return __scoped_atomic_##name(at, b, order, scope); }
template <class F, class T> __HIPIFY_DEVICE T atomic_operation(T* at, T b) {
  constexpr int scope = scope_of<F>, order = __ATOMIC_RELAXED;
  if constexpr (!is_integer<T>) return atomic_float_add<F>(at, b);
  else if constexpr (F::has(dot_inc)) return F::has(dot_sys) ? atomicInc_system(at, b) : atomicInc(at, b);
  else if constexpr (F::has(dot_dec)) return F::has(dot_sys) ? atomicDec_system(at, b) : atomicDec(at, b);
  else if (F::has(dot_add)) { __HIPIFY_OPERATION(fetch_add) }
  else if (F::has(dot_min)) { __HIPIFY_OPERATION(fetch_min) }
  else if (F::has(dot_max)) { __HIPIFY_OPERATION(fetch_max) }
  else if (F::has(dot_and)) { __HIPIFY_OPERATION(fetch_and) }
  else if (F::has(dot_or)) { __HIPIFY_OPERATION(fetch_or) }
  else if (F::has(dot_xor)) { __HIPIFY_OPERATION(fetch_xor) }
  else { __HIPIFY_OPERATION(exchange_n) }
}
#undef __HIPIFY_OPERATION

template <class F, class T> __HIPIFY_DEVICE T atom(void* at, T b, u64 = 0) {
  release<F>();
  return acquired<F>(atomic_operation<F>(static_cast<T*>(at), b));
}
template <class F, class T> __HIPIFY_DEVICE T compare_and_swap(void* at, T expected, T value) {
  release<F>();
  __scoped_atomic_compare_exchange_n(static_cast<T*>(at), &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope_of<F>);
  return acquired<F>(expected);
}

// `cp.async` may finish at any time before its wait, so it finishes at once. Bytes past `available` are zeros.
template <int Size> __HIPIFY_DEVICE void copy_of_size(void* to, void* from, u32 available) {
  using Words = aligned<vec<u32, Size / 4>>;
  const Words words = available >= Size ? Words(*static_cast<const Words*>(from)) : Words{};
  *static_cast<Words*>(to) = words;
#pragma nounroll
  for (u32 i = 0; available < Size && i < available; i++) static_cast<u8*>(to)[i] = static_cast<const u8*>(from)[i];
}
template <class F> __HIPIFY_DEVICE void copy(void* to, void* from, u32 size, u32 available = 16, u64 = 0) {
  if (size == 4) copy_of_size<4>(to, from, available);
  else if (size == 8) copy_of_size<8>(to, from, available);
  else copy_of_size<16>(to, from, available);
}
template <class F> __HIPIFY_DEVICE void copy_with_policy(void* to, void* from, u32 size, u64) { copy<F>(to, from, size); }
template <class F> __HIPIFY_DEVICE void copy_unless(void* to, void* from, u32 size, pred ignores_source, u64 = 0) {
  copy<F>(to, from, size, ignores_source ? 0 : size);
}

template <class F, class T, class... Operands> __HIPIFY_DEVICE T cache_policy(Operands...) { return 0; }

} // namespace __hipify::ptx
