// Pooling of tensors with five axes: batch, channel and three in space.

enum Mode : long { Maximum, AverageOfWindow, AverageOfValues, PlaceOfMaximum };

struct Position {
  long at[5];

  __device__ long offset(const Operand& tensor) const {
    long sum = 0;
    for (int axis = 0; axis < 5; axis++) sum += at[axis] * tensor.strides[axis];
    return sum;
  }
};

// The positions from `first` to before `end`, in space.
struct Box {
  long first[3], end[3];

  template <class Visit> __device__ void for_each(Position p, Visit visit) const {
    for (p.at[2] = first[0]; p.at[2] < end[0]; p.at[2]++)
      for (p.at[3] = first[1]; p.at[3] < end[1]; p.at[3]++)
        for (p.at[4] = first[2]; p.at[4] < end[2]; p.at[4]++) visit(p);
  }
};

struct Pooling {
  long count, large[5], small[5], window[3], padding[3], end_padding[3], step[3];
  Mode mode;
  long keeps_nan;
  Operand source, places;
  Target target;

  // Neighbouring threads write neighbouring elements in both of the usual layouts.
  __device__ Position position(unsigned long index, const long (&dims)[5]) const {
    Position p;
    bool has_channels_last = target.strides[1] == 1;
    auto take = [&](int axis) { p.at[axis] = index % dims[axis], index /= dims[axis]; };
    if (has_channels_last) take(1);
    take(4), take(3), take(2);
    if (!has_channels_last) take(1);
    p.at[0] = index;
    return p;
  }

  __device__ Box window_of(Position output) const {
    Box box;
    for (int i = 0; i < 3; i++) {
      long start = output.at[i + 2] * step[i] - padding[i];
      box.first[i] = max(start, 0l), box.end[i] = min(start + window[i], large[i + 2]);
    }
    return box;
  }

  __device__ Box windows_over(Position input) const {
    Box box;
    for (int i = 0; i < 3; i++) {
      long padded = input.at[i + 2] + padding[i];
      box.first[i] = padded < window[i] ? 0 : (padded - window[i]) / step[i] + 1;
      box.end[i] = min(padded / step[i] + 1, small[i + 2]);
    }
    return box;
  }

  __device__ Real divisor(Position output) const {
    Box box = window_of(output);
    long size = 1;
    for (int i = 0; i < 3; i++) {
      long to_padded_end = padding[i] + large[i + 2] + end_padding[i] - output.at[i + 2] * step[i];
      size *= max(mode == AverageOfWindow ? min(window[i], to_padded_end) : box.end[i] - box.first[i], 0l);
    }
    return size;
  }

  __device__ long place(Position input) const { return (input.at[2] * large[3] + input.at[3]) * large[4] + input.at[4]; }
};

// cuDNN's search for a maximum starts from the lowest finite value.
constexpr Real LOWEST = sizeof(Real) == 4 ? -__FLT_MAX__ : -__DBL_MAX__;

KERNEL forward(const Pooling job) {
  FOR_EACH(index, job.count) {
    Position output = job.position(index, job.small);
    Real sum = 0, best = LOWEST;
    long place = -1;
    job.window_of(output).for_each(output, [&](Position input) {
      Real value = job.source.load(input.offset(job.source));
      bool wins = value > best || (job.keeps_nan && value != value && best == best);
      sum += value;
      if (wins) best = value;
      if (wins || place < 0) place = job.place(input);
    });
    if (job.mode == PlaceOfMaximum) ((long*)job.places.data)[output.offset(job.places)] = place;
    else job.target.blend(output.offset(job.target), job.mode == Maximum ? best : sum / job.divisor(output));
  }
}

KERNEL backward(const Pooling job) {
  FOR_EACH(index, job.count) {
    Position input = job.position(index, job.large);
    Real sum = 0;
    job.windows_over(input).for_each(input, [&](Position output) {
      Real gradient = job.source.load(output.offset(job.source));
      if (job.mode != Maximum) sum += gradient / job.divisor(output);
      else if (((long*)job.places.data)[output.offset(job.places)] == job.place(input)) sum += gradient;
    });
    job.target.blend(input.offset(job.target), sum);
  }
}
