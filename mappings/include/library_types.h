#pragma once

#include <hipify/api/library_types.h>
