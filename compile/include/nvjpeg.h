#error "cargo hipify has no nvJPEG. Turn off the feature that needs it, or port that part to ROCm's rocJPEG."
