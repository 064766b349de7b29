#pragma once

#include <cuda.h>

#include <hipify/api/cudaProfiler.h>
