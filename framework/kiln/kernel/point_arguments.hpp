#pragma once

namespace kiln::kernel {

struct PointArguments {
  long count;
  double time;
  /// [number][point]. The numbers are x, then u, grad_u, known and grad_known as far as there are any.
  const double* in;
  /// Result c of point i goes to out[c * out_stride + places[i]], or without places to out[c * out_stride + i].
  double* out;
  long out_stride;
  const int* places;
  double element_volume;  ///< At every point.
  const void* context;
  const double* inputs;  ///< [input][point], of those that are attached to the function.
};

}  // namespace kiln::kernel
