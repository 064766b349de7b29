#error "cargo hipify has no CUTLASS. Turn off the feature that needs it, or port that part to ROCm's Composable Kernel."
