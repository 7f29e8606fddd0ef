#include "kiln/operator/terms/nodal_load.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "kiln/basis/quadrature.hpp"
#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/lattice.hpp"
#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/space/node_turns.hpp"

namespace kiln::internal {
namespace {

struct NodeWeight {
  GlobalIndex id;
  double weight;

  auto operator<=>(const NodeWeight&) const = default;
};

// The integral of each node's shape function along an edge, from the places of its nodes: [node][dimension].
std::vector<double> lengths_along(const std::vector<double>& places, const BasisTable& table, const Quadrature& rule) {
  const Size count = table.functions, dimension = std::ssize(places) / count;
  std::vector<double> lengths(count);
  for (Size q = 0; q < rule.size(); ++q) {
    std::array<double, 3> tangent{};
    for (Size i = 0; i < count * dimension; ++i) {
      tangent[i % dimension] += table.derivatives[q * count + i / dimension] * places[i];
    }
    const double length = rule.weights[q] * std::hypot(tangent[0], tangent[1], tangent[2]);
    for (Size n = 0; n < count; ++n) lengths[n] += table.values[q * count + n] * length;
  }
  return lengths;
}

std::vector<NodeWeight> weights_on_edges(const Space& space, const Group& group) {
  const MeshData& data = space.mesh().data();
  const Numbering& numbering = space.numbering();
  const auto closures = closures_of(data.cells, space.degree());
  const PerCell<Resampling> to_nodes = data.geometry_to_nodes(space.degree());
  const Quadrature rule = Quadrature::gauss(space.degree() + 2);
  const BasisTable table = Basis::lobatto(space.degree()).at(rule.points);
  const Size dimension = space.dimension();
  std::vector<NodeWeight> weights;
  std::vector<double> places(numbering.width * dimension), work;
  for (const auto [element, entity] : group.parts) {
    to_nodes[data.kind(element)].apply(dimension, space.mesh().nodes(element).data(), places.data(), work);
    // Ascending nodes of an edge run from one end to the other.
    const std::vector<int>& nodes = closures[data.kind(element)][entity];
    std::vector<double> on_edge;
    for (const int node : nodes) std::copy_n(&places[node * dimension], dimension, std::back_inserter(on_edge));
    const std::vector<double> lengths = lengths_along(on_edge, table, rule);
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      weights.push_back({numbering.global_ids[numbering.of_element(element)[nodes[n]]], lengths[n]});
    }
  }
  return weights;
}

// The parts of a node set may be edges and faces too, and several may have one corner.
std::vector<NodeWeight> weights_at_corners(const Space& space, const Group& group) {
  const Numbering& numbering = space.numbering();
  std::vector<NodeWeight> weights;
  for (const auto [element, entity] : group.parts) {
    const CellType& cell = space.mesh().data().cell(element);
    for (const int corner : cell.entities[entity].corners) {
      weights.push_back(
          {numbering.global_ids[numbering.of_element(element)[cell.corner_node(corner, space.degree())]], 1});
    }
  }
  return weights;
}

}  // namespace

NodalLoad::NodalLoad(const Space& space, const Group& group, std::function<std::vector<double>(double)> total)
    : stride_(space.nodes()), total_(std::move(total)) {
  const Communicator& ranks = space.runtime().communicator();
  if (space.turns() && ranks.any(!linked_nodes(space, group.parts).empty())) {
    throw InputError(
        "these points or edges touch a periodic link that rotates, so the load's direction is in doubt. Put it on "
        "faces, or move the sector's cut.");
  }
  const bool has_edges = group.dimension == 1;
  std::vector<NodeWeight> all = ranks.all_gather((has_edges ? weights_on_edges : weights_at_corners)(space, group));
  std::ranges::sort(all);  // So the sums do not depend on the partition.
  if (!has_edges) all.erase(std::unique(all.begin(), all.end()), all.end());
  std::map<GlobalIndex, double> by_id;
  double whole = 0;
  for (const auto [id, weight] : all) {
    by_id[id] += weight;
    whole += weight;
  }
  const std::vector<Index> nodes = nodes_on(space.mesh(), space.degree(), space.numbering(), group);
  std::vector<double> shares;
  shares.reserve(nodes.size());
  for (const Index node : nodes) shares.push_back(by_id[space.node_ids()[node]] / whole);
  const Device& device = space.runtime().device();
  arrays_ =
      std::make_shared<Arrays>(Array<Index>(device, nodes, "loaded nodes"), Array<double>(device, shares, "load"));
}

void NodalLoad::operator()(double time, Vector& y) const {
  auto& [nodes, shares] = *arrays_;
  if (nodes.size() == 0) return;
  for (Size first = 0; const double amount : total_(time)) {
    for_each(y.runtime(), nodes.size(), kernel::AddAtNodes{-amount, in(shares), in(nodes), inout(y) + first});
    first += stride_;
  }
}

}  // namespace kiln::internal
