#include "kiln/space/space.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "kiln/core/error.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/space/node_turns.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln {
namespace {

using internal::Nodes;

void require_within(const char* what, Size value, Size least, Size most) {
  if (value < least || value > most)
    throw InputError("A space's {} must be {} to {}, not {}.", what, least, most, value);
}

std::vector<Index> halo_layer(const Nodes& nodes) {
  std::vector<Index> layer;
  for (Index element = nodes.mesh->interior_elements(); element < nodes.element_count(); ++element) {
    std::copy_if(nodes.of_element(element), nodes.of_element(element + 1), std::back_inserter(layer),
                 [&](Index node) { return node < nodes.numbering.owned; });
  }
  std::ranges::sort(layer);
  layer.erase(std::unique(layer.begin(), layer.end()), layer.end());
  return layer;
}

std::shared_ptr<Nodes> numbered_nodes(const Runtime& runtime, const Mesh& mesh, int degree,
                                      internal::Numbering numbering) {
  const internal::CellTypes& cells = mesh.data().cells;
  auto nodes = std::make_shared<Nodes>(Nodes{runtime, mesh, cells, elements_of(cells, degree), std::move(numbering)});
  nodes->component_stride = nodes->node_limit = nodes->numbering.owned;
  nodes->layer = halo_layer(*nodes);
  return nodes;
}

std::shared_ptr<Nodes> nodes_on_mesh(const Runtime& runtime, const Mesh& mesh, int degree) {
  require_within("degree", degree, 1, Space::max_degree);
  if (mesh.communicator().size() != runtime.communicator().size()) {
    throw InputError("The mesh is spread over {} ranks, but the runtime has {}.", mesh.communicator().size(),
                     runtime.communicator().size());
  }
  const auto timed = runtime.time("numbering");
  return numbered_nodes(runtime, mesh, degree, internal::number_nodes(mesh, degree));
}

std::shared_ptr<Nodes> nodes_from_arrays(const Runtime& runtime, const Basis& basis, const Restriction& restriction) {
  require_within("dimension", restriction.dimension, 1, 3);
  require_within("degree", basis.size() - 1, 0, Space::max_degree);
  require_within("number of components", restriction.components, 1, Space::max_components);
  require_within("size", restriction.size, 0, std::numeric_limits<Index>::max());
  const internal::Element element(restriction.dimension, basis);
  const internal::CellTypes cells(element.cell());
  auto nodes =
      std::make_shared<Nodes>(Nodes{runtime, {}, cells, {cells, [&](const auto&) -> const auto& { return element; }}});
  if (std::ssize(restriction.offsets) % element.size() != 0 || restriction.size % restriction.components != 0) {
    throw InputError("A restriction has {} offsets for elements of {} nodes, and {} entries for {} components.",
                     restriction.offsets.size(), element.size(), restriction.size, restriction.components);
  }
  if (restriction.components > 1) require_within("component stride", restriction.component_stride, 1, restriction.size);
  const Size reach = (restriction.components - 1) * restriction.component_stride;
  for (const Index offset : restriction.offsets) require_within("offset", offset, 0, restriction.size - reach - 1);

  internal::Numbering& numbering = nodes->numbering;
  numbering.width = element.size();
  numbering.global = numbering.owned = static_cast<Index>(restriction.size / restriction.components);
  numbering.element_nodes.assign(restriction.offsets.begin(), restriction.offsets.end());
  nodes->component_stride = restriction.component_stride;
  nodes->node_limit = static_cast<Index>(restriction.size - reach);
  return nodes;
}

}  // namespace

Space::Space(const Runtime& runtime, const Mesh& mesh, const SpaceOptions& options)
    : nodes_(nodes_on_mesh(runtime, mesh, options.degree)), components_(1) {
  *this = with_components(options.components);
}

Space::Space(const Runtime& runtime, const Basis& basis, const Restriction& restriction)
    : components_(restriction.components) {
  runtime.communicator().agree([&] { nodes_ = nodes_from_arrays(runtime, basis, restriction); });
}

