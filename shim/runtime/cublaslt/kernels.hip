// What cuBLASLt does around a product. V is the type that a kernel computes in.

enum class Activation : i32 { none, relu, gelu, relu_gradient, gelu_gradient };

struct Finish {
  Matrix sums, c, d, bias, aux;
  Factor alpha, beta;
  Matrix a_scale, b_scale;
  const float *c_scale, *d_scale, *aux_scale;
  u32 *d_largest, *aux_largest;
  Activation activation;
  bool keeps_sums;
};

struct Addition {
  Factor factors[2];
  Matrix terms[2], sum;
};

struct Pair {
  Matrix from, to;
};

// GELU is x times this, in its approximation by tanh.
template <class V> __device__ V gelu_gate(V x) { return 1 / (1 + exp(V(-1.5957691216057308) * x * (1 + V(0.044715) * x * x))); }

template <class V> __device__ V gelu_slope(V x) {
  const V gate = gelu_gate(x);
  return gate + gate * (1 - gate) * V(1.5957691216057308) * x * (1 + V(3 * 0.044715) * x * x);
}

__device__ inline float scale(const float* factor) { return factor ? *factor : 1; }

// Floats without a sign are in the order of their bits. Most threads find a larger one there, and need no atomic.
__device__ inline void raise(u32* largest, float value) {
  const u32 bits = __builtin_bit_cast(u32, __builtin_fabsf(value));
  if (largest && bits > __atomic_load_n(largest, __ATOMIC_RELAXED)) atomicMax(largest, bits);
}

template <class V> __device__ __forceinline__ void finish(const Finish& it) {
  FOR_EACH(number, it.d.count()) {
    const Place at = it.d.place(number);
    V x = it.alpha.times<V>(it.sums, at) * it.a_scale.get<V>(at, 1) * it.b_scale.get<V>(at, 1);
    x += it.beta.times<V>(it.c, at) * scale(it.c_scale) + it.bias.get<V>(at);
    if (it.activation == Activation::relu_gradient) {
      const i64 bit = it.aux.index(at);
      if (!(((const u8*)it.aux.data)[bit >> 3] >> (bit & 7) & 1)) x = 0;
    }
    if (it.activation == Activation::gelu_gradient) x *= gelu_slope(it.aux.get<V>(at));
    if (it.keeps_sums) it.sums.set(at, x);
    if (it.activation == Activation::relu && x < 0) x = 0;
    if (it.activation == Activation::gelu) {
      if (it.aux.data) it.aux.set<V>(at, x * scale(it.aux_scale));
      raise(it.aux_largest, x);
      x *= gelu_gate(x);
    }
    raise(it.d_largest, x);
    it.d.set<V>(at, x * scale(it.d_scale));
  }
}

template <class V> __device__ __forceinline__ void add(const Addition& it) {
  FOR_EACH(number, it.sum.count()) {
    const Place at = it.sum.place(number);
    it.sum.set(at, it.factors[0].times<V>(it.terms[0], at) + it.factors[1].times<V>(it.terms[1], at));
  }
}

// One thread for each row sums in the same order on every run.
template <class V> __device__ __forceinline__ void sum_rows(const Pair& it) {
  FOR_EACH(number, it.to.count()) {
    const Place at = it.to.place(number);
    V sum = 0;
    for (i64 column = 0; column < it.from.columns; column++) sum += it.from.get<V>({at.row, column, at.batch});
    it.to.set(at, sum);
  }
}

// `to` has a row for each byte, and steps that count bits.
KERNEL mask(Pair it) {
  FOR_EACH(number, it.to.count()) {
    Place at = it.to.place(number);
    at.row *= 8;
    u8* byte = (u8*)it.to.data + it.to.index(at) / 8;
    u8 bits = *byte;
    for (int bit = 0; bit < 8 && at.row < it.from.rows; bit++, at.row++) {
      bits = (bits & ~(1 << bit)) | (it.from.get<double>(at) >= 0) << bit;
    }
    *byte = bits;
  }
}

KERNEL relu(Matrix it) {
  FOR_EACH(number, it.count()) {
    const Place at = it.place(number);
    if (it.get<float>(at) < 0) it.set(at, 0.f);
  }
}

KERNEL finish_f32(Finish it) { finish<float>(it); }
KERNEL finish_f64(Finish it) { finish<double>(it); }
KERNEL add_f32(Addition it) { add<float>(it); }
KERNEL add_f64(Addition it) { add<double>(it); }
KERNEL sum_rows_f32(Pair it) { sum_rows<float>(it); }
KERNEL sum_rows_f64(Pair it) { sum_rows<double>(it); }
