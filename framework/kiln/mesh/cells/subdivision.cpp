#include "kiln/mesh/cells/subdivision.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "kiln/core/threads.hpp"

namespace kiln::internal {
namespace {

LatticePoint operator+(const LatticePoint& a, const LatticePoint& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }

// Exchanging corners 0 and 2 keeps the line round which a tetrahedron is halved.
std::vector<LatticePoint> right_handed(std::vector<LatticePoint> corners) {
  Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
  for (int d = 0; d + 1 < std::ssize(corners); ++d) {
    for (int c = 0; c < 3; ++c) edges(d, c) = corners[1 + d][c] - corners[0][c];
  }
  if (edges.determinant() < 0) std::swap(corners[0], corners[2]);
  return corners;
}

// Finds the owners of the children's entities. One that lies inside an entity of the parent is mapped into the parent
// that owns that, and belongs to the lowest child there.
class ChildLinks {
 public:
  struct Owner {
    int child;
    Alignment alignment;
  };

  ChildLinks(const CellType& parent, const Subdivision& subdivision)
      : parent_(parent), cell_(*subdivision.cell), subdivision_(subdivision) {
    const Lattice lattice(parent, subdivision.degree);
    const std::vector<LatticePoint> nodes = parent.lattice(subdivision.degree);
    for (int child = 0; child < std::ssize(subdivision.children); ++child) {
      for (int entity = 0; entity < cell_.entity_count(); ++entity) {
        std::vector<LatticePoint> corners = corners_of(child, Alignment(entity));
        const auto holds_all = [&](int holder) {
          return std::ranges::all_of(corners, [&](const LatticePoint& corner) {
            const auto node = static_cast<int>(std::ranges::find(nodes, corner) - nodes.begin());
            return parent.in_closure(lattice.entity(node), holder);
          });
        };
        int& smallest = holders_.emplace_back(parent.inside);
        for (int holder = 0; holder < parent.entity_count(); ++holder) {
          if (parent.in_closure(holder, smallest) && holds_all(holder)) smallest = holder;
        }
        for (int orientation = 0; orientation < orientation_count(cell_, entity); ++orientation) {
          const Alignment alignment(entity, orientation);
          lowest_.try_emplace(corners_of(child, alignment), Owner{child, alignment});
        }
      }
    }
    known_.resize(holders_.size() * Alignment::count);
  }

  // The parent's entity inside which the child's lies.
  int holder(int child, int entity) const { return holders_[child * cell_.entity_count() + entity]; }

  // The alignment is the holder's.
  Owner owner(int child, int entity, Alignment alignment) {
    std::optional<Owner>& known = known_[(child * cell_.entity_count() + entity) * Alignment::count + alignment.code()];
    if (!known) {
      std::vector<LatticePoint> corners = corners_of(child, Alignment(entity));
      for (LatticePoint& corner : corners) corner = in_owner(corner, holder(child, entity), alignment);
      known = lowest_.at(corners);
    }
    return *known;
  }

 private:
  std::vector<LatticePoint> corners_of(int child, Alignment alignment) const {
    std::vector<LatticePoint> corners(cell_.entities[alignment.entity()].corners.size());
    for (int k = 0; k < std::ssize(corners); ++k) {
      corners[k] = subdivision_.children[child][alignment.corner_in_owner(cell_, k)];
    }
    return corners;
  }

  // The node at some steps along each axis of an entity.
  LatticePoint node_of(Alignment alignment, const LatticePoint& steps) const {
    const CellType::Entity& entity = parent_.entities[alignment.entity()];
    const auto corner = [&](int k) { return parent_.corners[alignment.corner_in_owner(parent_, k)]; };
    LatticePoint node{};
    for (int c = 0; c < 3; ++c) {
      node[c] = subdivision_.degree * corner(0)[c];
      for (int a = 0; a < entity.dimension; ++a)
        node[c] += steps[a] * (corner(entity.end_of_axis(a))[c] - corner(0)[c]);
    }
    return node;
  }

