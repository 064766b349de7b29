// Makes each distribution's values from a generator's words, as cuRAND does. V is float or double.

enum class Shape : i32 { bits, uniform, normal, log_normal, poisson };

struct Request {
  Shape shape;
  u32 bytes;
  double mean, deviation, at_mode, up_to_mode;
  void* output;
  u64 count;

  // An index before the first wraps round, and is left out like one after the last.
  template <class T> __device__ void put(u64 index, T value) const {
    if (index < count) ((T*)output)[index] = value;
  }

  template <class V> __device__ void put_normal(u64 index, V standard) const {
    const V value = standard * V(deviation) + V(mean);
    put<V>(index, shape == Shape::log_normal ? exp(value) : value);
  }

  // The least value that has this much probability at or below it.
  __device__ u32 poisson(u32 word) const {
    const double wanted = word * 0x1p-32 + 0x1p-33;
    double at = at_mode, up_to = up_to_mode;
    u32 value = mean;
    while (value > 0 && up_to - at >= wanted) up_to -= at, at *= value-- / mean;
    while (up_to < wanted && at > 0) at *= mean / ++value, up_to += at;
    return value;
  }
};

struct Turns {
  State* states;
  u64 streams, first_stream, draws;
  u32 values_per_draw, skipped;
};

struct Drawing {
  Request request;
  Turns turns;
};

template <class Word> struct Conversion {
  Request request;
  const Word* words;
};

// Puts one value at `index`, or two by Box and Muller's method, and says how many.
template <class V, class Engine> __device__ __forceinline__ int draw_real(const Request& it, Engine& engine, u64 index) {
  const V first = engine.uniform(V());
  if (it.shape == Shape::uniform) return it.put(index, first), 1;
  const V radius = sqrt(-2 * log(first)), half_turns = 2 * engine.uniform(V());
  it.put_normal<V>(index, radius * (sizeof(V) == 4 ? sinpif(half_turns) : sinpi(half_turns)));
  it.put_normal<V>(index + 1, radius * (sizeof(V) == 4 ? cospif(half_turns) : cospi(half_turns)));
  return 2;
}

template <class Engine> __device__ __forceinline__ int draw(const Request& it, Engine& engine, u64 index) {
  if (it.shape != Shape::bits && it.shape != Shape::poisson) {
    return it.bytes == 4 ? draw_real<float>(it, engine, index) : draw_real<double>(it, engine, index);
  }
  const u32 word = engine.word();
  return it.put(index, it.shape == Shape::bits ? word : it.poisson(word)), 1;
}

// A draw that the call leaves unfinished is made again by the next.
template <class Engine> __device__ __forceinline__ void take_turns(const Request& it, const Turns& turns) {
  FOR_EACH(first, turns.draws < turns.streams ? turns.draws : turns.streams) {
    State& stored = turns.states[u32(turns.first_stream + first) % u32(turns.streams)];
    Engine engine;
    State finished = engine.state = stored;
    for (u64 turn = first; turn < turns.draws; turn += turns.streams) {
      const u64 start = turn * turns.values_per_draw - turns.skipped;
      for (u32 value = 0; value < turns.values_per_draw;) value += draw(it, engine, start + value);
      if (start + turns.values_per_draw <= it.count) finished = engine.state;
    }
    stored = finished;
  }
}

KERNEL xorwow(Drawing it) { take_turns<Xorwow>(it.request, it.turns); }
KERNEL philox(Drawing it) { take_turns<Philox>(it.request, it.turns); }
KERNEL mrg(Drawing it) { take_turns<Mrg>(it.request, it.turns); }

// The inverse of the normal distribution, at the middle of one of 2^width equal parts. It is exact in both tails.
template <class V> __device__ V standard_normal(u64 part, int width) {
  const u64 parts = 1ull << width;
  const bool is_upper = part > parts / 2;
  const V twice_tail = 2 * (V(is_upper ? parts - 1 - part : part) + V(0.5)) / V(parts);
  const V size = V(1.4142135623730951) * (sizeof(V) == 4 ? erfcinvf(twice_tail) : erfcinv(twice_tail));
  return is_upper ? size : -size;
}

template <class Word> __device__ __forceinline__ void convert(const Request& it, const Word* words) {
  constexpr bool is_long = sizeof(Word) == 8;
  FOR_EACH(index, it.count) {
    const u64 word = words[index], finest = is_long ? word >> 11 : word;
    const u32 high = is_long ? word >> 32 : word;
    if (it.shape == Shape::poisson) it.put(index, it.poisson(high));
    else if (it.shape == Shape::uniform && it.bytes == 4) it.put(index, unit_float(high));
    else if (it.shape == Shape::uniform) it.put(index, is_long ? unit_double(finest) : (high + 1.0) * 0x1p-32);
    else if (it.bytes == 4) it.put_normal(index, standard_normal<float>(high, 32));
    else it.put_normal(index, standard_normal<double>(finest, is_long ? 53 : 32));
  }
}

KERNEL from_words(Conversion<u32> it) { convert(it.request, it.words); }
KERNEL from_long_words(Conversion<u64> it) { convert(it.request, it.words); }
