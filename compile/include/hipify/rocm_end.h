// Undoes `rocm_begin.h`.

__HIPIFY_EACH_ROCM_MACRO(pop_macro)
