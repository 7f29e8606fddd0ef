// The loops that move values between vectors, halo layers and messages.
#pragma once

#include "kiln/pointwise/target.hpp"

#if KILN_GPU
#include "kiln/kernel/entry.hpp"
#endif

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
struct CopyNodes {
  long count;
  NodeView<const T> from;
  NodeView<T> to;
  int components;

  void operator()(long n) const {
    for (int c = 0; c < components; ++c) to(n, c) = from(n, c);
  }
};

/// Adds a multiple of some values to the entries that `nodes` lists, each once.
struct AddAtNodes {
  double factor;
  const double* values;
  const int* nodes;
  double* to;

  void operator()(long n) const { to[nodes[n]] += factor * values[n]; }
};

/// Two copies for the price of one launch.
template <class T>
struct CopyNodesTwice {
  CopyNodes<T> first, second;

  void operator()(long n) const { n < first.count ? first(n) : second(n - first.count); }
};

/// Adds a halo layer's own nodes, and the message from other ranks' ghosts, to a vector, and leaves the layer zero. On
/// a GPU, element kernels may be adding to the vector meanwhile.
template <class T>
struct EmptyLayer {
  long own_nodes, layer_nodes;
  NodeView<T> layer, own_in_vector, shared_in_vector;
  NodeView<const T> message;
  int components;

  void operator()(long n) const {
    for (int c = 0; c < components; ++c) {
      if (n >= layer_nodes) {
        add(shared_in_vector(n - layer_nodes, c), message(n - layer_nodes, c));
        continue;
      }
      if (n < own_nodes) add(own_in_vector(n, c), layer(n, c));
      layer(n, c) = 0;
    }
  }

  static void add(T& to, T value) {
#if KILN_GPU
    atomicAdd(&to, value);
#else
    to += value;
#endif
  }
};

/// Multiplies the components of each node by its matrix, or by the transpose.
template <class T>
struct TurnNodes {
  static constexpr int most_components = 9;

  NodeView<T> values;
  const int* turns;
  const double* matrices;  ///< [turn][row][column]
  int components;
  bool is_transposed;

  void operator()(long n) const {
    const double* matrix = matrices + long{turns[n]} * components * components;
    double before[most_components];
    for (int c = 0; c < components; ++c) before[c] = values(n, c);
    for (int row = 0; row < components; ++row) {
      double sum = 0;
      for (int c = 0; c < components; ++c) {
        sum += matrix[is_transposed ? c * components + row : row * components + c] * before[c];
      }
      values(n, row) = static_cast<T>(sum);
    }
  }
};

/// Adds up value_of(term) from left to right. It asks for a batch of terms and then for their values, so that a thread
/// waits for memory twice a batch, not twice a term.
template <int Batch, class ValueOf>
KILN_INLINE auto sum_in_order(const int* terms, int count, const ValueOf& value_of) {
  using T = decltype(value_of(0));
  T sum = 0;
  KILN_NO_UNROLL
  for (int done = 0; done < count; done += Batch) {
    int batch[Batch];
    T values[Batch];
    KILN_UNROLL
    for (int k = 0; k < Batch; ++k) batch[k] = k < count - done ? terms[done + k] : 0;
    KILN_UNROLL
    for (int k = 0; k < Batch; ++k) values[k] = k < count - done ? value_of(batch[k]) : 0;
    KILN_UNROLL
    for (int k = 0; k < Batch; ++k) sum += values[k];
  }
  return sum;
}

/// Adds to each node its list of terms, in the list's order. A term p is entry p of `own`, whose components lie
/// `own_stride` apart, or node ~p of `received`, which is [node][component].
template <class T>
struct AddLists {
  const int* starts;
  const int* terms;
  const T *own, *received;
  int own_stride;
  NodeView<T> to;
  int components;

  void operator()(long n) const {
    // In a regular mesh at most eight hexahedra meet at a node.
    constexpr int batch = KILN_GPU ? 8 : 1;
    const int first = starts[n], count = starts[n + 1] - first;
    KILN_NO_UNROLL
    for (int c = 0; c < components; ++c) {
      T& target = to(n, c);
      const T before = target;
      const auto value_of = [&](int term) {
        return (term >= 0 ? own : received)[term >= 0 ? c * own_stride + term : ~term * components + c];
      };
      target = before + sum_in_order<batch>(terms + first, count, value_of);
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
