#include "kiln/mesh/topology/connect.hpp"

#include <algorithm>
#include <mutex>

#include "kiln/core/threads.hpp"
#include "kiln/mesh/quality.hpp"
#include "kiln/mesh/topology/link_turns.hpp"

namespace kiln::internal {
namespace {

// An element, and one of its entities.
struct Incidence {
  GlobalIndex id, label;
  Index element;
  int rank;
  CellKind kind;
  std::uint8_t entity, orientation;
  bool is_paired = false;   // Of a face: elements lie on both sides.
  bool is_exposed = false;  // It lies on the surface of this rank's elements, so other ranks may have it too.
};

// Keeps for each entity of one dimension the incidence with the lowest element id: its owner. Threads work on matchers
// side by side, so no two share a cache line.
class alignas(128) Matcher {
 public:
  Matcher(const MeshData& data, int entity_dimension, Size expected = 0)
      : table(expected), data_(data), has_faces_(entity_dimension + 1 == data.dimension) {
    owners.reserve(expected);
  }

  Index add(const Key& key, const Incidence& incidence) {
    const auto [number, is_new] = table.insert(key);
    if (is_new) {
      owners.push_back(incidence);
      return number;
    }
    Incidence& owner = owners[number];
    if (has_faces_) check_neighbours(owner, incidence);
    const bool is_exposed = owner.is_exposed || incidence.is_exposed;
    if (incidence.id < owner.id) owner = incidence;
    owner.is_paired = true;
    owner.is_exposed = is_exposed && !has_faces_;
    return number;
  }

  KeyTable table;
  std::vector<Incidence> owners;  // By the table's numbers.

 private:
  void check_neighbours(const Incidence& a, const Incidence& b) const {
    const auto [low, high] = std::minmax(a.label, b.label);
    if (a.is_paired || b.is_paired) {
      throw InputError("Elements {} and {} of {} share a face with a third element.", low, high, data_.source);
    }
    const auto side_of = [&](const Incidence& face) {
      return side_of_face(CellType::of(face.kind), face.entity, face.orientation);
    };
    // A periodic link may mirror a face.
    if (!data_.is_periodic && side_of(a) == side_of(b)) {
      throw InputError("Elements {} and {} of {} overlap: one is inverted and folded over the other.", low, high,
                       data_.source);
    }
  }

  const MeshData& data_;
  bool has_faces_;
};

// A rendezvous: every rank sends each exposed entity to the rank that its key hashes to, which replies with the owner.
void match_across_ranks(const MeshData& data, int entity_dimension, std::span<Matcher> shards) {
  struct Request {
    Key key;
    Incidence incidence;
  };
  const Communicator& comm = data.comm;
  std::vector<std::vector<Request>> requests(comm.size());
  std::vector<std::vector<Incidence*>> asked(comm.size());
  for (Matcher& mine : shards) {
    for (Index number = 0; number < std::ssize(mine.owners); ++number) {
      if (!mine.owners[number].is_exposed) continue;
      const Key& key = mine.table.keys()[number];
      const std::size_t rank = (hash_of(key) >> 32) % comm.size();
      requests[rank].push_back({key, mine.owners[number]});
      asked[rank].push_back(&mine.owners[number]);
    }
  }
  requests = comm.all_to_all(requests);

  std::vector<std::vector<Incidence>> replies(comm.size());
  comm.agree([&] {
    Matcher rendezvous(data, entity_dimension);
    for (const auto& from_rank : requests) {
      for (const auto& [key, incidence] : from_rank) rendezvous.add(key, incidence);
    }
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (const Request& request : requests[rank]) {
        replies[rank].push_back(rendezvous.owners[rendezvous.table.find(request.key)]);
      }
    }
  });
  replies = comm.all_to_all(replies);
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (std::size_t i = 0; i < asked[rank].size(); ++i) *asked[rank][i] = replies[rank][i];
  }
}

class Connector {
 public:
  Connector(MeshData& data, std::span<const GlobalIndex> corners, const Periodicity& periodicity)
      : data_(data), corners_(corners), periodicity_(periodicity), exposed_(data.elements) {}

  // Faces must come first, since they tell which other entities are exposed.
  void link(int entity_dimension) {
    const bool has_faces = entity_dimension + 1 == data_.dimension;
    Matches matches;
    data_.comm.agree([&] { matches = match_here(entity_dimension); });
    for (const Matcher& shard : matches.shards) {
      if (has_faces) expose_face_boundaries(shard);
    }
    match_across_ranks(data_, entity_dimension, matches.shards);

    std::mutex lists;
    parallel_for("entity links", data_.elements, [&](Size e) {
      const Mark* mark = &matches.marks[e * matches.width];
      for (const int entity : data_.cell(e).entities_of_dimension(entity_dimension)) {
        const Incidence& owner = matches.shards[mark->shard].owners[data_.owners[e][entity]];
        Index element = owner.element;
        const bool is_outer = has_faces && !owner.is_paired, is_ghost = owner.rank != data_.comm.rank();
        if (is_outer || is_ghost) {
          const std::scoped_lock lock(lists);
          if (is_outer) data_.outer_faces.parts.push_back({static_cast<Index>(e), entity});
          if (is_ghost) element = data_.add_ghost({owner.id, owner.rank});
        }
        data_.set_link(
            static_cast<Index>(e), entity,
            {element, align(mark++->orientation, CellType::of(owner.kind), owner.entity, owner.orientation)});
      }
    });
  }

