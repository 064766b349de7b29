#error "cargo hipify has no cuFile. Turn off the feature that needs it, or port that part to ROCm's hipFile."
