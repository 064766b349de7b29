#pragma once

#include <stdlib.h>

#include <hipify/api/nvrtc.h>
