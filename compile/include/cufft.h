#error "cargo hipify has no cuFFT. Turn off the feature that needs it, or port that part to ROCm's hipFFT."
