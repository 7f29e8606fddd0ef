#include "kiln/operator/sampling/probe.hpp"

#include <algorithm>
#include <map>

#include "kiln/kernel/loops/nodes.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/pointwise/tensor.hpp"

namespace kiln::internal {
namespace {

struct Jet {
  double value = 0;
  Vec<double, 3> slope{};  ///< In the reference element.
};

/// A polynomial given by its values at the nodes, [node][width], for each of its `width` entries.
std::vector<Jet> jets_at(const Element& element, const Location& where, const double* values, int width) {
  const int dimension = element.cell().dimension;
  const CellTable table = element.at(std::span(where.reference).first(dimension));
  std::vector<Jet> jets(width);
  for (Size node = 0; node < table.functions; ++node) {
    for (int c = 0; c < width; ++c) {
      jets[c].value += values[node * width + c] * table.at(0, 0, node);
      for (int d = 0; d < dimension; ++d) jets[c].slope[d] += values[node * width + c] * table.at(0, 1 + d, node);
    }
  }
  return jets;
}

Mat<double, 3> jacobian_at(const Mesh& mesh, const Location& where) {
  const int dimension = mesh.dimension();
  const auto map = jets_at({mesh.data().cell(where.element), mesh.geometry_degree()}, where,
                           mesh.nodes(where.element).data(), dimension);
  return make_vec<3>([&](int c) { return c < dimension ? map[c].slope : identity<3>()[c]; });
}

bool needs_halo(const Space& space, Index element) {
  return element >= space.mesh().interior_elements() && space.shared_nodes()->has_neighbours();
}

void add_entries(const Runtime& runtime, const std::map<Index, double>& sums, double* to) {
  std::vector<Index> entries;
  std::vector<double> values;
  for (const auto& [entry, value] : sums) {
    entries.push_back(entry);
    values.push_back(value);
  }
  const Array<Index> device_entries(runtime.device(), entries, "probed nodes");
  const Array<double> device_values(runtime.device(), values, "probed values");
  for_each(runtime, device_entries.size(), kernel::AddAtNodes{1, in(device_values), in(device_entries), to});
  runtime.device().synchronize();
}

}  // namespace

double element_volume(const Mesh& mesh, const Location& where) {
  return mesh.communicator().sum(
      where.element < 0 ? 0 : mesh.data().cell(where.element).volume * determinant(jacobian_at(mesh, where)));
}

Probe::Probe(const Space& space, std::vector<Location> locations) : space_(space), locations_(std::move(locations)) {
  const Nodes& nodes = *space.shared_nodes();
  std::vector<Index> own, in_layer;
  for (const Location& where : locations_) {
    if (where.element < 0) continue;
    const std::span element(nodes.of_element(where.element), nodes.element(where.element).size());
    if (!needs_halo(space, where.element)) {
      own.insert(own.end(), element.begin(), element.end());
    } else {
      for (const Index node : element) in_layer.push_back(nodes.in_layer(node));
    }
  }
  own_nodes_ = {space.runtime().device(), own, "probed nodes"};
  layer_nodes_ = {space.runtime().device(), in_layer, "probed nodes"};
  if (nodes.has_neighbours()) halo_.emplace(space, Precision::full, Halo::Direction::inward);
}

std::vector<double> Probe::fetch(const NodeMoves::View& from, Size nodes) const {
  const NodeMoves moves(space_, Precision::full);
  Array<double> values(space_.runtime().device(), nodes * space_.components(), "probed values");
  moves.copy({nodes, from, moves.message(out(values))});
  return {values.read().begin(), values.read().end()};
}

PointValues Probe::read(const Vector& u) {
  require_same_size("evaluating at points", u.size(), space_.size());
  return read(in(u));
}

PointValues Probe::read(const double* u) {
  const std::vector<double> own = fetch(NodeMoves(space_, Precision::full).vector(u, own_nodes_), own_nodes_.size());
  std::vector<double> in_layer;
  if (halo_) {
    halo_->start_reading(u);
    halo_->finish_reading();
    in_layer =
        fetch({halo_->layer().values, in(layer_nodes_), 1, halo_->layer().component_stride}, layer_nodes_.size());
  }

  const Mesh& mesh = space_.mesh();
  const int components = space_.components(), dimension = space_.dimension();
  const std::size_t count = locations_.size() * components;
  PointValues result{std::vector<double>(count), std::vector<double>(count * dimension)};
  std::array next{own.data(), std::as_const(in_layer).data()};
  for (Size point = 0; point < std::ssize(locations_); ++point) {
    const Location& where = locations_[point];
    if (where.element < 0) continue;
    const double*& values = next[needs_halo(space_, where.element) ? 1 : 0];
    const Mat<double, 3> to_physical = inverse(jacobian_at(mesh, where));
    Size entry = point * components;
    const Element& element = space_.shared_nodes()->element(where.element);
    for (const Jet& jet : jets_at(element, where, values, components)) {
      std::copy_n((jet.slope * to_physical).entries, dimension, &result.gradients[entry * dimension]);
      result.values[entry++] = jet.value;
    }
    values += element.size() * components;
  }
  // Other ranks have zeros, so these sums are exact.
  mesh.communicator().reduce(std::span(result.values), MPI_SUM);
  mesh.communicator().reduce(std::span(result.gradients), MPI_SUM);
  return result;
}

void Probe::add_transposed(const PointValues& weights, double* y) const {
  const Nodes& nodes = *space_.shared_nodes();
  const int components = space_.components(), dimension = space_.dimension();
  std::optional<Halo> halo;
  if (nodes.has_neighbours()) halo.emplace(space_, Precision::full, Halo::Direction::outward);
  std::map<Index, double> own, in_layer;
  for (Size point = 0; point < std::ssize(locations_); ++point) {
    const Location& where = locations_[point];
    if (where.element < 0) continue;
    const bool is_in_layer = needs_halo(space_, where.element);
    const Size stride = is_in_layer ? halo->layer().component_stride : space_.nodes();
    const CellTable table = nodes.element(where.element).at(std::span(where.reference).first(dimension));
    const Mat<double, 3> to_physical = inverse(jacobian_at(space_.mesh(), where));
    for (Size c = 0; c < components; ++c) {
      const Size entry = point * components + c;
      const Vec<double, 3> along = to_physical * make_vec<3>([&](int d) {
                                     return d < dimension ? weights.gradients[entry * dimension + d] : 0.0;
                                   });
      for (Size n = 0; n < table.functions; ++n) {
        const Index node = nodes.of_element(where.element)[n];
        double& sum = (is_in_layer ? in_layer : own)[c * stride + (is_in_layer ? nodes.in_layer(node) : node)];
        sum += weights.values[entry] * table.at(0, 0, n);
        for (int d = 0; d < dimension; ++d) sum += along[d] * table.at(0, 1 + d, n);
      }
    }
  }
  add_entries(space_.runtime(), own, y);
  if (!halo) return;
  add_entries(space_.runtime(), in_layer, static_cast<double*>(halo->layer().values));
  halo->start_adding();
  halo->finish_adding(y);
  space_.runtime().device().synchronize();
}

}  // namespace kiln::internal
