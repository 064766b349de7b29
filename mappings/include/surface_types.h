#pragma once

#include <driver_types.h>

#include <hipify/api/surface_types.h>
