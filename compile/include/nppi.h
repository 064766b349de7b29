#include "npp.h"
