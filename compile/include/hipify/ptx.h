// What each PTX instruction computes. Code that the `hipify-ptx` crate generates calls these routines; its table says
// which. A routine takes the modifiers as `F`, then the instruction's types, and returns the destination.
#pragma once

#include "ptx/barriers.h"
#include "ptx/bits.h"
#include "ptx/compare.h"
#include "ptx/convert.h"
#include "ptx/floats.h"
#include "ptx/integers.h"
#include "ptx/matrix.h"
#include "ptx/memory.h"
#include "ptx/video.h"
#include "ptx/warp.h"
