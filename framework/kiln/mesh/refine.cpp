#include "kiln/mesh/refine.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/basis/basis.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/partition/redistribute.hpp"

namespace kiln {
namespace {

using namespace internal;

// Where a child's node lies in the lattice of twice the degree that covers its parent.
int in_parent(int child, int node, int degree) {
  const auto half = digits(child, 2), at = digits(node, degree + 1);
  const int side = 2 * degree + 1;
  return half[0] * degree + at[0] + side * (half[1] * degree + at[1] + side * (half[2] * degree + at[2]));
}

// Finds the owners of the children's entities. An element's entities are numbered like its nodes of degree 2, so those
// of all its children form the parent's lattice of degree 4. A node of that lattice is mapped into the parent that owns
// it, and belongs to the lowest child there.
class ChildLinks {
 public:
  explicit ChildLinks(int dimension) : lattice_(dimension, 4), child_entities_(lattice_.size()) {
    for (int child = (1 << dimension) - 1; child >= 0; --child) {
      for (int entity = 0; entity < entity_count(dimension); ++entity) {
        ChildEntity& place = child_entities_[in_parent(child, entity, 2)];
        place = {.lowest_child = child, .entity = entity};
        const std::vector<int> own = axes_of(entity), parents = axes_of(lattice_.entity(in_parent(child, entity, 2)));
        place.shared_axes = entity == inside(dimension) ? 0 : static_cast<int>(own.size());
        for (int a = 0; a < place.shared_axes; ++a) {
          place.parent_axes[a] = static_cast<int>(std::ranges::find(parents, own[a]) - parents.begin());
        }
      }
    }
  }

  struct Owner {
    Index parent;
    int child;
    Alignment alignment;
    int turn;
  };

  Owner owner(const MeshData& coarse, Index parent, int child, int entity) const {
    const int node = in_parent(child, entity, 2);
    const EntityOwner link = coarse.link(parent, lattice_.entity(node));
    const ChildEntity &here = child_entities_[node], &there = child_entities_[lattice_.in_owner(node, link.alignment)];
    std::array<int, 2> steps{};
    for (int a = 0; a < here.shared_axes; ++a) steps[a] = lattice_.frame(link.alignment).steps[here.parent_axes[a]];
    return {link.owner, there.lowest_child, Alignment(there.entity, steps[0], steps[1]),
            coarse.turn(parent, lattice_.entity(node))};
  }

 private:
  struct ChildEntity {
    int lowest_child = 0, entity = 0;
    int shared_axes = 0;               // The entity's dimension, unless it is a whole child.
    std::array<int, 2> parent_axes{};  // Its axes among those of the parent's entity that holds it.
  };
  Lattice lattice_;
  std::vector<ChildEntity> child_entities_;
};

// `first_child` is indexed by the parent.
void link_children(const MeshData& coarse, const std::vector<Index>& first_child, MeshData& fine) {
  const int children = 1 << coarse.dimension;
  const ChildLinks links(coarse.dimension);
  const auto element_of = [&](Index parent, int child) {
    if (parent < coarse.elements) return first_child[parent] + child;
    const GhostElement& ghost = coarse.ghosts[parent - coarse.elements];
    return fine.add_ghost({ghost.id * children + child, ghost.rank});
  };
  for (Index parent = 0; parent < coarse.elements; ++parent) {
    for (int child = 0; child < children; ++child) {
      const Index e = first_child[parent] + child;
      fine.ids[e][0] = coarse.ids[parent][0] * children + child;
      if (!coarse.labels.empty()) fine.labels[e] = coarse.labels[parent];
      for (int entity = 0; entity < fine.owners.width(); ++entity) {
        const ChildLinks::Owner owner = links.owner(coarse, parent, child, entity);
        fine.set_link(e, entity, {element_of(owner.parent, owner.child), owner.alignment});
        if (owner.turn != 0) fine.turn_numbers[e][entity] = static_cast<TurnNumber>(owner.turn);
      }
    }
  }
}

void place_children(const MeshData& coarse, const std::vector<Index>& first_child, MeshData& fine) {
  const int dimension = coarse.dimension, degree = coarse.geometry_degree;
  const Basis basis = Basis::lobatto(degree);
  std::vector<double> points(2 * degree + 1);
  for (int i = 0; i <= degree; ++i) {
    points[i] = (basis.nodes()[i] - 1) / 2;
    points[degree + i] = (basis.nodes()[i] + 1) / 2;
  }
  const BasisTable table = basis.at(points);
  std::vector<Size> sources;  // [child][node][dimension]
  for (int child = 0; child < 1 << dimension; ++child) {
    for (int k = 0; k < fine.nodes.width(); ++k) {
      sources.push_back(Size{in_parent(child, k / dimension, degree)} * dimension + k % dimension);
    }
  }
  for_ranges("refined nodes", coarse.elements, [&](Size begin, Size end) {
    std::vector<double> all(power(table.points, dimension) * dimension), work;
    for (Size parent = begin; parent < end; ++parent) {
      interpolate(table, dimension, dimension, coarse.nodes[parent].data(), all.data(), work);
      std::ranges::transform(sources, fine.nodes[first_child[parent]].data(), [&](Size source) { return all[source]; });
    }
  });
}

// The children that touch a parent's entity have their piece of it under the same number.
void inherit(const Group& coarse, const std::vector<Index>& first_child, int dimension, Group& fine) {
  for (const auto [parent, entity] : coarse.parts) {
    for (int child = 0; child < 1 << dimension; ++child) {
      const auto half = digits(child, 2);
      const int corner = 2 * (half[0] + 3 * half[1] + 9 * half[2]);
      if (in_closure(corner, entity)) fine.parts.push_back({first_child[parent] + child, entity});
    }
  }
}

Mesh refined_once(const MeshData& coarse) {
  MeshData fine = coarse.like(Size{coarse.elements} << coarse.dimension);
  std::vector<Index> first_child(coarse.elements);
  Index next = 0;
  for (const Index parent : coarse.by_id()) first_child[parent] = next++ << coarse.dimension;
  if (!coarse.labels.empty()) fine.labels.resize(fine.elements);
  link_children(coarse, first_child, fine);
  place_children(coarse, first_child, fine);
  inherit(coarse.outer_faces, first_child, coarse.dimension, fine.outer_faces);
  for (std::size_t g = 0; g < coarse.groups.size(); ++g) {
    inherit(coarse.groups[g], first_child, coarse.dimension, fine.groups[g]);
  }
  return finish(std::move(fine));
}

}  // namespace

Mesh refined(const Mesh& mesh, int times) {
  if (times < 0) throw InputError("A mesh cannot be refined {} times.", times);
  const double share = static_cast<double>(mesh.global_elements()) / mesh.communicator().size();
  require_memory(mesh.communicator(), mesh.dimension(), mesh.geometry_degree(),
                 share * std::pow(1 << mesh.dimension(), times));
  Mesh result = mesh;
  for (int level = 0; level < times; ++level) result = balanced(refined_once(result.data()));
  return result;
}

}  // namespace kiln
