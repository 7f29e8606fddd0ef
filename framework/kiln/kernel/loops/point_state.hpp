#pragma once

namespace kiln::kernel {

/// Sets each element's own nodes from point data, through a table that is applied along each direction of a product
/// cell, or once on any other. Entry i is [component][node][item].
struct FitToNodes {
  const double* data;
  const double* table;  ///< [node][point]
  const int* elements;  ///< [item], or -1 for padding.
  long items, component_stride;
  int nodes, points, passes, components, interleave, element_stride;
  double* values;

  void operator()(long i) const {
    const long item = i % items;
    if (elements[item] < 0) return;
    const int along_y = passes > 1 ? points : 1, along_z = passes > 2 ? points : 1;
    const int all_nodes = nodes * (passes > 1 ? nodes : 1) * (passes > 2 ? nodes : 1);
    const long node = i / items % all_nodes, component = i / items / all_nodes;
    const double *x = table + node % nodes * points, *y = table + node / nodes % nodes * points;
    const double* z = table + node / nodes / nodes * points;

    // See PointNumbers for the order.
    const long count = static_cast<long>(points) * along_y * along_z;
    const double* next = data + (item / interleave * components + component) * count * interleave + item % interleave;
    double sum = 0;
    for (int a = 0; a < points; ++a) {
      for (int c = 0; c < along_z; ++c) {
        double line = 0;
        for (int b = 0; b < along_y; ++b, next += interleave) line += (passes > 1 ? y[b] : 1) * *next;
        sum += x[a] * (passes > 2 ? z[c] : 1) * line;
      }
    }
    values[component * component_stride + static_cast<long>(elements[item]) * element_stride + node] = sum;
  }
};

}  // namespace kiln::kernel
