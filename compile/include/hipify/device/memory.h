// Loads and stores with cache hints, and address spaces.
#pragma once

#include "../../vector_types.h"
#include "../traits.h"

namespace __hipify {
// A value as the widest words that one atomic access can move.
template <class Value> struct words_of {
  typedef typename word<(alignof(Value) < 8 ? alignof(Value) : 8)>::type __attribute__((may_alias)) Word;
  static constexpr int count = sizeof(Value) / sizeof(Word);
  Word words[count];
};

// Programs rely on these hints to get past the first-level cache, which takes atomic accesses here.
template <int Scope, class Value> __HIPIFY_DEVICE Value load_coherent(const Value* address) {
  typedef words_of<Value> Words;
  Words loaded;
  for (int i = 0; i < Words::count; i++)
    loaded.words[i] = __scoped_atomic_load_n(reinterpret_cast<const Words*>(address)->words + i, __ATOMIC_RELAXED, Scope);
  return bit_cast<Value>(loaded);
}
template <int Scope, class Value> __HIPIFY_DEVICE void store_coherent(Value* address, Value value) {
  typedef words_of<Value> Words;
  const Words stored = bit_cast<Words>(value);
  for (int i = 0; i < Words::count; i++)
    __scoped_atomic_store_n(reinterpret_cast<Words*>(address)->words + i, stored.words[i], __ATOMIC_RELAXED, Scope);
}
} // namespace __hipify

template <class Value> __HIPIFY_DEVICE Value __ldg(const Value* address) { return *address; }
template <class Value> __HIPIFY_DEVICE Value __ldca(const Value* address) { return *address; }
template <class Value> __HIPIFY_DEVICE Value __ldcs(const Value* address) { return *address; }
template <class Value> __HIPIFY_DEVICE Value __ldlu(const Value* address) { return *address; }
template <class Value> __HIPIFY_DEVICE Value __ldcg(const Value* address) { return __hipify::load_coherent<__MEMORY_SCOPE_DEVICE>(address); }
template <class Value> __HIPIFY_DEVICE Value __ldcv(const Value* address) { return __hipify::load_coherent<__MEMORY_SCOPE_SYSTEM>(address); }
template <class Value> __HIPIFY_DEVICE void __stwb(Value* address, __hipify::exactly<Value> value) { *address = value; }
template <class Value> __HIPIFY_DEVICE void __stcs(Value* address, __hipify::exactly<Value> value) { *address = value; }
template <class Value> __HIPIFY_DEVICE void __stcg(Value* address, __hipify::exactly<Value> value) {
  __hipify::store_coherent<__MEMORY_SCOPE_DEVICE>(address, value);
}
template <class Value> __HIPIFY_DEVICE void __stwt(Value* address, __hipify::exactly<Value> value) {
  __hipify::store_coherent<__MEMORY_SCOPE_SYSTEM>(address, value);
}

#define __HIPIFY_IN_SPACE(space) __attribute__((address_space(space))) void*
__HIPIFY_DEVICE unsigned __isShared(const void* pointer) { return __builtin_amdgcn_is_shared((const __HIPIFY_IN_SPACE(0))pointer); }
__HIPIFY_DEVICE unsigned __isLocal(const void* pointer) { return __builtin_amdgcn_is_private((const __HIPIFY_IN_SPACE(0))pointer); }
__HIPIFY_DEVICE unsigned __isGlobal(const void* pointer) { return !__isShared(pointer) && !__isLocal(pointer); }

#define __HIPIFY_ROW(name, space)                                                                  \
  __HIPIFY_DEVICE size_t __cvta_generic_to_##name(const void* pointer) { return (size_t)(const __HIPIFY_IN_SPACE(space))pointer; } \
  __HIPIFY_DEVICE void* __cvta_##name##_to_generic(size_t address) { return (void*)(__HIPIFY_IN_SPACE(space))address; }
__HIPIFY_ROW(global, 1)
__HIPIFY_ROW(shared, 3)
__HIPIFY_ROW(constant, 4)
__HIPIFY_ROW(local, 5)
#undef __HIPIFY_ROW
#undef __HIPIFY_IN_SPACE

// Where data stays cached changes no result.
__HIPIFY_DEVICE void* __nv_associate_access_property(const void* pointer, unsigned long long) { return const_cast<void*>(pointer); }
