#error "cargo hipify has no NVSHMEM. Turn off the feature that needs it, or port that part to ROCm's rocSHMEM."
