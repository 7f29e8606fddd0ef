// What the host and the Schwarz kernel must agree on.
#pragma once

namespace kiln::kernel::schwarz {

/// A batch is one element for each SIMD lane.
struct Arguments {
  int first_batch, batches, components;
  float factor;          ///< Of the results.
  const int* indices;    ///< [batch][node][lane], or LineIndices: [batch][line]
  const float* weights;  ///< [batch][component][node][lane]
  const float* models;   ///< [batch][component][mass, then the stiffness of each direction][lane]
  long stride;           ///< Between the components of x and y.
  const float* x;
  float* y;
  float* results;  ///< Laid out like the weights. If given, it is written and y is not.
};

/// The length of a row in scratch memory. An odd one spreads the rows over the banks.
constexpr int padded(int nodes) { return nodes | 1; }

}  // namespace kiln::kernel::schwarz
