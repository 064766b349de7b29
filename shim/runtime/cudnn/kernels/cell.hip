// One time step of a recurrent layer, once the matrix products are done. The gates are in cuDNN's order.

enum Cell : long { Relu, Tanh, Lstm, Gru };

struct Step {
  Cell cell;
  long batch, hidden, gates, time;
  double least, most;
  const Real* lengths;
  // What the input and the previous state contribute to each gate, biases included.
  const Real *input, *recurrent;
  const Real *h_before, *c_before;
  Real *h_after, *c_after;
  // `dh` and `dc` are carried from step to step. The product with the recurrent weights is added to `dh` afterwards.
  const Real* dy;
  Real *dh, *dc, *d_input, *d_recurrent;

  __device__ Real clipped(Real c) const { return c < Real(least) ? Real(least) : c > Real(most) ? Real(most) : c; }
  __device__ Real unless_clipped(Real c, Real gradient) const { return c < Real(least) || c > Real(most) ? 0 : gradient; }
};

// One hidden unit of one sequence.
struct Unit {
  const Step& step;
  long index;

  __device__ bool has_ended() const { return step.time >= step.lengths[index / step.hidden]; }
  __device__ long at(int gate) const { return (index / step.hidden * step.gates + gate) * step.hidden + index % step.hidden; }
  __device__ Real sum(int gate) const { return step.input[at(gate)] + step.recurrent[at(gate)]; }
  __device__ Real gate(int gate) const { return sigmoid(sum(gate)); }
  __device__ Real candidate() const { return tanh(step.input[at(2)] + gate(0) * step.recurrent[at(2)]); }
  __device__ void set_gradient(int gate, Real value) const { step.d_input[at(gate)] = step.d_recurrent[at(gate)] = value; }
};

KERNEL forward(const Step step) {
  FOR_EACH(index, step.batch * step.hidden) {
    Unit unit = {step, index};
    Real h = step.h_before ? step.h_before[index] : 0;
    if (unit.has_ended()) {
      if (step.cell == Lstm) step.c_after[index] = step.c_before[index];
    } else if (step.cell == Lstm) {
      Real c = step.c_after[index] = unit.gate(1) * step.clipped(step.c_before[index]) + unit.gate(0) * tanh(unit.sum(2));
      h = unit.gate(3) * tanh(step.clipped(c));
    } else if (step.cell == Gru) {
      h = (1 - unit.gate(1)) * unit.candidate() + unit.gate(1) * h;
    } else {
      h = step.cell == Tanh ? tanh(unit.sum(0)) : unit.sum(0) < 0 ? 0 : unit.sum(0);
    }
    step.h_after[index] = h;
  }
}

KERNEL backward(const Step step) {
  FOR_EACH(index, step.batch * step.hidden) {
    Unit unit = {step, index};
    Real dh = step.dh[index] + (step.dy ? step.dy[index] : 0), carried = 0;
    if (unit.has_ended()) {
      for (int gate = 0; gate < step.gates; gate++) unit.set_gradient(gate, 0);
      carried = dh;
    } else if (step.cell == Lstm) {
      Real in = unit.gate(0), forget = unit.gate(1), fresh = tanh(unit.sum(2)), out = unit.gate(3);
      Real before = step.c_before[index], after = step.c_after[index], shown = tanh(step.clipped(after));
      Real dc = step.dc[index] + step.unless_clipped(after, dh * out * (1 - shown * shown));
      unit.set_gradient(0, dc * fresh * in * (1 - in));
      unit.set_gradient(1, dc * step.clipped(before) * forget * (1 - forget));
      unit.set_gradient(2, dc * in * (1 - fresh * fresh));
      unit.set_gradient(3, dh * shown * out * (1 - out));
      step.dc[index] = step.unless_clipped(before, dc * forget);
    } else if (step.cell == Gru) {
      Real reset = unit.gate(0), update = unit.gate(1), fresh = unit.candidate();
      Real d_fresh = dh * (1 - update) * (1 - fresh * fresh);
      unit.set_gradient(0, d_fresh * step.recurrent[unit.at(2)] * reset * (1 - reset));
      unit.set_gradient(1, dh * (step.h_before[index] - fresh) * update * (1 - update));
      step.d_input[unit.at(2)] = d_fresh, step.d_recurrent[unit.at(2)] = d_fresh * reset;
      carried = dh * update;
    } else {
      Real h = step.h_after[index];
      unit.set_gradient(0, step.cell == Tanh ? dh * (1 - h * h) : h > 0 ? dh : 0);
    }
    step.dh[index] = carried;
  }
}