 private:
  struct Mark {
    std::uint8_t orientation, shard;
  };
  struct Matches {
    Size width = 0;
    std::vector<Mark> marks;  // [element][width]: for its entities of one dimension.
    std::vector<Matcher> shards;
  };

  CanonicalForm form_of(Size e, int entity) const {
    return periodicity_.canonical_form(entity_corners(data_.cell(e), data_.corners_in(corners_, e), entity));
  }

  // Until link() finds the owners, data_.owners holds the entities' numbers in their shards.
  Matches match_here(int entity_dimension) {
    const int shards = shard_count(data_.elements);
    const Size width = std::ssize(data_.cells.largest().entities_of_dimension(entity_dimension));
    Matches matches{width, std::vector<Mark>(data_.elements * width)};
    parallel_for("entity keys", data_.elements, [&](Size e) {
      Mark* mark = &matches.marks[e * width];
      for (const int entity : data_.cell(e).entities_of_dimension(entity_dimension)) {
        const auto [key, orientation] = form_of(e, entity);
        *mark++ = {static_cast<std::uint8_t>(orientation), static_cast<std::uint8_t>(shard_of(key, shards))};
      }
    });
    // What a box has, and an eighth more for its surface. Simplices are more crowded round an edge or a vertex.
    const int lower_by = data_.dimension - entity_dimension;
    const int sharing = data_.cells.are_products() ? 1 << lower_by : std::array{1, 2, 5, 22}.at(lower_by);
    const Size expected = data_.elements * width / sharing * 9 / 8;
    for (int shard = 0; shard < shards; ++shard)
      matches.shards.emplace_back(data_, entity_dimension, expected / shards);
    for_tasks("entity owners", shards, [&](Size shard) { match_shard(entity_dimension, shard, matches); });
    return matches;
  }

  void match_shard(int entity_dimension, Size shard, Matches& matches) {
    const bool has_faces = entity_dimension + 1 == data_.dimension;
    Matcher& matcher = matches.shards[shard];
    std::array<Key, entity_count(3)> keys{};
    for (Index e = 0; e < data_.elements; ++e) {
      const std::vector<int>& entities = data_.cell(e).entities_of_dimension(entity_dimension);
      const Mark* marks = &matches.marks[e * matches.width];
      for (std::size_t k = 0; k < entities.size(); ++k) {
        if (marks[k].shard == shard) matcher.table.prefetch(keys[k] = form_of(e, entities[k]).key);
      }
      for (std::size_t k = 0; k < entities.size(); ++k) {
        if (marks[k].shard != shard) continue;
        const int entity = entities[k];
        data_.owners[e][entity] = matcher.add(keys[k], {.id = data_.ids[e][0],
                                                        .label = data_.label(e),
                                                        .element = e,
                                                        .rank = data_.comm.rank(),
                                                        .kind = data_.kind(e),
                                                        .entity = static_cast<std::uint8_t>(entity),
                                                        .orientation = marks[k].orientation,
                                                        .is_exposed = has_faces || (exposed_[e] >> entity & 1) != 0});
      }
    }
  }

  void expose_face_boundaries(const Matcher& matcher) {
    const PerCell closures(data_.cells, [](const CellType& cell) {
      std::array<std::uint32_t, entity_count(3)> of_face{};
      for (const int face : cell.faces) {
        for (int entity = 0; entity < cell.entity_count(); ++entity) {
          if (cell.in_closure(entity, face)) of_face[face] |= 1U << entity;
        }
      }
      return of_face;
    });
    for (const Incidence& face : matcher.owners) {
      if (face.is_exposed) exposed_[face.element] |= closures[face.kind][face.entity];
    }
  }

  MeshData& data_;
  std::span<const GlobalIndex> corners_;
  const Periodicity& periodicity_;
  std::vector<std::uint32_t> exposed_;  // [element]: a bit for each entity.
};

void require_distinct_corners(const MeshData& data, std::span<const GlobalIndex> corners) {
  for (Index e = 0; e < data.elements; ++e) {
    const auto own = data.corners_in(corners, e);
    for (Size c = 1; c < std::ssize(own); ++c) {
      if (std::ranges::count(own.first(c), own[c]) == 0) continue;
      throw InputError("Element {} of {} has the same node at two corners.", data.label(e), data.source);
    }
  }
}

}  // namespace

Mesh connect(MeshData data, std::span<const GlobalIndex> corners, const Periodicity& periodicity) {
  data.comm.agree([&] { require_distinct_corners(data, corners); });
  require_positive_jacobians(data, jacobian_samples(data.geometry_degree));
  data.is_periodic = data.comm.any(!periodicity.empty());
  Connector connector(data, corners, periodicity);
  for (int entity_dimension = data.dimension - 1; entity_dimension >= 0; --entity_dimension) {
    connector.link(entity_dimension);
  }
  for (Index e = 0; e < data.elements; ++e) {
    const CellType& cell = data.cell(e);
    data.set_link(e, cell.inside, {e, Alignment(cell.kind, cell.inside)});
  }
  find_turns(data, corners, periodicity);
  return finish(std::move(data));
}

}  // namespace kiln::internal
