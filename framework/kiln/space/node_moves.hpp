#pragma once

#include "kiln/space/item_arrays.hpp"

namespace kiln::internal {

/// For some nodes, a list of terms to add to each: the arrays of kernel::AddLists. No `nodes` means all, in order.
struct TermLists {
  Array<Index> nodes, starts, terms;
};

/// Moves all components of some nodes between arrays on the device, in a precision that is known at run time.
class NodeMoves {
 public:
  struct View {
    const void* values;
    const Index* nodes;
    Size node_stride, component_stride;
  };

  NodeMoves(const Space& space, Precision precision) : space_(space), precision_(precision) {}

  /// The listed nodes of one of the space's vectors.
  View vector(const void* values, const Array<Index>& nodes) const;
  /// [node][component]
  View message(const void* values) const { return {values, nullptr, space_.components(), 1}; }
  /// [component][node], from some node on.
  View block(const void* values, Size first, Size nodes) const;

  struct Copy {
    Size count;
    View from, to;
  };

  /// Both in one launch.
  void copy(const Copy& first, const Copy& second = {}) const;
  /// Adds the `own` nodes at the start of a halo layer, and the `shared` ones in a message, to a vector. It leaves the
  /// layer zero.
  void empty_layer(void* layer, Size layer_size, const Array<Index>& own, const void* received,
                   const Array<Index>& shared, void* vector_values) const;
  /// `received` is a message, and the components of `own` lie `own_stride` apart.
  void add_lists(const TermLists& lists, void* vector_values, const void* received, const void* own,
                 Index own_stride) const;

 private:
  const Space& space_;
  Precision precision_;
};

}  // namespace kiln::internal
