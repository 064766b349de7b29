#pragma once

#include <host_defines.h>
#include <limits.h>
#include <vector_types.h>

#include <hipify/api/uuid.h>
#include <hipify/api/driver_types.h>

#define __DRIVER_TYPES_H__
#define CUDART_CB
