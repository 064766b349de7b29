#include "../cutlass/cutlass.h"
