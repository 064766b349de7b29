#error "cargo hipify has no NPP. Turn off the feature that needs it, or port that part to ROCm's RPP."
