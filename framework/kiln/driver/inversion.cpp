#include "kiln/driver/inversion.hpp"

#include <algorithm>

#include "kiln/core/text.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/driver/reporting/element_shape.hpp"
#include "kiln/mesh/mesh_data.hpp"
#include "kiln/mesh/topology/numbering.hpp"

namespace kiln {
namespace {

struct Inversion {
  GlobalIndex label = 0;
  double volume_ratio = 1;
  std::array<double, 3> place{};  // Before the displacement.
};

// Each at its worst node.
std::vector<Inversion> inversions_among(std::span<const ElementPart> parts, const Space& space,
                                        const std::vector<double>& moves, const internal::ElementShape& shape) {
  const Size dimension = space.dimension(), stride = std::ssize(moves) / dimension;
  internal::ElementShape before = shape, after = shape;
  std::vector<Inversion> found;
  for (const ElementPart& part : parts) {
    const std::vector<double>& places = before.load(part.element);
    std::vector<double>& moved = after.load(part.element);
    const Size nodes = std::ssize(places) / dimension;
    for (Size i = 0; i < nodes * dimension; ++i) {
      moved[i] += moves[i % dimension * stride + space.numbering().of_element(part.element)[i / dimension]];
    }
    Inversion worst{space.mesh().data().label(part.element)};
    for (int node = 0; node < before.samples(); ++node) {
      const double volume = before.volume_ratio(node), ratio = volume > 0 ? after.volume_ratio(node) / volume : 1;
      if (ratio >= worst.volume_ratio) continue;
      worst.volume_ratio = ratio;
      std::copy_n(&places[std::min<Size>(node, nodes - 1) * dimension], dimension, worst.place.begin());
    }
    if (worst.volume_ratio <= 0) found.push_back(worst);
  }
  return found;
}

// This rank's.
std::vector<Inversion> find_inversions(const Space& space, const Vector& displacement, const Group& region) {
  const std::vector<double> moves = space.with_ghosts(displacement);
  const internal::ElementShape shape(space);
  const auto in_range = [&](Size begin, Size end) {
    return inversions_among(std::span(region.parts).subspan(begin, end - begin), space, moves, shape);
  };
  std::vector<Inversion> found;
  for (const auto& piece : internal::results_of_ranges("inverted elements", std::ssize(region.parts), in_range)) {
    found.insert(found.end(), piece.begin(), piece.end());
  }
  return found;
}

}  // namespace

void warn_of_inverted_elements(const Job& job, const Space& space, const Vector& displacement,
                               const std::string& region) {
  if (space.components() != space.dimension()) throw InputError("A displacement needs one component a dimension.");
  std::vector<Inversion> all =
      job.runtime.communicator().all_gather(find_inversions(space, displacement, job.mesh.region(region)));
  if (all.empty()) return;
  std::ranges::sort(all, {}, &Inversion::label);
  constexpr std::size_t most_named = 8;
  std::vector<std::string> labels;
  for (std::size_t k = 0; k < std::min(all.size(), most_named); ++k) labels.push_back(std::to_string(all[k].label));
  const Inversion& worst = *std::ranges::min_element(all, {}, &Inversion::volume_ratio);
  job.log().warning(
      "the result is not physical: {} of the elements of '{}' are inverted, turned inside out ({}{}). The worst is "
      "element {}, with det F = {:.3g} at {}. Apply the load in steps, give a nearer first guess (`initial`), or "
      "refine the mesh there.",
      internal::format_count(std::ssize(all)), region, internal::join(labels), all.size() > most_named ? " ..." : "",
      worst.label, worst.volume_ratio, internal::format_point(std::span(worst.place).first(space.dimension())));
}

}  // namespace kiln
