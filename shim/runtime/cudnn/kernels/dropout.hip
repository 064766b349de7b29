// Dropout's generator: SplitMix64, whose nth number needs no others. Its state is one word, in the caller's memory.

constexpr unsigned long STEP = 0x9e3779b97f4a7c15;

struct Draw {
  unsigned long* state;
  unsigned char* keeps;
  unsigned long count, seed;
  double rate;
};

__device__ inline unsigned long scrambled(unsigned long x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

KERNEL start(const Draw job) { *job.state = scrambled(job.seed + STEP); }

KERNEL draw(const Draw job) {
  FOR_EACH(index, job.count) job.keeps[index] = unsigned(scrambled(*job.state + index * STEP) >> 40) * 0x1p-24f >= float(job.rate);
}

KERNEL advance(const Draw job) { *job.state += job.count * STEP; }