  LatticePoint in_owner(const LatticePoint& node, int entity, Alignment alignment) const {
    const std::vector<LatticePoint> all_steps = CellType::cube(3).lattice(subdivision_.degree);
    const auto leads_to = [&](const LatticePoint& steps) { return node_of(Alignment(entity), steps); };
    return node_of(alignment, *std::ranges::find(all_steps, node, leads_to));
  }

  const CellType &parent_, &cell_;
  const Subdivision& subdivision_;
  std::vector<int> holders_;                           // [child][entity]
  std::map<std::vector<LatticePoint>, Owner> lowest_;  // By an entity's corners, in each of their orders.
  std::vector<std::optional<Owner>> known_;            // [child][entity][alignment]
};

// `first_child` is indexed by the parent.
void link_children(const MeshData& coarse, ChildLinks& links, int children, const std::vector<Index>& first_child,
                   MeshData& fine) {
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
        const int holder = links.holder(child, entity);
        const EntityOwner link = coarse.link(parent, holder);
        const ChildLinks::Owner owner = links.owner(child, entity, link.alignment);
        fine.set_link(e, entity, {element_of(link.owner, owner.child), owner.alignment});
        if (const int turn = coarse.turn(parent, holder)) fine.turn_numbers[e][entity] = static_cast<TurnNumber>(turn);
      }
    }
  }
}

// Where the children's nodes come from: a resampling of the parent's, and its points that they are.
struct ChildNodes {
  Resampling resampling;
  std::vector<Size> points;  // [child][node]
};

// The halves of a product share one lattice of twice the degree.
ChildNodes nodes_of_halves(const Element& geometry) {
  const int degree = geometry.degree();
  const Size side = 2 * degree + 1;
  std::vector<double> places(side);
  for (int i = 0; i <= degree; ++i) {
    places[i] = (geometry.line().nodes()[i] - 1) / 2;
    places[degree + i] = (geometry.line().nodes()[i] + 1) / 2;
  }
  ChildNodes nodes{{geometry.line().at(places), geometry.cell().dimension}};
  for (const LatticePoint& half : geometry.cell().corners) {
    for (const LatticePoint& at : geometry.cell().lattice(degree)) {
      const auto [x, y, z] = at + LatticePoint{half[0] * degree, half[1] * degree, half[2] * degree};
      nodes.points.push_back(x + side * (y + side * z));
    }
  }
  return nodes;
}

ChildNodes nodes_of_simplices(const Element& geometry, const Subdivision& subdivision) {
  const int dimension = geometry.cell().dimension;
  const std::vector<double> own = Element(*subdivision.cell, geometry.degree()).nodes();
  std::vector<double> places;
  for (const std::vector<LatticePoint>& corners : subdivision.children) {
    for (std::size_t k = 0; k < own.size(); ++k) {
      const std::size_t c = k % dimension;
      double steps = corners[0][c];
      for (int d = 0; d < dimension; ++d) steps += own[k - c + d] * (corners[1 + d][c] - corners[0][c]);
      places.push_back(geometry.cell().is_product ? 2 * steps / subdivision.degree - 1 : steps / subdivision.degree);
    }
  }
  ChildNodes nodes{geometry.to_points(places), std::vector<Size>(places.size() / dimension)};
  std::iota(nodes.points.begin(), nodes.points.end(), 0);
  return nodes;
}

void place_children(const MeshData& coarse, const ChildNodes& nodes, const std::vector<Index>& first_child,
                    MeshData& fine) {
  const int dimension = coarse.dimension;
  for_ranges("refined nodes", coarse.elements, [&](Size begin, Size end) {
    std::vector<double> all(nodes.resampling.points() * dimension), work;
    for (Size parent = begin; parent < end; ++parent) {
      nodes.resampling.apply(dimension, coarse.nodes[parent].data(), all.data(), work);
      double* to = fine.nodes[first_child[parent]].data();
      for (const Size point : nodes.points) {
        for (int d = 0; d < dimension; ++d) *to++ = all[point * dimension + d];
      }
    }
  });
}

