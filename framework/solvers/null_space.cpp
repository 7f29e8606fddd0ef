#include "kiln/solvers/null_space.hpp"

#include <algorithm>
#include <utility>

#include "kiln/solvers/orthogonalize.hpp"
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

// Turns axis a towards axis b.
Vector rotation(const Space& space, const std::vector<double>& coordinates, Size a, Size b) {
  Vector mode(space.runtime(), space.size(), "null vector");
  const std::span<double> values = mode.write();
  std::ranges::fill(values, 0.0);
  const Size nodes = space.nodes();
  for (Size node = 0; node < nodes; ++node) {
    values[a * nodes + node] = -coordinates[b * nodes + node];
    values[b * nodes + node] = coordinates[a * nodes + node];
  }
  return mode;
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

std::vector<Vector> find_null_space(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  const Space& space = jacobian.space();
  const int components = space.components();
  if (components == 1 && jacobian.constraints()->global_count() > 0) return {};
  Search search(jacobian, inverse_diagonal);
  for (int c = 0; c < components; ++c) search.consider(translation(space, c));
  if (components > 1 && components == space.dimension() && space.shared_nodes()->mesh) {
    const std::vector<double> coordinates = space.coordinates();
    for (int b = 1; b < components; ++b) {
      for (int a = 0; a < b; ++a) search.consider(rotation(space, coordinates, a, b));
    }
  }
  return search.take();
}

}  // namespace kiln::internal
