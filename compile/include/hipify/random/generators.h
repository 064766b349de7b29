// cuRAND's device generators. Their states have NVIDIA's layout and give NVIDIA's sequences.
#pragma once

#include "../../cuda_runtime.h"
#include "jumps.h"

// The second value of a Box-Muller pair waits here.
#define __HIPIFY_SPARE_NORMALS                                                                     \
  int boxmuller_flag, boxmuller_flag_double;                                                       \
  float boxmuller_extra;                                                                           \
  double boxmuller_extra_double;

typedef struct curandStateXORWOW { unsigned d, v[5]; __HIPIFY_SPARE_NORMALS } curandStateXORWOW_t, curandState_t, curandState;
typedef struct curandStateMRG32k3a { unsigned s1[3], s2[3]; __HIPIFY_SPARE_NORMALS } curandStateMRG32k3a_t;
typedef struct curandStatePhilox4_32_10 { uint4 ctr, output; uint2 key; unsigned STATE; __HIPIFY_SPARE_NORMALS } curandStatePhilox4_32_10_t;
#undef __HIPIFY_SPARE_NORMALS

// XORWOW: Marsaglia's xorshift on 160 bits, plus a counter.

namespace __hipify {
constexpr unsigned xorwow_increment = 362437;
}

__HIPIFY_BOTH unsigned curand(curandStateXORWOW_t* state) {
  __hipify::xorshift_step(state->v);
  return state->v[4] + (state->d += __hipify::xorwow_increment);
}
__HIPIFY_BOTH void skipahead(unsigned long long count, curandStateXORWOW_t* state) {
  __hipify::xorshift_jump(state->v, count, false);
  state->d += __hipify::xorwow_increment * unsigned(count);
}
__HIPIFY_BOTH void skipahead_sequence(unsigned long long count, curandStateXORWOW_t* state) { __hipify::xorshift_jump(state->v, count, true); }
__HIPIFY_BOTH void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandStateXORWOW_t* state) {
  const unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573, high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *state = {6615241 + low + high, {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}, 0, 0, 0, 0};
  skipahead_sequence(sequence, state);
  skipahead(offset, state);
}

// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw: a block cipher on a 128-bit counter.

__HIPIFY_BOTH uint4 curand_Philox4x32_10(uint4 block, uint2 key) {
  for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    const unsigned long long first = 0xd2511f53ull * block.x, second = 0xcd9e8d57ull * block.z;
    block = make_uint4(unsigned(second >> 32) ^ block.y ^ key.x, unsigned(second), unsigned(first >> 32) ^ block.w ^ key.y, unsigned(first));
  }
  return block;
}

namespace __hipify {
__HIPIFY_BOTH void philox_advance(curandStatePhilox4_32_10_t* state, unsigned __int128 blocks) {
  state->ctr = bit_cast<uint4>(bit_cast<unsigned __int128>(state->ctr) + blocks);
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}
__HIPIFY_BOTH unsigned word_at(uint4 block, unsigned index) { return index == 0 ? block.x : index == 1 ? block.y : index == 2 ? block.z : block.w; }
} // namespace __hipify

__HIPIFY_BOTH unsigned curand(curandStatePhilox4_32_10_t* state) {
  const unsigned word = __hipify::word_at(state->output, state->STATE);
  state->STATE = (state->STATE + 1) % 4;
  if (state->STATE == 0) __hipify::philox_advance(state, 1);
  return word;
}
__HIPIFY_BOTH uint4 curand4(curandStatePhilox4_32_10_t* state) {
  const uint4 earlier = state->output;
  __hipify::philox_advance(state, 1);
  const auto word = [&](unsigned index) { return __hipify::word_at(index < 4 ? earlier : state->output, index % 4); };
  return make_uint4(word(state->STATE), word(state->STATE + 1), word(state->STATE + 2), word(state->STATE + 3));
}
__HIPIFY_BOTH void skipahead(unsigned long long count, curandStatePhilox4_32_10_t* state) {
  const unsigned words = state->STATE + count % 4;
  state->STATE = words % 4;
  __hipify::philox_advance(state, count / 4 + words / 4);
}
__HIPIFY_BOTH void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10_t* state) {
  __hipify::philox_advance(state, (unsigned __int128)count << 64);
}
__HIPIFY_BOTH void curand_init(unsigned long long seed, unsigned long long sequence, unsigned long long offset, curandStatePhilox4_32_10_t* state) {
  *state = {{0, 0, unsigned(sequence), unsigned(sequence >> 32)}, {}, {unsigned(seed), unsigned(seed >> 32)}, 0, 0, 0, 0, 0};
  skipahead(offset, state);
}

