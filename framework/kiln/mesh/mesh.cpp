#include "kiln/mesh/mesh.hpp"

#include <array>

#include "kiln/core/typography.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln {
namespace {

// Names go before numbers, since a group may be called "2"; and a file's own "all" goes before Kiln's.
// A name as typed goes before one that differs only in typography, such as a curly apostrophe for a straight one.
const Group* find(const internal::MeshData& data, const std::string& name, int dimension) {
  const Group *respelt = nullptr, *numbered = nullptr;
  const std::string plain = internal::plain_spelling(name);
  for (const Group& group : data.groups) {
    if (group.dimension != dimension) continue;
    if (!name.empty() && group.name == name) return &group;
    if (!name.empty() && internal::plain_spelling(group.name) == plain) respelt = &group;
    if (std::to_string(group.number) == name) numbered = &group;
  }
  if (respelt != nullptr) return respelt;
  for (const Group* all : {&data.everything, &data.outer_faces}) {
    if (all->dimension == dimension && all->name == name) return all;
  }
  return numbered;
}

const Group& require(const internal::MeshData& data, const std::string& name, const std::string& kind,
                     const std::vector<int>& dimensions) {
  std::vector<std::string> choices{"all"};
  for (const int dimension : dimensions) {
    if (const Group* group = find(data, name, dimension)) return *group;
    for (const Group& group : data.groups) {
      if (group.dimension == dimension) choices.push_back(name_of(group));
    }
  }
  std::string hint;
  for (const Group& group : data.groups) {
    constexpr std::array made_of{"points", "curves", "surfaces", "volumes"};
    if (group.name != name) continue;
    hint = group.is_node_set && group.dimension == 0
               ? ": that is a node set that does not make up outer faces"
               : fmt::format(": that is a group of {}", made_of.at(group.dimension));
  }
  throw InputError("The mesh has no {} '{}'{}. {}", kind, name, hint, internal::suggest(name, choices));
}

}  // namespace

std::string name_of(const Group& group) { return group.name.empty() ? std::to_string(group.number) : group.name; }

Mesh::Mesh(std::shared_ptr<const internal::MeshData> data) : data_(std::move(data)) {}

const Communicator& Mesh::communicator() const { return data_->comm; }
int Mesh::dimension() const { return data_->dimension; }
bool Mesh::has_only_cubes() const { return data_->cells.are_products(); }
bool Mesh::has_only_simplices() const { return data_->cells.largest().is_simplex(); }
int Mesh::geometry_degree() const { return data_->geometry_degree; }

Index Mesh::elements() const { return data_->elements; }
Index Mesh::interior_elements() const { return data_->interior_elements; }
GlobalIndex Mesh::global_elements() const { return data_->global_elements; }
std::span<const GlobalIndex> Mesh::element_ids() const { return data_->ids.all(); }

std::span<const double> Mesh::nodes(Index element) const {
  if (!data_->cells.is_mixed()) return data_->nodes[element];
  return data_->nodes[element].first(data_->cell(element).node_count(geometry_degree()) * dimension());
}
std::uint32_t Mesh::owned_entities(Index element) const { return data_->owned[element][0]; }

const std::vector<Group>& Mesh::groups() const { return data_->groups; }

const Group& Mesh::region(const std::string& name) const { return require(*data_, name, "region", {dimension()}); }

const Group& Mesh::boundary(const std::string& name) const {
  return require(*data_, name, "boundary", {dimension() - 1});
}

const Group& Mesh::group(const std::string& name) const {
  const int top = dimension();
  return require(*data_, name, "group", {top - 1, top - 2, top - 3, top});
}

}  // namespace kiln
