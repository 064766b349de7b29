/* hipDNN. */
#pragma once

#include "dnn/version.h"
#include "runtime.h"

#include <hipdnn_backend.h>
