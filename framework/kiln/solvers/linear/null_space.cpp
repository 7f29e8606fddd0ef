#include "kiln/solvers/linear/null_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/mesh/geometry.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {

namespace {

Vector translation(const Space& space, Size component) {
  Vector mode(space.runtime(), space.size(), "null vector");
  if (space.components() == 1) {
    fill(mode, 1);
  } else {
    const std::span<double> values = mode.write();
    std::ranges::fill(values, 0.0);
    std::ranges::fill(values.subspan(component * space.nodes(), space.nodes()), 1.0);
  }
  return mode;
}

// The coordinates, from the middle of the mesh's box and in units of the spacing of nodes that filled it evenly.
std::vector<double> in_node_spacings(const Space& space) {
  std::vector<double> coordinates = space.coordinates();
  const auto [lower, upper] = bounding_box(space.mesh());
  double volume_per_node = space.components() / static_cast<double>(space.global_size());
  for (int d = 0; d < space.dimension(); ++d) volume_per_node *= upper[d] - lower[d];
  const double spacing = std::pow(volume_per_node, 1.0 / space.dimension());
  for (Size i = 0; i < std::ssize(coordinates); ++i) {
    const Size d = i / space.nodes();
    coordinates[i] = (coordinates[i] - (lower[d] + upper[d]) / 2) / spacing;
  }
  return coordinates;
}

// Gram-Schmidt on the candidates' images, with the same steps on the candidates: where an image vanishes, the
// combination is a null vector. So a rotation about any axis is found, such as a line of fixed nodes.
class Search {
 public:
  Search(const Jacobian& jacobian, const Vector& inverse_diagonal) : jacobian_(jacobian), inverse_(inverse_diagonal) {}

  void consider(Vector candidate) {
    jacobian_.constraints()->fill(candidate);
    const double first_length = norm(candidate);
    Vector image = like(candidate, "null vector");
    jacobian_.apply(candidate, image);
    multiply(inverse_, image, image);
    for (int pass = 0; pass < 2; ++pass) {
      add_combination<double>(-1, orthogonalize<double>(images_, image), sources_, candidate);
      orthogonalize<double>(found_, candidate);
    }
    // One fixed node among N leaves an image of about 1 / sqrt(N), far above this.
    constexpr double round_off = 1e-13;
    const double length = norm(candidate), image_length = norm(image);
    if (length <= 1e-10 * first_length) return;
    if (image_length <= round_off * std::max(length, first_length)) {
      scale(1 / length, found_.emplace_back(std::move(candidate)));
    } else {
      scale(1 / image_length, sources_.emplace_back(std::move(candidate)));
      scale(1 / image_length, images_.emplace_back(std::move(image)));
    }
  }

  std::vector<Vector> take() { return std::move(found_); }

 private:
  const Jacobian& jacobian_;
  const Vector& inverse_;
  std::vector<Vector> sources_, images_, found_;
};

}  // namespace

std::vector<std::vector<double>> rigid_rotations(const Space& space) {
  const Size nodes = space.nodes(), dimension = space.dimension();
  if (space.components() != dimension || dimension == 1 || !space.shared_nodes()->mesh) return {};
  const std::vector<double> coordinates = in_node_spacings(space);
  std::vector<std::vector<double>> rotations;
  for (Size to = 1; to < dimension; ++to) {
    for (Size from = 0; from < to; ++from) {
      std::vector<double>& values = rotations.emplace_back(space.size());
      for (Size node = 0; node < nodes; ++node) {
        values[from * nodes + node] = -coordinates[to * nodes + node];
        values[to * nodes + node] = coordinates[from * nodes + node];
      }
    }
  }
  return rotations;
}

std::vector<Vector> find_null_space(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  const Space& space = jacobian.space();
  const int components = space.components();
  if (components == 1 && jacobian.constraints()->global_count() > 0) return {};
  Search search(jacobian, inverse_diagonal);
  for (int c = 0; c < components; ++c) search.consider(translation(space, c));
  for (const std::vector<double>& values : rigid_rotations(space)) {
    Vector rotation(space.runtime(), space.size(), "null vector");
    rotation.assign(values);
    search.consider(std::move(rotation));
  }
  return search.take();
}

}  // namespace kiln::internal
