// A barrier in shared memory, at which threads arrive and later wait. These are PTX's `mbarrier` instructions.
#pragma once

#include "hipify/language.h"

typedef unsigned long __mbarrier_t, __mbarrier_token_t;

#define __HIPIFY_AT(barrier) "r"(unsigned(__cvta_generic_to_shared(barrier)))

__HIPIFY_BOTH unsigned __mbarrier_maximum_count() { return (1 << 15) - 1; }
__HIPIFY_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned count) {
  __asm__ volatile("mbarrier.init.shared.b64 [%0], %1;" : : __HIPIFY_AT(barrier), "r"(count) : "memory");
}
__HIPIFY_DEVICE void __mbarrier_inval(__mbarrier_t*) {}

#define __HIPIFY_ROW(name, instruction)                                                            \
  __HIPIFY_DEVICE __mbarrier_token_t name(__mbarrier_t* barrier) {                                 \
    __mbarrier_token_t token;                                                                      \
    __asm__ volatile(instruction ".shared.b64 %0, [%1];" : "=r"(token) : __HIPIFY_AT(barrier) : "memory"); \
    return token;                                                                                  \
  }
__HIPIFY_ROW(__mbarrier_arrive, "mbarrier.arrive")
__HIPIFY_ROW(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
#undef __HIPIFY_ROW

// A wait with a time limit may give up at once.
#define __HIPIFY_ROW(suffix, modifier, Phase, Operand)                                             \
  __HIPIFY_DEVICE bool __mbarrier_test_wait##suffix(__mbarrier_t* barrier, Phase phase) {          \
    unsigned ended;                                                                                \
    __asm__ volatile("{ .reg .pred p; mbarrier.test_wait" modifier ".shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" \
                     : "=r"(ended) : __HIPIFY_AT(barrier), "r"(Operand(phase)) : "memory");        \
    return ended;                                                                                  \
  }                                                                                                \
  __HIPIFY_DEVICE bool __mbarrier_try_wait##suffix(__mbarrier_t* barrier, Phase phase, unsigned) { \
    return __mbarrier_test_wait##suffix(barrier, phase);                                           \
  }
__HIPIFY_ROW(, "", __mbarrier_token_t, __mbarrier_token_t)
__HIPIFY_ROW(_parity, ".parity", bool, unsigned)
#undef __HIPIFY_ROW
#undef __HIPIFY_AT
