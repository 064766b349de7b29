#pragma once

#include <cublas_api.h>
#include <stdio.h>

#include <hipify/api/cublasLt.h>
