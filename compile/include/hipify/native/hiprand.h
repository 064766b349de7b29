/* hipRAND. */
#pragma once

#include "runtime.h"

#include <hiprand/hiprand.h>

#define CURAND_VERSION 10300

static __inline__ hiprandStatus_t hipifyRandGetVersion(int* version) {
  if (!version) return HIPRAND_STATUS_OUT_OF_RANGE;
  *version = CURAND_VERSION;
  return HIPRAND_STATUS_SUCCESS;
}

#define hiprandGetVersion hipifyRandGetVersion

#if defined(HIPIFY_CUDA_NAMES)
#include <hipify/names/curand.h>
#endif
