// `cudaCreateChannelDesc<float4>()` and its kin.
#pragma once

#include <cuda_runtime_api.h>

#if defined(__cplusplus)
#include "hipify/texel.h"

namespace __hipify {
inline cudaChannelFormatDesc channel_format(int channels, int bits, cudaChannelFormatKind kind) {
  if (channels == 0) return cudaChannelFormatDesc{0, 0, 0, 0, cudaChannelFormatKindNone};
  return cudaChannelFormatDesc{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, kind};
}
template <class Channel> struct channel_kind { static constexpr cudaChannelFormatKind value = cudaChannelFormatKindUnsigned; };
#define __HIPIFY_ROW(Channel, kind) template <> struct channel_kind<Channel> { static constexpr cudaChannelFormatKind value = kind; };
__HIPIFY_ROW(char, char(-1) < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__HIPIFY_ROW(signed char, cudaChannelFormatKindSigned)
__HIPIFY_ROW(short, cudaChannelFormatKindSigned)
__HIPIFY_ROW(int, cudaChannelFormatKindSigned)
__HIPIFY_ROW(float, cudaChannelFormatKindFloat)
#undef __HIPIFY_ROW
} // namespace __hipify

template <class Value> inline cudaChannelFormatDesc cudaCreateChannelDesc() {
  typedef typename __hipify::texel<Value>::channel Channel;
  return __hipify::channel_format(__hipify::texel<Value>::channels, 8 * sizeof(Channel), __hipify::channel_kind<Channel>::value);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return __hipify::channel_format(1, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return __hipify::channel_format(2, 16, cudaChannelFormatKindFloat); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return __hipify::channel_format(4, 16, cudaChannelFormatKindFloat); }
#endif
