// The `__nv_atomic_` functions, which take an order and a scope. They are clang's builtins under other names.
#pragma once

#include "atomics.h"
#include "synchronization.h"

enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER, __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM };

namespace __hipify {
constexpr int scope_numbered(int scope) {
  return scope == __NV_THREAD_SCOPE_SYSTEM ? __MEMORY_SCOPE_SYSTEM : scope > __NV_THREAD_SCOPE_BLOCK ? __MEMORY_SCOPE_DEVICE : __MEMORY_SCOPE_WRKGRP;
}
} // namespace __hipify

#define __HIPIFY_ROW(Result, name, operation, arguments, ...)                                      \
  template <class Value> __HIPIFY_DEVICE Result __nv_atomic_##name(Value* address, ##__VA_ARGS__, int order, int scope = __NV_THREAD_SCOPE_SYSTEM) { \
    __HIPIFY_IN_MEMORY(fine_grained_memory) {                                                      \
      return (Result)__scoped_atomic_##operation(__HIPIFY_LIST arguments, order, __hipify::scope_numbered(scope)); \
    }                                                                                              \
  }
#define __HIPIFY_UPDATE(name)                                                                      \
  __HIPIFY_ROW(Value, fetch_##name, fetch_##name, (address, value), __hipify::exactly<Value> value) \
  __HIPIFY_ROW(void, name, fetch_##name, (address, value), __hipify::exactly<Value> value)
__HIPIFY_UPDATE(add) __HIPIFY_UPDATE(sub) __HIPIFY_UPDATE(min) __HIPIFY_UPDATE(max)
__HIPIFY_UPDATE(and) __HIPIFY_UPDATE(or) __HIPIFY_UPDATE(xor)
__HIPIFY_ROW(Value, load_n, load_n, (address))
__HIPIFY_ROW(void, load, load, (address, loaded), __remove_cv(Value)* loaded)
__HIPIFY_ROW(void, store_n, store_n, (address, value), __hipify::exactly<Value> value)
__HIPIFY_ROW(void, store, store, (address, value), Value* value)
__HIPIFY_ROW(Value, exchange_n, exchange_n, (address, value), __hipify::exactly<Value> value)
__HIPIFY_ROW(void, exchange, exchange, (address, value, old), Value* value, Value* old)
__HIPIFY_ROW(bool, compare_exchange_n, compare_exchange_n, (address, expected, value, false, success), Value* expected,
             __hipify::exactly<Value> value, bool, int success)
__HIPIFY_ROW(bool, compare_exchange, compare_exchange, (address, expected, value, false, success), Value* expected, Value* value, bool, int success)
#undef __HIPIFY_UPDATE
#undef __HIPIFY_ROW

__HIPIFY_DEVICE void __nv_atomic_thread_fence(int order, int scope = __NV_THREAD_SCOPE_SYSTEM) {
  if (order == __NV_ATOMIC_RELAXED) return;
  if (scope == __NV_THREAD_SCOPE_SYSTEM) __threadfence_system();
  else if (scope > __NV_THREAD_SCOPE_BLOCK) __threadfence();
  else __threadfence_block();
}
