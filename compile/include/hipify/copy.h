// The copy behind every `memcpy_async`. It is done when it returns, so waiting for it only has to
// wait for the other threads.
#pragma once

#include "language.h"

namespace __hipify {
// This thread's share, as thread `rank` of `threads`.
__HIPIFY_DEVICE void copy_share(void* to, const void* from, size_t bytes, size_t rank = 0, size_t threads = 1) {
  typedef unsigned __attribute__((may_alias)) Word;
  if (((size_t)to | (size_t)from | bytes) % sizeof(Word) == 0)
    for (size_t i = rank; i < bytes / sizeof(Word); i += threads) static_cast<Word*>(to)[i] = static_cast<const Word*>(from)[i];
  else
    for (size_t i = rank; i < bytes; i += threads) static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
}
} // namespace __hipify

namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  __host__ __device__ explicit constexpr aligned_size_t(size_t size) : value(size) {}
  __host__ __device__ constexpr operator size_t() const { return value; }
};
} // namespace cuda
