#include "kiln/mesh/cells/subdivided.hpp"

#include <mutex>
#include <numeric>
#include <utility>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/cells/child_links.hpp"
#include "kiln/mesh/partition/element_values.hpp"
#include "kiln/mesh/topology/key_table.hpp"

namespace kiln::internal {
namespace {

// Where the children of each parent start.
struct Families {
  Families(const MeshData& coarse, const PerCell<Subdivision>& subdivisions) : first_child(coarse.elements) {
    std::vector<Index> counts(coarse.elements);
    for (const Index parent : coarse.by_id()) {
      counts[parent] = static_cast<Index>(subdivisions[coarse.kind(parent)].children.size());
      first_child[parent] = static_cast<Index>(std::exchange(children, children + counts[parent]));
    }
    first_id = counts_before(coarse, counts);
    append_ghost_elements(coarse, first_id);
  }

  Size children = 0;
  std::vector<Index> first_child;
  std::vector<GlobalIndex> first_id;  // Of the ghosts too.
};

// For a range of parents. The links remember what they find, so each thread has its own copy.
void link_children(const MeshData& coarse, Index begin, Index end, const Families& families,
                   const PerCell<Subdivision>& subdivisions, PerCell<ChildLinks> links, MeshData& fine) {
  const auto element_of = [&](Index parent, int child) {
    if (parent < coarse.elements) return families.first_child[parent] + child;
    static std::mutex ghosts;
    const std::scoped_lock lock(ghosts);
    return fine.add_ghost({families.first_id[parent] + child, coarse.ghosts[parent - coarse.elements].rank});
  };
  for (Index parent = begin; parent < end; ++parent) {
    const std::vector<Subdivision::Child>& children = subdivisions[coarse.kind(parent)].children;
    ChildLinks& own = links[coarse.kind(parent)];
    for (int child = 0; child < std::ssize(children); ++child) {
      const Index e = families.first_child[parent] + child;
      fine.ids[e][0] = families.first_id[parent] + child;
      fine.kinds[e][0] = children[child].cell->kind;
      if (!coarse.labels.empty()) fine.labels[e] = coarse.labels[parent];
      for (int entity = 0; entity < children[child].cell->entity_count(); ++entity) {
        const int holder = own.holder(child, entity);
        const EntityOwner link = coarse.link(parent, holder);
        const ChildLinks::Owner owner = own.owner(child, entity, link.alignment, links[link.alignment.kind()]);
        fine.set_link(e, entity, {element_of(link.owner, owner.child), owner.alignment});
        if (const int turn = coarse.turn(parent, holder)) fine.turn_numbers[e][entity] = static_cast<TurnNumber>(turn);
      }
    }
  }
}

// Where the children's nodes come from: a resampling of the parent's, and its points that they are.
struct ChildNodes {
  Resampling resampling;
  std::vector<std::vector<Size>> points;  // [child][node]
};

// The halves of a product share one lattice of twice the degree.
ChildNodes nodes_of_halves(const Element& geometry) {
  const Size degree = geometry.degree(), side = 2 * degree + 1;
  std::vector<double> places(side);
  for (int i = 0; i <= degree; ++i) {
    places[i] = (geometry.line().nodes()[i] - 1) / 2;
    places[degree + i] = (geometry.line().nodes()[i] + 1) / 2;
  }
  ChildNodes nodes{{geometry.line().at(places), geometry.cell().dimension}};
  for (const LatticePoint& half : geometry.cell().corners) {
    std::vector<Size>& points = nodes.points.emplace_back();
    for (const LatticePoint& at : geometry.cell().lattice(geometry.degree())) {
      const auto along = [&](int d) { return at[d] + half[d] * degree; };
      points.push_back(along(0) + side * (along(1) + side * along(2)));
    }
  }
  return nodes;
}

ChildNodes nodes_of_children(const Subdivision& subdivision, int degree) {
  const Element geometry(*subdivision.parent, degree);
  if (subdivision.children.front().cell->is_product) return nodes_of_halves(geometry);
  const int dimension = geometry.cell().dimension;
  std::vector<double> places;
  std::vector<std::vector<Size>> points;
  for (const auto& [cell, corners] : subdivision.children) {
    const std::vector<double> own = Element(*cell, degree).nodes();
    std::vector<Size>& listed = points.emplace_back(cell->node_count(degree));
    std::iota(listed.begin(), listed.end(), std::ssize(places) / dimension);
    for (std::size_t k = 0; k < own.size(); ++k) {
      const std::size_t c = k % dimension;
      double steps = corners[0][c];
      for (int d = 0; d < dimension; ++d) {
        steps += own[k - c + d] * (corners[cell->entities[cell->inside].end_of_axis(d)][c] - corners[0][c]);
      }
      places.push_back(geometry.cell().is_product ? 2 * steps / subdivision.degree - 1 : steps / subdivision.degree);
    }
  }
  return {geometry.to_points(places), points};
}

void place_children(const MeshData& coarse, const Families& families, const PerCell<ChildNodes>& of_cell,
                    MeshData& fine) {
  const int dimension = coarse.dimension;
  for_ranges("refined nodes", coarse.elements, [&](Size begin, Size end) {
    std::vector<double> all, work;
    for (Size parent = begin; parent < end; ++parent) {
      const ChildNodes& nodes = of_cell[coarse.kind(parent)];
      all.resize(nodes.resampling.points() * dimension);
      nodes.resampling.apply(dimension, coarse.nodes[parent].data(), all.data(), work);
      for (Size child = 0; child < std::ssize(nodes.points); ++child) {
        double* to = fine.nodes[families.first_child[parent] + child].data();
        for (const Size point : nodes.points[child]) {
          for (int d = 0; d < dimension; ++d) *to++ = all[point * dimension + d];
        }
      }
    }
  });
}

}  // namespace

Mesh subdivided(const MeshData& coarse, Subdivision (*way)(const CellType&)) {
  const PerCell<Subdivision> subdivisions(coarse.cells, way);
  CellTypes cells;
  for (const Subdivision& subdivision : subdivisions) {
    for (const Subdivision::Child& child : subdivision.children) cells.add(*child.cell);
  }
  const Families families(coarse, subdivisions);
  MeshData fine = coarse.like(families.children, cells);

  const PerCell links(coarse.cells, [&](const CellType& cell) { return ChildLinks(subdivisions[cell.kind]); });
  if (!coarse.labels.empty()) fine.labels.resize(fine.elements);
  const Size shards = shard_count(fine.elements);
  const auto start_of = [&](Size shard) { return static_cast<Index>(coarse.elements * shard / shards); };
  for_tasks("child links", shards, [&](Size shard) {
    link_children(coarse, start_of(shard), start_of(shard + 1), families, subdivisions, links, fine);
  });
  const PerCell nodes(coarse.cells, [&](const CellType& cell) {
    return nodes_of_children(subdivisions[cell.kind], coarse.geometry_degree);
  });
  place_children(coarse, families, nodes, fine);

  const PerCell pieces(coarse.cells, [&](const CellType& cell) { return links[cell.kind].pieces(); });
  const auto inherit = [&](const Group& from, Group& to) {
    for (const auto [parent, holder] : from.parts) {
      for (const auto [child, entity] : pieces[coarse.kind(parent)][holder]) {
        to.parts.push_back({families.first_child[parent] + child, entity});
      }
    }
  };
  inherit(coarse.outer_faces, fine.outer_faces);
  for (std::size_t g = 0; g < coarse.groups.size(); ++g) inherit(coarse.groups[g], fine.groups[g]);
  return finish(std::move(fine));
}

}  // namespace kiln::internal
