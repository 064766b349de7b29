#error "cargo hipify has no cuBLASXt. Turn off the feature that needs it, or port that part to ROCm's hipBLAS."
