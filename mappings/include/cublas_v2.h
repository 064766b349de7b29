#pragma once

#include <cublas_api.h>

#include <hipify/api/cublas_v2.h>

#define CUBLAS_V2_H_
