#error "cargo hipify has no cuTENSOR. Turn off the feature that needs it, or port that part to ROCm's hipTensor."