// [parent's entity]: the children and their entities that make it up.
std::vector<std::vector<ElementPart>> pieces_of_entities(const CellType& parent, const Subdivision& subdivision,
                                                         const ChildLinks& links) {
  std::vector<std::vector<ElementPart>> pieces(parent.entity_count());
  std::set<std::vector<LatticePoint>> listed;
  for (int child = 0; child < std::ssize(subdivision.children); ++child) {
    for (int entity = 0; entity < subdivision.cell->entity_count(); ++entity) {
      const int holder = links.holder(child, entity);
      if (parent.entities[holder].dimension != subdivision.cell->entities[entity].dimension) continue;
      std::vector<LatticePoint> corners;
      for (const int c : subdivision.cell->entities[entity].corners) corners.push_back(subdivision.children[child][c]);
      std::ranges::sort(corners);
      if (listed.insert(corners).second) pieces[holder].push_back({child, entity});
    }
  }
  return pieces;
}

}  // namespace

Subdivision Subdivision::halves(const CellType& cell) {
  Subdivision result{&cell, 2};
  for (const LatticePoint& outer : cell.corners) {
    std::vector<LatticePoint>& child = result.children.emplace_back();
    for (const LatticePoint& corner : cell.corners) child.push_back(outer + corner);
  }
  if (cell.is_product) return result;
  const auto middle = [&](int a, int b) { return cell.corners[a] + cell.corners[b]; };
  const auto add = [&](const std::vector<LatticePoint>& corners) { result.children.push_back(right_handed(corners)); };
  if (cell.dimension == 2) {
    add({middle(0, 1), middle(0, 2), middle(1, 2)});
    return result;
  }
  add({middle(0, 1), middle(0, 2), middle(0, 3), middle(1, 3)});
  add({middle(0, 1), middle(0, 2), middle(1, 2), middle(1, 3)});
  add({middle(0, 2), middle(0, 3), middle(1, 3), middle(2, 3)});
  add({middle(0, 2), middle(1, 2), middle(1, 3), middle(2, 3)});
  return result;
}

Subdivision Subdivision::round_diagonal(int dimension) {
  Subdivision result{&CellType::simplex(dimension), 1};
  std::array axes{0, 1, 2};
  do {
    std::vector<LatticePoint> path(dimension + 1);
    for (int d = 0; d < dimension; ++d) {
      path[d + 1] = path[d];
      ++path[d + 1][axes[d]];
    }
    result.children.push_back(right_handed(path));
  } while (std::next_permutation(axes.begin(), axes.begin() + dimension));
  return result;
}

Mesh subdivided(const MeshData& coarse, const Subdivision& subdivision) {
  const auto children = static_cast<int>(subdivision.children.size());
  MeshData fine = coarse.like(Size{coarse.elements} * children, *subdivision.cell);
  std::vector<Index> first_child(coarse.elements);
  Index next = 0;
  for (const Index parent : coarse.by_id()) first_child[parent] = next++ * children;
  if (!coarse.labels.empty()) fine.labels.resize(fine.elements);

  ChildLinks links(*coarse.cell, subdivision);
  link_children(coarse, links, children, first_child, fine);
  const Element geometry = coarse.geometry();
  place_children(coarse, fine.cell->is_product ? nodes_of_halves(geometry) : nodes_of_simplices(geometry, subdivision),
                 first_child, fine);

  const auto pieces = pieces_of_entities(*coarse.cell, subdivision, links);
  const auto inherit = [&](const Group& from, Group& to) {
    for (const auto [parent, holder] : from.parts) {
      for (const auto [child, entity] : pieces[holder]) to.parts.push_back({first_child[parent] + child, entity});
    }
  };
  inherit(coarse.outer_faces, fine.outer_faces);
  for (std::size_t g = 0; g < coarse.groups.size(); ++g) inherit(coarse.groups[g], fine.groups[g]);
  return finish(std::move(fine));
}

}  // namespace kiln::internal
