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

void NodeMoves::copy(const Copy& first, const Copy& second) const {
  with_type(precision_, [&]<class T>() {
    const auto op = [&](const Copy& part) {
      return kernel::CopyNodes<T>{part.count, typed<const T>(part.from), typed<T>(part.to), space_.components()};
    };
    for_each(space_.runtime(), first.count + second.count, kernel::CopyNodesTwice<T>{op(first), op(second)});
  });
}

void NodeMoves::empty_layer(void* layer, Size layer_size, const Array<Index>& own, const void* received,
                            const Array<Index>& shared, void* vector_values) const {
  with_type(precision_, [&]<class T>() {
    for_each(space_.runtime(), layer_size + shared.size(),
             kernel::EmptyLayer<T>{own.size(), layer_size, typed<T>(block(layer, 0, layer_size)),
                                   typed<T>(vector(vector_values, own)), typed<T>(vector(vector_values, shared)),
                                   typed<const T>(message(received)), space_.components()});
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
