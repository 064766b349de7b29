#pragma once

#include <driver_types.h>

#include <hipify/api/cuda_profiler_api.h>
