#include "kiln/mesh/topology/connect.hpp"

#include <algorithm>
#include <bit>

#include "kiln/mesh/quality.hpp"

namespace kiln::internal {
namespace {

// An entity as the element with the lowest id so far sees it.
struct Sighting {
  GlobalIndex id, label;
  Index element;
  int rank;
  std::uint8_t entity, turn;
  bool is_paired = false;   // Of a face: elements lie on both sides.
  bool is_exposed = false;  // It lies on the surface of this rank's elements, so other ranks may have it too.
};

// Which side of its standard view a face's element lies on. The y faces have left-handed axes.
bool side_of(const Sighting& face, int dimension) {
  const int offset = face.entity - inside(dimension);
  return (offset > 0) ^ (std::abs(offset) == 3) ^ (std::popcount(face.turn) % 2 == 1);
}

// Merges sightings of entities of one dimension.
class Matcher {
 public:
  Matcher(const MeshData& data, int entity_dimension, Size expected = 0)
      : table(expected), data_(data), has_faces_(entity_dimension + 1 == data.dimension) {
    owners.reserve(expected);
  }

  Index add(const Key& key, const Sighting& sighting) {
    const auto [number, is_new] = table.insert(key);
    if (is_new) {
      owners.push_back(sighting);
      return number;
    }
    Sighting& owner = owners[number];
    if (has_faces_) check_neighbours(owner, sighting);
    const bool is_exposed = owner.is_exposed || sighting.is_exposed;
    if (sighting.id < owner.id) owner = sighting;
    owner.is_paired = true;
    owner.is_exposed = is_exposed && !has_faces_;
    return number;
  }

  KeyTable table;
  std::vector<Sighting> owners;  // By the table's numbers.

 private:
  void check_neighbours(const Sighting& a, const Sighting& b) const {
    const auto [low, high] = std::minmax(a.label, b.label);
    if (a.is_paired || b.is_paired) {
      throw InputError("Elements {} and {} of {} share a face with a third element.", low, high, data_.source);
    }
    // A periodic link may mirror a face.
    if (!data_.is_periodic && side_of(a, data_.dimension) == side_of(b, data_.dimension)) {
      throw InputError("Elements {} and {} of {} overlap: one is inverted and folded over the other.", low, high,
                       data_.source);
    }
  }

  const MeshData& data_;
  bool has_faces_;
};

// Exposed entities meet at a rank that their key picks, which answers with the owner.
void match_across_ranks(const MeshData& data, int entity_dimension, Matcher& mine) {
  struct Question {
    Key key;
    Sighting sighting;
  };
  const Communicator& comm = data.comm;
  std::vector<std::vector<Question>> questions(comm.size());
  std::vector<std::vector<Index>> asked(comm.size());
  for (Index number = 0; number < std::ssize(mine.owners); ++number) {
    if (!mine.owners[number].is_exposed) continue;
    const Key& key = mine.table.keys()[number];
    const std::size_t rank = (hash_of(key) >> 32) % comm.size();
    questions[rank].push_back({key, mine.owners[number]});
    asked[rank].push_back(number);
  }
  questions = comm.all_to_all(questions);

  std::vector<std::vector<Sighting>> answers(comm.size());
  comm.agree([&] {
    Matcher meeting(data, entity_dimension);
    for (const auto& from_rank : questions) {
      for (const auto& [key, sighting] : from_rank) meeting.add(key, sighting);
    }
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (const Question& question : questions[rank]) {
        answers[rank].push_back(meeting.owners[meeting.table.find(question.key)]);
      }
    }
  });
  answers = comm.all_to_all(answers);
  for (int rank = 0; rank < comm.size(); ++rank) {
    for (std::size_t i = 0; i < asked[rank].size(); ++i) mine.owners[asked[rank][i]] = answers[rank][i];
  }
}

class Connector {
 public:
  Connector(MeshData& data, std::span<const GlobalIndex> corners, const Periodicity& periodicity)
      : data_(data), corners_(corners), periodicity_(periodicity), exposed_(data.elements) {}

  // Faces must come first, since they tell which other entities are exposed.
  void link(int entity_dimension) {
    const bool has_faces = entity_dimension + 1 == data_.dimension;
    const std::vector<int> entities = entities_of_dimension(entity_dimension, data_.dimension);
    // What a box has, and an eighth more for its surface.
    const Size expected = (data_.elements * std::ssize(entities) >> (data_.dimension - entity_dimension)) * 9 / 8;
    Matcher matcher(data_, entity_dimension, expected);
    std::vector<std::uint8_t> turns;
    data_.comm.agree([&] { turns = match_here(entities, has_faces, matcher); });
    if (has_faces) expose_rims(entities, matcher);
    match_across_ranks(data_, entity_dimension, matcher);

    auto turn = turns.begin();
    for (Index e = 0; e < data_.elements; ++e) {
      for (const int entity : entities) {
        const Sighting& owner = matcher.owners[data_.owners[e][entity]];
        const Index element = owner.rank == data_.comm.rank() ? owner.element : data_.add_ghost({owner.id, owner.rank});
        data_.set_link(e, entity, {element, align(entity_dimension, *turn++, owner.entity, owner.turn)});
        if (has_faces && !owner.is_paired) data_.outer_faces.parts.push_back({e, entity});
      }
    }
  }

 private:
  // Leaves each entity's number in the matcher where its owner will stand, and returns the turns: [element][entity].
  std::vector<std::uint8_t> match_here(const std::vector<int>& entities, bool has_faces, Matcher& matcher) {
    const Size count = Size{1} << data_.dimension;
    std::vector<std::uint8_t> turns;
    turns.reserve(data_.elements * entities.size());
    std::array<StandardView, 27> views{};
    for (Index e = 0; e < data_.elements; ++e) {
      for (const int entity : entities) {
        views[entity] = periodicity_.standard_view(entity_corners(corners_.subspan(e * count, count), entity));
        matcher.table.prefetch(views[entity].key);
      }
      for (const int entity : entities) {
        const auto& [key, turn] = views[entity];
        data_.owners[e][entity] = matcher.add(key, {.id = data_.ids[e][0],
                                                    .label = data_.label(e),
                                                    .element = e,
                                                    .rank = data_.comm.rank(),
                                                    .entity = static_cast<std::uint8_t>(entity),
                                                    .turn = turns.emplace_back(turn),
                                                    .is_exposed = has_faces || (exposed_[e] >> entity & 1) != 0});
      }
    }
    return turns;
  }

  void expose_rims(const std::vector<int>& faces, const Matcher& matcher) {
    std::array<std::uint32_t, 27> rims{};
    for (const int face : faces) {
      for (const int entity : Lattice(data_.dimension, 2).closure(face)) rims[face] |= 1U << entity;
    }
    for (const Sighting& face : matcher.owners) {
      if (face.is_exposed) exposed_[face.element] |= rims[face.entity];
    }
  }

  MeshData& data_;
  std::span<const GlobalIndex> corners_;
  const Periodicity& periodicity_;
  std::vector<std::uint32_t> exposed_;  // [element]: a bit for each entity.
};

void require_distinct_corners(const MeshData& data, std::span<const GlobalIndex> corners) {
  const Size count = Size{1} << data.dimension;
  for (Index e = 0; e < data.elements; ++e) {
    const auto own = corners.subspan(e * count, count);
    for (Size c = 1; c < count; ++c) {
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
  const int whole = inside(data.dimension);
  for (Index e = 0; e < data.elements; ++e) data.set_link(e, whole, {e, Alignment(whole)});
  return finish(std::move(data));
}

}  // namespace kiln::internal
