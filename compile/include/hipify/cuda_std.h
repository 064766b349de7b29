// `cuda::std` is the host's standard library: clang lets device code call whatever is constexpr.
// The headers under cuda/std replace the parts that are not.
#pragma once

#include "../host_defines.h"

#include <cstddef>

namespace cuda {
namespace std {
using namespace ::std;
}
} // namespace cuda
