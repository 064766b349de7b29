#error "cargo hipify has no NVML. Turn off the feature that needs it, or port that part to ROCm's AMD SMI."
