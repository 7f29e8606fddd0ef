// The loops that move values between vectors, halo layers and messages.
#pragma once

namespace kiln::kernel {

/// Entry (node, component) of an array, where node n may stand for nodes[n].
template <class T>
struct NodeView {
  T* values;
  const int* nodes;
  long node_stride, component_stride;

  T& operator()(long node, long component) const {
    return values[(nodes == nullptr ? node : nodes[node]) * node_stride + component * component_stride];
  }
};

template <class T>
struct MoveNodes {
  NodeView<const T> from;
  NodeView<T> to;
  int components;
  bool adds;

  void operator()(long n) const {
    for (int c = 0; c < components; ++c) to(n, c) = adds ? to(n, c) + from(n, c) : from(n, c);
  }
};

/// Adds to each node its list of terms, in the list's order. A term p is node p of `own`, or ~p of `received`.
template <class T>
struct AddLists {
  const int* starts;
  const int* terms;
  NodeView<const T> own, received;
  NodeView<T> to;
  int components;

  void operator()(long n) const {
    for (int c = 0; c < components; ++c) {
      T sum = 0;
      for (int t = starts[n]; t < starts[n + 1]; ++t) sum += terms[t] >= 0 ? own(terms[t], c) : received(~terms[t], c);
      to(n, c) += sum;
    }
  }
};

template <class T>
struct FillEntries {
  const int* entries;
  T value;
  T* to;

  void operator()(long i) const { to[entries[i]] = value; }
};

}  // namespace kiln::kernel
