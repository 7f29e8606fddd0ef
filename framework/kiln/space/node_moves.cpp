#include "kiln/space/node_moves.hpp"

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"

namespace kiln::internal {
namespace {

template <class T>
kernel::NodeView<T> typed(const NodeMoves::View& view) {
  return {static_cast<T*>(const_cast<void*>(view.values)), view.nodes, view.node_stride, view.component_stride};
}

}  // namespace

NodeMoves::View NodeMoves::vector(const void* values, const Array<Index>& nodes) const {
  return {values, nodes.size() == 0 ? nullptr : in(nodes), 1, space_.shared_nodes()->component_stride};
}

NodeMoves::View NodeMoves::block(const void* values, Size first, Size nodes) const {
  return {static_cast<const std::byte*>(values) + first * bytes_of(precision_), nullptr, 1, nodes};
}

void NodeMoves::move(Size count, const View& from, const View& to, bool adds) const {
  with_type(precision_, [&]<class T>() {
    for_each(space_.runtime(), count,
             kernel::MoveNodes<T>{typed<const T>(from), typed<T>(to), space_.components(), adds});
  });
}

void NodeMoves::add_lists(const TermLists& lists, void* vector_values, const void* received, const void* own,
                          Index own_stride) const {
  with_type(precision_, [&]<class T>() {
    for_each(space_.runtime(), lists.starts.size() - 1,
             kernel::AddLists<T>{in(lists.starts), in(lists.terms), static_cast<const T*>(own),
                                 static_cast<const T*>(received), own_stride,
                                 typed<T>(vector(vector_values, lists.nodes)), space_.components()});
  });
}

}  // namespace kiln::internal
