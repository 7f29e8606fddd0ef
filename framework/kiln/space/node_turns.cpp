#include "kiln/space/node_turns.hpp"

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {

std::vector<double> turn_matrices(const Space& space) {
  const int components = space.components(), side = components == 9 ? 3 : space.dimension();
  std::vector<double> matrices;
  for (const Turn& turn : space.mesh().data().turns) {
    const Matrix3 matrix = space.turning() == Space::Turning::vector ? turn.matrix() : turn.rotation;
    for (int row = 0; row < components; ++row) {
      for (int c = 0; c < components; ++c) {
        matrices.push_back(components == side ? matrix[row][c]
                                              : matrix[row / side][c / side] * matrix[row % side][c % side]);
      }
    }
  }
  return matrices;
}

void turn_on_host(const Space& space, std::vector<double>& values) {
  const std::vector<double> matrices = turn_matrices(space);
  const Size stride = std::ssize(values) / space.components();
  for (const auto& [node, turn] : space.numbering().turned) {
    kernel::TurnNodes<double>{{values.data(), &node, 1, stride}, &turn, matrices.data(), space.components(), false}(0);
  }
}

NodeTurns::NodeTurns(const Space& space, const std::vector<TurnedNode>& nodes) : space_(space) {
  std::vector<Index> places, turns;
  for (const auto [node, turn] : nodes) {
    places.push_back(node);
    turns.push_back(turn);
  }
  const Device& device = space.runtime().device();
  places_ = {device, places, "turned nodes"};
  turns_ = {device, turns, "turned nodes"};
  matrices_ = {device, turn_matrices(space), "turned nodes"};
}

void NodeTurns::run(Precision precision, void* values, Size stride, bool is_transposed) const {
  if (!space_) return;
  with_type(precision, [&]<class T>() {
    const kernel::NodeView<T> view{static_cast<T*>(values), in(places_), 1, stride};
    for_each(space_->runtime(), places_.size(),
             kernel::TurnNodes<T>{view, in(turns_), in(matrices_), space_->components(), is_transposed});
  });
}

std::vector<LinkedNode> linked_nodes(const Space& space, const std::vector<ElementPart>& parts) {
  const Mesh& mesh = space.mesh();
  const Numbering& numbering = space.numbering();
  std::vector<char> is_linked(numbering.owned + numbering.ghosts);
  for (const TurnedNode& turned : numbering.turned) is_linked[turned.node] = 1;
  mark_owners(mesh.communicator(), numbering, is_linked);
  append_ghost_values(mesh.communicator(), numbering.halo, 1, is_linked);

  const auto closures = closures_of(mesh.data().cells, space.degree());
  std::vector<LinkedNode> found;
  for (const ElementPart& part : parts) {
    for (const int n : closures[mesh.data().kind(part.element)][part.entity]) {
      const Index node = space.shared_nodes()->of_element(part.element)[n];
      if (is_linked[node] != 0) found.push_back({part, n, numbering.global_ids[node], numbering.turn_of(node)});
    }
  }
  return found;
}

}  // namespace kiln::internal
