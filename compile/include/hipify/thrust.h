// Thrust is rocThrust, whose device system also answers to CUDA's names.
#pragma once

#if !__has_include(<thrust/rocthrust_version.hpp>)
#error "Thrust needs ROCm's rocThrust; install it (the package is rocthrust-dev or librocthrust-dev)."
#endif

#include "../cuda/functional"
#include "../cuda/std/limits"
#include "radix_rank.h"

// Without an inline namespace, rocThrust's `hip` can be named before it is defined.
#define THRUST_DISABLE_ABI_NAMESPACE
#define THRUST_IGNORE_ABI_NAMESPACE_ERROR

namespace thrust {
namespace hip {}
namespace cuda = hip;
namespace system {
namespace hip {}
namespace cuda = hip;
} // namespace system
} // namespace thrust

#define cuda_category hip_category