// MRG32k3a, of L'Ecuyer: the difference of two recurrences of order three.

namespace __hipify {
typedef recurrence<4294967087u, 4294967087u - 810728, 1403580, 0> mrg_first;
typedef recurrence<4294944443u, 4294944443u - 1370589, 0, 527612> mrg_second;

__HIPIFY_BOTH void mrg_jump(curandStateMRG32k3a_t* state, unsigned long long count, int doublings) {
  mrg_first::jump(state->s1, count, doublings);
  mrg_second::jump(state->s2, count, doublings);
}
} // namespace __hipify

__HIPIFY_BOTH double curand_MRG32k3a(curandStateMRG32k3a_t* state) {
  const double difference = double(__hipify::mrg_first::step(state->s1)) - __hipify::mrg_second::step(state->s2);
  return difference > 0 ? difference : difference + __hipify::mrg_first::modulus;
}
__HIPIFY_BOTH unsigned curand(curandStateMRG32k3a_t* state) { return __hipify::saturate<unsigned>(curand_MRG32k3a(state) * 1.000000048662); }
__HIPIFY_BOTH void skipahead(unsigned long long count, curandStateMRG32k3a_t* state) { __hipify::mrg_jump(state, count, 0); }
__HIPIFY_BOTH void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a_t* state) { __hipify::mrg_jump(state, count, 76); }
__HIPIFY_BOTH void skipahead_sequence(unsigned long long count, curandStateMRG32k3a_t* state) { __hipify::mrg_jump(state, count, 127); }
__HIPIFY_BOTH void curand_init(unsigned long long seed, unsigned long long subsequence, unsigned long long offset, curandStateMRG32k3a_t* state) {
  const unsigned halves[2] = {seed ? unsigned(seed) ^ 0x55555555 : 1, seed ? unsigned(seed >> 32) ^ 0xaaaaaaaa : 1};
  *state = {};
  for (int i = 0; i < 3; i++) {
    state->s1[i] = __hipify::mrg_first::product(12345, halves[i % 2]);
    state->s2[i] = __hipify::mrg_second::product(12345, halves[1 - i % 2]);
  }
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}

// Sobol: the exclusive or of the direction vectors that the Gray code of the index selects.

namespace __hipify {
template <class Word> struct sobol_state { Word i, x, c, direction_vectors[8 * sizeof(Word)]; };
}
typedef struct curandStateSobol32 : __hipify::sobol_state<unsigned> {} curandStateSobol32_t;
typedef struct curandStateScrambledSobol32 : __hipify::sobol_state<unsigned> {} curandStateScrambledSobol32_t;
typedef struct curandStateSobol64 : __hipify::sobol_state<unsigned long long> {} curandStateSobol64_t;
typedef struct curandStateScrambledSobol64 : __hipify::sobol_state<unsigned long long> {} curandStateScrambledSobol64_t;

template <class Word> __HIPIFY_BOTH void skipahead(__hipify::exactly<Word> count, __hipify::sobol_state<Word>* state) {
  const Word index = state->i + count;
  for (Word changed = (index ^ index >> 1) ^ (state->i ^ state->i >> 1); changed; changed &= changed - 1)
    state->x ^= state->direction_vectors[__builtin_ctzll(changed)];
  state->i = index;
}
template <class Word> __HIPIFY_BOTH Word curand(__hipify::sobol_state<Word>* state) {
  const Word value = state->x;
  skipahead(1, state);
  return value;
}
template <class Word>
__HIPIFY_BOTH void curand_init(const __hipify::exactly<Word>* directions, __hipify::exactly<Word> scramble, __hipify::exactly<Word> offset,
                               __hipify::sobol_state<Word>* state) {
  state->i = 0, state->x = state->c = scramble;
  __builtin_memcpy(state->direction_vectors, directions, sizeof state->direction_vectors);
  skipahead(offset, state);
}
template <class Word>
__HIPIFY_BOTH void curand_init(const __hipify::exactly<Word>* directions, __hipify::exactly<Word> offset, __hipify::sobol_state<Word>* state) {
  curand_init(directions, 0, offset, state);
}
