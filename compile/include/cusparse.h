#error "cargo hipify has no cuSPARSE. Turn off the feature that needs it, or port that part to ROCm's hipSPARSE."