Space Space::with_degree(int degree) const {
  require_no_fields();
  if (degree == this->degree()) return *this;
  Space other(runtime(), mesh(), {degree, components_});
  other.turning_ = turning_;
  return other;
}

Space Space::with_components(int components) const {
  require_within("number of components", components, 1, max_components);
  // Some rank must pass the limit if their mean does, and this test needs no message.
  const Size mean_size = nodes_->numbering.global * components / mesh().communicator().size();
  if (mean_size > std::numeric_limits<Index>::max()) {
    throw InputError("A rank would have {} unknowns, and its limit is 2^31 - 1. Use more ranks.", mean_size);
  }
  Space other = *this;
  other.fields_ = nullptr;
  other.components_ = components;
  other.turning_ = Turning::none;
  return other;
}

Space Space::as_vector() const {
  if (components_ != dimension()) {
    throw InputError("A vector needs a component for each of the {} directions, and this space has {}.", dimension(),
                     components_);
  }
  return with_turning(Turning::vector);
}

Space Space::as_tensor() const {
  if (components_ != dimension() && components_ != dimension() * dimension() && components_ != 9) {
    throw InputError("A tensor in {} dimensions cannot have {} components.", dimension(), components_);
  }
  return with_turning(Turning::tensor);
}

Space Space::with_turning(Turning turning) const {
  require_no_fields();
  if (!nodes_->mesh) return *this;
  const internal::MeshData& data = mesh().data();
  if (!data.vector_refusal.empty())
    throw InputError("A vector cannot be periodic on {}: {}", data.source, data.vector_refusal);
  Space other = *this;
  if (!data.turns.empty()) other.turning_ = turning;
  return other;
}

Space Space::with_numbering(internal::Numbering numbering) const {
  require_no_fields();
  Space other = *this;
  other.nodes_ = numbered_nodes(runtime(), mesh(), degree(), std::move(numbering));
  return other;
}

Space Space::one_component() const {
  require_no_fields();
  Space scalar = *this;
  scalar.components_ = 1;
  scalar.turning_ = Turning::none;
  return scalar;
}

const Runtime& Space::runtime() const { return nodes_->runtime; }

const Mesh& Space::mesh() const {
  if (!nodes_->mesh) {
    throw InputError(
        "This needs a mesh, and the space was made from arrays. Give coordinates to a general QFunction as a field, or "
        "make a mesh with mesh_from_arrays.");
  }
  return *nodes_->mesh;
}

int Space::dimension() const { return nodes_->cells.largest().dimension; }
int Space::degree() const { return nodes_->largest().degree(); }
Index Space::nodes() const { return numbering().owned; }
Size Space::size() const { return start_of(components_); }

GlobalIndex Space::global_size() const {
  if (!has_fields()) return numbering().global * components_;
  GlobalIndex sum = 0;
  for (const NamedSpace& field : fields()) sum += field.space.global_size();
  return sum;
}

const internal::Numbering& Space::numbering() const {
  require_no_fields();
  return nodes_->numbering;
}

std::vector<double> Space::coordinates() const { return internal::node_coordinates(mesh(), degree(), numbering()); }

std::span<const GlobalIndex> Space::node_ids() const {
  mesh();
  return std::span(numbering().global_ids).first(nodes());
}

std::vector<double> Space::with_ghosts(const Vector& values) const {
  const Communicator& ranks = mesh().communicator();
  std::span<const double> own;
  ranks.agree([&] {
    internal::require_same_size("a vector and its space", values.size(), size());
    own = values.read();
  });
  std::vector<double> all;
  for (Size c = 0; c < components_; ++c) {
    std::vector<double> component(own.begin() + c * nodes(), own.begin() + (c + 1) * nodes());
    internal::append_ghost_values(ranks, numbering().halo, 1, component);
    all.insert(all.end(), component.begin(), component.end());
  }
  if (turns()) internal::turn_on_host(*this, all);
  return all;
}

}  // namespace kiln
