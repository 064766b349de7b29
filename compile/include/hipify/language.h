// Everything that nvcc gives device code without an #include.
#pragma once

#include "../vector_functions.h"
#include "traits.h"

// First, because clang's wrapper of <new> needs the device's `malloc`.
#include "device/libc.h"

#include <new>

#if !defined(__CUDACC_RTC__)
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if defined(__CUDACC_EXTENDED_LAMBDA__)
#include <functional>
#endif

#include "host_math.h"
#else
#include "run_time_std.h"
#endif

#include "device/atomics.h"
#include "device/builtin_variables.h"
#include "device/fast_math.h"
#include "device/integer.h"
#include "device/math.h"
#include "device/memory.h"
#include "device/min_max.h"
#include "device/ordered_atomics.h"
#include "device/refused.h"
#include "device/rounded_math.h"
#include "device/simd.h"
#include "device/synchronization.h"
#include "device/textures.h"
#include "device/warp.h"

#include "as_cuda.h"
