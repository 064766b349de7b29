#pragma once

#include <cuda_runtime_api.h>
#include <cudnn_version.h>
#include <stdbool.h>

#include <hipify/api/cudnn.h>

#define CUDNN_H_
#define CUDNNWINAPI
#define CUDNN_STATUS_CATEGORY(status) ((status) / 1000 * 1000)
#define CUDNN_STATUS_SPECIFIC_ERROR(status) ((status) % 1000)
