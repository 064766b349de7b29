// `cuda::std` is the host's standard library: clang lets device code call whatever is constexpr.
// The headers under cuda/std replace the parts that are not, and add what libcu++ offers before C++20.
#pragma once

#include "../host_defines.h"

#include <cstddef>
#include <type_traits>

namespace cuda {
namespace std {
using namespace ::std;

template <class Value> struct type_identity { typedef Value type; };
template <class Value> using type_identity_t = typename type_identity<Value>::type;
template <class Value> struct remove_cvref : ::std::remove_cv<typename ::std::remove_reference<Value>::type> {};
template <class Value> using remove_cvref_t = typename remove_cvref<Value>::type;
constexpr bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }
} // namespace std
} // namespace cuda
