#error "cargo hipify has no NCCL. Turn off the feature that needs it, or port that part to ROCm's RCCL."
