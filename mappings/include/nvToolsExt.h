#pragma once

/* NVTX only marks ranges for a profiler, so every function does nothing. */
#pragma GCC system_header

#include <hipify/api/nvToolsExt.h>

#define NVTX_VERSION 3
