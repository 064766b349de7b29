// What every .cu file sees before its first line, as with nvcc.
#pragma once

#ifdef __HIPIFY_NATIVE__
#include "native/runtime.h"
#else
#include "../cuda_runtime.h"
#endif
