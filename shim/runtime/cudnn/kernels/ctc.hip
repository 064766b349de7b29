// Connectionist temporal classification, with one block for each sequence. Class 0 is the blank.
//
// A path's states are the labels with a blank around each. `paths` first holds the log-probability of reaching each
// state at each time, and then that of passing through it.

struct Ctc {
  long steps, batch, classes, most_states, has_softmax, skips_impossible;
  const int *labels, *label_lengths, *lengths;
  const Real* log_probabilities;
  Real *paths, *costs;
  Operand gradients;
};

constexpr Real NEVER = -__builtin_inff();

__device__ inline Real log_of_sum(Real x, Real y) {
  Real most = fmax(x, y);
  return most == NEVER ? x + y : most + log1p(exp(-fabs(x - y)));
}

__device__ inline void align(const Ctc& job, long sequence) {
  const int length = job.lengths[sequence], states = 2 * job.label_lengths[sequence] + 1;
  const int* labels = job.labels;
  for (int before = 0; before < sequence; before++) labels += job.label_lengths[before];
  auto class_of = [&](int state) { return state % 2 ? labels[state / 2] : 0; };
  auto emitted = [&](int t, int c) { return job.log_probabilities[(t * job.batch + sequence) * job.classes + c]; };
  // Two more rows hold what is still to come, for this time and the next.
  auto row = [&](int t) { return job.paths + (sequence * (job.steps + 2) + t) * job.most_states; };
  auto gathered = [&](const Real* from, int state, int direction) {
    Real sum = from[state];
    int near = state + direction, far = near + direction;
    if (near >= 0 && near < states) sum = log_of_sum(sum, from[near]);
    if (far >= 0 && far < states && class_of(far) != class_of(state)) sum = log_of_sum(sum, from[far]);
    return sum;
  };

  // Lengths and labels in device memory reach this unchecked.
  bool is_valid = length >= 0 && length <= job.steps && states > 0 && states <= job.most_states;
  for (int state = 1; is_valid && state < states; state += 2) is_valid = unsigned(class_of(state)) < job.classes;

  Real total = NEVER;
  if (is_valid && length > 0) {
    for (int t = 0; t < length; t++) {
      for (int state = threadIdx.x; state < states; state += BLOCK)
        row(t)[state] = (t ? gathered(row(t - 1), state, -1) : state < 2 ? 0 : NEVER) + emitted(t, class_of(state));
      __syncthreads();
    }
    total = log_of_sum(row(length - 1)[states - 1], states > 1 ? row(length - 1)[states - 2] : NEVER);
    __syncthreads();
  }
  const bool is_possible = total != NEVER;
  // cuDNN takes a sequence without labels as certain.
  if (states == 1) total = 0;
  if (threadIdx.x == 0) job.costs[sequence] = !is_valid ? __builtin_nanf("") : is_possible ? 0 - total : 0;
  if (!job.gradients.data || (!is_possible && job.skips_impossible)) return;

  for (int t = length - 1; is_possible && t >= 0; t--) {
    for (int state = threadIdx.x; state < states; state += BLOCK) {
      Real rest = t < length - 1 ? gathered(row(job.steps + (t + 1) % 2), state, 1) : state >= states - 2 ? 0 : NEVER;
      row(job.steps + t % 2)[state] = rest + emitted(t, class_of(state));
      row(t)[state] += rest;
    }
    __syncthreads();
  }
  // As in cuDNN, the gradient past a sequence's end stays as it is.
  for (long index = threadIdx.x; index < (is_possible ? length : job.steps) * job.classes; index += BLOCK) {
    int t = index / job.classes, c = index % job.classes;
    Real gradient = 0;
    if (is_possible) {
      Real share = 0, probability = exp(emitted(t, c));
      for (int state = 0; state < states; state++)
        if (class_of(state) == c) share += exp(row(t)[state] - total);
      // Without softmax too, cuDNN gives a label that no path takes its probability.
      gradient = job.has_softmax || (share == 0 && c > 0) ? probability - share : -share / probability;
    }
    const long* strides = job.gradients.strides;
    job.gradients.store(t * strides[0] + sequence * strides[1] + c * strides[2], gradient);
  }
}

KERNEL loss(const Ctc job) {
  for (long sequence = blockIdx.x; sequence < job.batch; sequence += gridDim.x) align(job, sequence);
}

struct Upload {
  int* to;
  long count;
  int numbers[960];
};

KERNEL upload(const Upload job) {
  FOR_EACH(index, job.count) job.to[index] = job.numbers[index];
}
