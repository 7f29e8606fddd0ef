#include "kiln/mesh/topology/entity_keys.hpp"

#include <algorithm>

#include "kiln/core/error.hpp"

namespace kiln::internal {

Key entity_corners(std::span<const GlobalIndex> element_corners, int entity) {
  Key key{-1, -1, -1, -1};
  std::array<int, 4> corners{};
  int count = 1;
  for (int bit = 1; entity > 0; bit *= 2, entity /= 3) {
    for (int c = 0; c < count; ++c) {
      if (entity % 3 == 1) corners[count + c] = corners[c] + bit;
      if (entity % 3 == 2) corners[c] += bit;
    }
    if (entity % 3 == 1) count *= 2;
  }
  for (int c = 0; c < count; ++c) key[c] = element_corners[corners[c]];
  return key;
}

CanonicalForm canonical_form(const Key& corners) {
  if (corners[1] < 0) return {corners, 0};
  if (corners[2] < 0)
    return corners[0] < corners[1] ? CanonicalForm{corners, 0} : CanonicalForm{{corners[1], corners[0], -1, -1}, 1};
  // Corners are numbered with the first axis fastest, so ^ 1 and ^ 2 give the neighbours and ^ 3 the opposite one.
  const int origin = static_cast<int>(std::ranges::min_element(corners) - corners.begin());
  const GlobalIndex first = corners[origin ^ 1], second = corners[origin ^ 2];
  return {{corners[origin], std::min(first, second), std::max(first, second), corners[origin ^ 3]},
          origin + (second < first ? 4 : 0)};
}

Alignment align(int entity_dimension, int orientation, int owner_entity, int owner_orientation) {
  std::array<int, 2> steps{};
  for (int axis = 0; axis < entity_dimension; ++axis) {
    const int owner_axis = axis ^ ((orientation ^ owner_orientation) >> 2);
    const bool is_reversed = ((orientation >> axis ^ owner_orientation >> owner_axis) & 1) != 0;
    steps[axis] = (is_reversed ? -1 : 1) * (1 + owner_axis);
  }
  return Alignment(owner_entity, steps[0], steps[1]);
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
