// Applies the formula `CHOSEN` to `INPUTS` tensors at every position, and may fold the results with `FOLD`.

constexpr int MAX_INPUTS = 6;

struct Map {
  long count, rank, dims[MAX_RANK];
  double parameters[3];
  Operand inputs[MAX_INPUTS];
  Target target;

  // Calls `visit(axis, coordinate)` for each axis of the position with this number.
  template <class Visit> __device__ void locate(unsigned long index, Visit visit) const {
    for (int axis = rank - 1; axis > 0; axis--) {
      unsigned long rest = index >> 32 || dims[axis] >> 32 ? index / dims[axis] : unsigned(index) / unsigned(dims[axis]);
      visit(axis, index - rest * dims[axis]);
      index = rest;
    }
    visit(0, index);
  }

  __device__ Real evaluate(long index) const {
    long offsets[INPUTS] = {};
    locate(index, [&](int axis, long coordinate) {
      for (int i = 0; i < INPUTS; i++) offsets[i] += coordinate * inputs[i].strides[axis];
    });
    Real v[MAX_INPUTS] = {};
#pragma unroll
    for (int i = 0; i < INPUTS; i++) v[i] = inputs[i].load(offsets[i]);
    return formulas::CHOSEN(v[0], v[1], v[2], v[3], v[4], v[5], parameters[0], parameters[1], parameters[2]);
  }

  __device__ void write(long index, Real result) const {
    long offset = 0;
    locate(index, [&](int axis, long coordinate) { offset += coordinate * target.strides[axis]; });
    target.blend(offset, result);
  }
};

#ifndef FOLD

KERNEL map(const Map job) {
  FOR_EACH(index, job.count) job.write(index, job.evaluate(index));
}

#else

enum Fold { Sum, RootOfSum, Product, Least, Greatest };

// What some of the values fold to, and which of them is the extreme one. Of no values, the index is -1.
struct Partial {
  Real value;
  long index;
};

// Each run of `length` positions folds to one result. `lanes` threads in each of `splits` blocks share a run. If it is
// split, one launch writes partial results `to` memory, and a second folds `from` there.
struct Folding {
  Map map;
  long length, lanes, splits, lanes_are_adjacent, keeps_nan;
  const Partial* from;
  Partial* to;
  int* indices;

  __device__ Partial combine(Partial x, Partial y) const {
    if (x.index < 0 || y.index < 0) return x.index < 0 ? y : x;
    if (FOLD < Least) return {FOLD == Product ? x.value * y.value : x.value + y.value, 0};
    bool x_is_nan = x.value != x.value, y_is_nan = y.value != y.value;
    if (x_is_nan != y_is_nan) return x_is_nan == bool(keeps_nan) ? x : y;
    if (x_is_nan || x.value == y.value) return x.index < y.index ? x : y;
    return (x.value < y.value) == (FOLD == Least) ? x : y;
  }
};

KERNEL fold(const Folding job) {
  __shared__ Partial partials[BLOCK];
  const int lanes = job.lanes, runs_per_block = BLOCK / lanes, thread = threadIdx.x;
  const int lane = job.lanes_are_adjacent ? thread % lanes : thread / runs_per_block;
  const int place = job.lanes_are_adjacent ? thread / lanes : thread % runs_per_block;
  const long runs = job.map.count / job.length, length = job.from ? job.splits : job.length;
  const long splits = job.to ? job.splits : 1;

  for (long block = blockIdx.x; block / splits * runs_per_block < runs; block += gridDim.x) {
    long run = block / splits * runs_per_block + place, split = block % splits;
    Partial& mine = partials[place * lanes + lane];
    Partial result = {0, -1};
    for (long i = split * lanes + lane; run < runs && i < length; i += splits * lanes)
      result = job.combine(result, job.from ? job.from[run * length + i] : Partial{job.map.evaluate(run * length + i), i});
    for (int half = lanes / 2; half > 0; half /= 2) {
      mine = result;
      __syncthreads();
      if (lane < half) result = job.combine(result, (&mine)[half]);
      __syncthreads();
    }
    if (lane > 0 || run >= runs) continue;
    if (job.to) {
      job.to[run * job.splits + split] = result;
    } else {
      job.map.write(run * job.length, FOLD == RootOfSum ? sqrt(result.value) : result.value);
      if (job.indices) job.indices[run] = result.index;
    }
  }
}

#endif
