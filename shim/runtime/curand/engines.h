// One stream of each generator. It gives words, and numbers in (0, 1] that are cuRAND's to the last bit.

struct State {
  u32 words[6];
};

__device__ inline float unit_float(u32 word) { return word * 0x1p-32f + 0x1p-33f; }
__device__ inline double unit_double(u64 bits53) { return bits53 * 0x1p-53 + 0x1p-54; }

// For the engines whose words take every value.
template <class Engine> struct Whole {
  __device__ u32 next() { return static_cast<Engine*>(this)->word(); }
  __device__ float uniform(float) { return unit_float(next()); }
  __device__ double uniform(double) {
    const u64 low = next(), high = next();
    return unit_double(low ^ high << 21);
  }
};

struct Xorwow : Whole<Xorwow> {
  State state;

  __device__ u32 word() {
    const auto [a, b, c, d, e, counter] = state.words;
    const u32 mixed = a ^ a >> 2;
    state = {b, c, d, e, e ^ e << 4 ^ mixed ^ mixed << 1, counter + 362437};
    return state.words[4] + state.words[5];
  }
};

// The state is a counter of four words and a key of two. Each count gives four words, and a draw uses all of them.
struct Philox : Whole<Philox> {
  State state;
  u32 unused[4], unused_count = 0;

  __device__ u32 word() {
    if (unused_count == 0) count();
    const u32 first = unused[0];
    unused[0] = unused[1], unused[1] = unused[2], unused[2] = unused[3], unused_count--;
    return first;
  }

  __device__ void count() {
    auto [a, b, c, d, first_key, second_key] = state.words;
    for (int round = 0; round < 10; round++, first_key += 0x9e3779b9, second_key += 0xbb67ae85) {
      const u64 left = u64(a) * 0xd2511f53, right = u64(c) * 0xcd9e8d57;
      a = right >> 32 ^ b ^ first_key, b = right, c = left >> 32 ^ d ^ second_key, d = left;
    }
    unused[0] = a, unused[1] = b, unused[2] = c, unused[3] = d, unused_count = 4;
    if (++state.words[0] == 0) state.words[1]++;
  }
};

struct Mrg {
  static constexpr u64 first_modulus = 4294967087, second_modulus = 4294944443;
  State state;

  // From 1 to the first modulus.
  __device__ double step() {
    const auto [a, b, c, d, e, f] = state.words;
    const u32 first = (1403580ull * b + 810728 * (first_modulus - a)) % first_modulus;
    const u32 second = (527612ull * f + 1370589 * (second_modulus - d)) % second_modulus;
    state = {b, c, first, e, f, second};
    return u32(first > second ? first - second : first_modulus + first - second);
  }

  __device__ u32 word() { return step() * 1.000000048662; }
  template <class V> __device__ V uniform(V) { return step() * 2.3283065498378288e-10; }
};
