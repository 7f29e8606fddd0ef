#include "kiln/operator/sampling/element_field.hpp"

#include <cmath>

#include "kiln/mesh/mesh_data.hpp"

namespace kiln::internal {
namespace {

struct ItemValuesKey {
  using Value = Array<double>;
  std::shared_ptr<const ElementField> field;
  int interleave;
  bool operator==(const ItemValuesKey&) const = default;
};

}  // namespace

ElementField::ElementField(Mesh mesh, int degree, HostRows<double> values, std::string before, std::string after)
    : mesh_(std::move(mesh)),
      degree_(degree),
      values_(std::move(values)),
      before_(std::move(before)),
      after_(std::move(after)) {}

double ElementField::value(Index element, int node) const {
  if (!std::isnan(values_[element][node])) return values_[element][node];
  const Size dimension = mesh_.dimension();
  const Resampling to_nodes = Element(mesh_.data().cell(element), mesh_.geometry_degree()).to_nodes(degree_);
  std::vector<double> places(to_nodes.points() * dimension), work;
  to_nodes.apply(mesh_.dimension(), mesh_.nodes(element).data(), places.data(), work);
  throw InputError("{} {} {}", before_, format_point(std::span(places).subspan(node * dimension, dimension)), after_);
}

double ElementField::weighted_sum(Index element, std::span<const double> weights) const {
  // On a face, the weights of the other nodes are zero but for rounding, and those need no value.
  constexpr double round_off = 1e-10;
  double sum = 0;
  for (int n = 0; n < std::ssize(weights); ++n) {
    if (std::abs(weights[n]) > round_off || !std::isnan(values_[element][n])) sum += weights[n] * value(element, n);
  }
  return sum;
}

void ElementField::require_on(const Domain& domain) const {
  const auto closures = closures_of(mesh_.data().cells, degree_);
  mesh_.communicator().agree([&] {
    for (Index item = 0; item < domain.padded_items(); ++item) {
      const auto [element, entity] = domain.part(item);
      for (const int node : closures[domain.cell().kind][entity]) value(element, node);
    }
  });
}

std::shared_ptr<const void> ElementField::of_items(Domain& domain, int interleave) const {
  const auto array = domain.cache().get(ItemValuesKey{shared_from_this(), interleave}, [&] {
    const Element element(domain.cell(), degree_);
    const auto orders = domain.node_orders(element);
    return item_array<double>(domain, element.size(), interleave, "inputs", [&](Index item, double* to) {
      const ElementPart part = domain.part(item);
      for (Size n = 0; n < element.size(); ++n) {
        const double number = values_[part.element][orders[part.entity][n]];
        to[n * interleave] = std::isnan(number) ? 0 : number;
      }
    });
  });
  return {array, array->read(Side::device).data()};
}

std::vector<double> ElementField::at_nodes(const Space& space, std::span<const Index> nodes) const {
  const MeshData& mesh = mesh_.data();
  const PerCell<Lattice> lattices = lattices_of(mesh.cells, space.degree());
  const PerCell<Resampling> to_nodes(
      mesh.cells, [&](const CellType& cell) { return Element(cell, degree_).to_nodes(space.degree()); });
  std::vector<bool> is_wanted(space.nodes());
  for (const Index node : nodes) is_wanted[node] = true;
  std::vector<double> all(space.nodes()), mine, work, wanted;
  mesh.comm.agree([&] {
    for (Index e = 0; e < mesh.elements; ++e) {
      const Lattice& lattice = lattices[mesh.kind(e)];
      const Index* numbers = space.shared_nodes()->of_element(e);
      mine.clear();
      for (int n = 0; n < lattice.size(); ++n) {
        if ((mesh.owned[e][0] >> lattice.entity(n) & 1U) == 0 || !is_wanted[numbers[n]]) continue;
        if (mine.empty()) {
          mine.resize(lattice.size());
          to_nodes[mesh.kind(e)].apply(1, values_[e].data(), mine.data(), work);
        }
        // One node without a value spoils all that are found together.
        if (std::isnan(mine[n])) {
          const std::vector<double> places = Element(mesh.cell(e), space.degree()).nodes();
          const auto place = std::span(places).subspan(Size{n} * mesh.dimension, mesh.dimension);
          mine[n] = weighted_sum(e, Element(mesh.cell(e), degree_).to_points(place).table.values);
        }
        all[numbers[n]] = mine[n];
      }
    }
  });
  wanted.reserve(nodes.size());
  for (const Index node : nodes) wanted.push_back(all[node]);
  return wanted;
}

double ElementField::at(const Location& where) const {
  double mine = 0;
  mesh_.communicator().agree([&] {
    if (where.element < 0) return;
    const Element element(mesh_.data().cell(where.element), degree_);
    mine = weighted_sum(where.element,
                        element.to_points(std::span(where.reference).first(mesh_.dimension())).table.values);
  });
  return mesh_.communicator().sum(mine);
}

std::vector<double> ElementField::means(const Group& region) const {
  std::vector<double> all;
  mesh_.communicator().agree([&] {
    for (const ElementPart& part : region.parts) {
      const auto nodes = static_cast<int>(mesh_.data().cell(part.element).node_count(degree_));
      double sum = 0;
      for (int n = 0; n < nodes; ++n) sum += value(part.element, n);
      all.push_back(sum / nodes);
    }
  });
  return all;
}

}  // namespace kiln::internal
