#error "cargo hipify has no CUPTI. Turn off the feature that needs it, or port that part to ROCm's ROCprofiler."
