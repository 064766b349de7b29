#pragma once

#include <driver_types.h>

#include <hipify/api/texture_types.h>
