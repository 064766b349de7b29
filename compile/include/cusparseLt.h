#error "cargo hipify has no cuSPARSELt. Turn off the feature that needs it, or port that part to ROCm's hipSPARSELt."
