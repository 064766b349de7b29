#error "cargo hipify has no cuSOLVER. Turn off the feature that needs it, or port that part to ROCm's hipSOLVER."
