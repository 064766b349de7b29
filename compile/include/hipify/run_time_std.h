// The little of the standard library that NVRTC declares by itself.
#pragma once

#include <initializer_list>

namespace __hipify {
namespace built_in {
template <class Value> constexpr __remove_reference_t(Value)&& move(Value&& value) noexcept { return static_cast<__remove_reference_t(Value)&&>(value); }
template <class Value> constexpr Value&& forward(__remove_reference_t(Value)& value) noexcept { return static_cast<Value&&>(value); }
} // namespace built_in
} // namespace __hipify

// This way `std::move` finds ours only until <utility>, or the program, declares one.
namespace std {
using namespace __hipify::built_in;
}
