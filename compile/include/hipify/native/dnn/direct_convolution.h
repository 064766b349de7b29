// Convolution by its definition, for doubles and where MIOpen has no kernel that it can build. It is slow.
#pragma once

#include "convolution_descriptor.h"
#include "job.h"

namespace hipify {
namespace dnn {
namespace direct {

// `b` has the filter, or `dy` for the filter's gradient. `for_each_place` goes over its spatial axes.
inline Formula formula(Job& job, const Convolution& convolution, int groups, const char* body) {
  std::vector<int> numbers = {groups, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1};
  job.require(convolution.pads.size() <= 3);
  for (size_t axis = 0; axis < convolution.pads.size() && axis < 3; axis++) {
    numbers[2 + axis] = convolution.pads[axis], numbers[5 + axis] = convolution.strides[axis];
    numbers[8 + axis] = convolution.dilations[axis];
  }
  const std::string shared = R"(
    const int groups = n[0], *pad = n, *stride = n + 3, *dilation = n + 6; // By axis, so from 2 on.
    Real sum = 0;
    Position in_a = here, in_b = here;
    const auto for_each_place = [&](auto place_in_a) {
      for (in_b.at[2] = 0; in_b.at[2] < b.of.sizes[2]; in_b.at[2]++)
        for (in_b.at[3] = 0; in_b.at[3] < b.of.sizes[3]; in_b.at[3]++)
          for (in_b.at[4] = 0; in_b.at[4] < b.of.sizes[4]; in_b.at[4]++) {
            bool is_inside = true;
            for (int axis = 2; axis < 5; axis++)
              is_inside &= unsigned(in_a.at[axis] = place_in_a(axis)) < unsigned(a.of.sizes[axis]);
            if (is_inside) sum += a(in_a) * b(in_b);
          }
    };
  )";
  return {shared + body + "return sum;", 0, 0, 0, numbers};
}

// Of `x` and `w`.
constexpr const char* forward = R"(
  const int channels = b.of.sizes[1], group = here.at[1] / (b.of.sizes[0] / groups);
  for (int channel = 0; channel < channels; channel++) {
    in_a.at[1] = group * channels + channel, in_b.at[0] = here.at[1], in_b.at[1] = channel;
    for_each_place([&](int i) { return here.at[i] * stride[i] - pad[i] + in_b.at[i] * dilation[i]; });
  }
)";

// Of `dy` and `w`.
constexpr const char* backward_data = R"(
  const int filters = b.of.sizes[0] / groups, group = here.at[1] / b.of.sizes[1];
  for (int filter = 0; filter < filters; filter++) {
    in_a.at[1] = in_b.at[0] = group * filters + filter, in_b.at[1] = here.at[1] % b.of.sizes[1];
    for_each_place([&](int i) {
      const int start = here.at[i] + pad[i] - in_b.at[i] * dilation[i];
      return start % stride[i] ? -1 : start / stride[i];
    });
  }
)";

// Of `x` and `dy`.
constexpr const char* backward_weights = R"(
  const int group = here.at[0] / (b.of.sizes[1] / groups);
  for (int sample = 0; sample < b.of.sizes[0]; sample++) {
    in_a.at[0] = in_b.at[0] = sample, in_b.at[1] = here.at[0];
    in_a.at[1] = group * (a.of.sizes[1] / groups) + here.at[1];
    for_each_place([&](int i) { return in_b.at[i] * stride[i] - pad[i] + here.at[i] * dilation[i]; });
  }
)";

} // namespace direct
} // namespace dnn
} // namespace hipify
