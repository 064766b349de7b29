// Hides the macros that give HIP away, so that a program's own HIP branches stay off.
#pragma once

#undef __HIP__
#undef __HIPCC__
#undef __HIP_DEVICE_COMPILE__
#undef __AMD__
#undef __AMDGPU__
#undef __AMDGCN__
#undef __AMDGCN_WAVEFRONT_SIZE
#undef __AMDGCN_WAVEFRONT_SIZE__
#undef __GFX9__
#undef __GFX10__
#undef __GFX11__
#undef __GFX12__

// A program on HIP's host API includes ROCm's library headers itself, and they need this one.
#if !defined(__HIPIFY_HIP_HOST_API__)
#undef __HIP_PLATFORM_AMD__
#endif
