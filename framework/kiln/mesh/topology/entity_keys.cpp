#include "kiln/mesh/topology/entity_keys.hpp"

#include <algorithm>
#include <bit>

#include "kiln/core/error.hpp"

namespace kiln::internal {

namespace {

int number_of(const std::array<int, 3>& order) {
  return static_cast<int>(std::ranges::find(triangle_orders, order) - triangle_orders.begin());
}

CanonicalForm canonical_triangle(const Key& corners) {
  CanonicalForm form{corners};
  std::array<int, 3> places{};
  for (int k = 0; k < 3; ++k) {
    for (int other = 0; other < 3; ++other) {
      places[k] += std::pair(corners[other], other) < std::pair(corners[k], k) ? 1 : 0;
    }
    form.key[places[k]] = corners[k];
  }
  form.orientation = number_of(places);
  return form;
}

}  // namespace

Key entity_corners(const CellType& cell, std::span<const GlobalIndex> element_corners, int entity) {
  Key key{-1, -1, -1, -1};
  std::ranges::transform(cell.entities[entity].corners, key.begin(), [&](int c) { return element_corners[c]; });
  return key;
}

CanonicalForm canonical_form(const Key& corners) {
  if (corners[1] < 0) return {corners, 0};
  if (corners[2] < 0)
    return corners[0] < corners[1] ? CanonicalForm{corners, 0} : CanonicalForm{{corners[1], corners[0], -1, -1}, 1};
  if (corners[3] < 0) return canonical_triangle(corners);
  // Corners are numbered with the first axis fastest, so ^ 1 and ^ 2 give the neighbours and ^ 3 the opposite one.
  const int origin = static_cast<int>(std::ranges::min_element(corners) - corners.begin());
  const GlobalIndex first = corners[origin ^ 1], second = corners[origin ^ 2];
  return {{corners[origin], std::min(first, second), std::max(first, second), corners[origin ^ 3]},
          origin + (second < first ? 4 : 0)};
}

Alignment align(int orientation, const CellType& owner, int owner_entity, int owner_orientation) {
  if (owner.entities[owner_entity].corners.size() == 3) {
    std::array<int, 3> at_place{}, order{};
    for (int k = 0; k < 3; ++k) at_place[triangle_orders[owner_orientation][k]] = k;
    for (int k = 0; k < 3; ++k) order[k] = at_place[triangle_orders[orientation][k]];
    return Alignment(owner.kind, owner_entity, number_of(order));
  }
  const int exchanged = (orientation ^ owner_orientation) >> 2;
  int reversed = 0;
  for (const int axis : {0, 1})
    reversed |= ((orientation >> axis ^ owner_orientation >> (axis ^ exchanged)) & 1) << axis;
  return Alignment(owner.kind, owner_entity, reversed + 4 * exchanged);
}

bool side_of_face(const CellType& cell, int face, int orientation) {
  bool is_mirrored = std::popcount(static_cast<unsigned>(orientation)) % 2 == 1;
  if (cell.entities[face].corners.size() == 3) {
    is_mirrored = triangle_orders[orientation][1] != (triangle_orders[orientation][0] + 1) % 3;
  }
  return is_mirrored != cell.entities[face].is_right_handed;
}

void Periodicity::add(int link, GlobalIndex vertex, GlobalIndex partner) {
  constexpr std::size_t most_partners = 256;
  partners_[vertex].emplace_back(link, partner);
  partners_[partner].emplace_back(~link, vertex);
  if (std::max(partners_[vertex].size(), partners_[partner].size()) > most_partners) {
    throw InputError("A node of the mesh is in more than {} periodic pairs.", most_partners);
  }
}

void Periodicity::set_rotation(int link, const Matrix3& rotation) {
  if (is_near(rotation, no_rotation)) return;
  rotations_[link] = transposed(rotation);
  rotations_[~link] = rotation;
}

std::vector<Periodicity::Image> Periodicity::images(const Key& corners) const {
  const auto of_first = partners_.find(corners[0]);
  if (of_first == partners_.end()) return {};
  std::vector<Image> found;
  for (const auto& [link, partner] : of_first->second) {
    Image image{link, {partner, -1, -1, -1}};
    bool is_whole = true;
    for (int c = 1; c < 4 && corners[c] >= 0 && is_whole; ++c) {
      if (const auto of_corner = partners_.find(corners[c]); of_corner != partners_.end()) {
        for (const auto& pair : of_corner->second)
          image.corners[c] = pair.first == link ? pair.second : image.corners[c];
      }
      is_whole = image.corners[c] >= 0;
    }
    if (is_whole) found.push_back(image);
  }
  return found;
}

CanonicalForm Periodicity::canonical_form(const Key& corners) const {
  CanonicalForm lowest = internal::canonical_form(corners);
  if (empty() || !partners_.contains(corners[0])) return lowest;
  constexpr std::size_t most_images = 64;
  std::vector<Key> orbit{corners};
  for (std::size_t next = 0; next < orbit.size(); ++next) {
    for (const Image& image : images(orbit[next])) {
      if (std::ranges::find(orbit, image.corners) != orbit.end()) continue;
      orbit.push_back(image.corners);
      lowest = std::ranges::min(lowest, internal::canonical_form(image.corners), {}, &CanonicalForm::key);
    }
    if (orbit.size() > most_images) throw InputError("Periodic links join more than {} nodes into one.", most_images);
  }
  return lowest;
}

}  // namespace kiln::internal
