#include "kiln/solvers/linear/null_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kiln/kernel/loops/vector.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/krylov/lanczos.hpp"
#include "kiln/solvers/krylov/orthogonalize.hpp"
#include "kiln/solvers/linear/equilibration.hpp"

namespace kiln::internal {

namespace {

Vector constant(const Space& space, int component) {
  Vector mode = space.vector("null vector");
  const Size start = space.start_of(component);
  for_each(space.runtime(), space.start_of(component + 1) - start, kernel::Fill<double>{1, inout(mode) + start});
  return mode;
}

// A left null vector is orthogonal to every image, and any other vector to next to none.
void keep_left_null_vectors(const LinearOperator& a, const Constraints& constraints, std::vector<Vector>& vectors) {
  const Space& space = constraints.space();
  Vector random = space.vector("random vector"), image = like(random, "null vector");
  for (const NamedSpace& field : space.fields()) {
    Vector part = field.space.vector("random vector");
    copy(random_vector(constraints.of(field.name)), part);
    space.insert(part, field.name, random);
  }
  a.apply(random, image);
  const double round_off = 1e-10 * norm(image) / std::sqrt(static_cast<double>(space.global_size()));
  std::erase_if(vectors, [&](const Vector& vector) { return !(std::abs(dot(vector, image)) <= round_off); });
}

// Gram-Schmidt on the candidates' images, with the same steps on the candidates: where an image vanishes, the
// combination is a null vector. So a rotation about any axis is found, such as a line of fixed nodes.
class Search {
 public:
  Search(const LinearOperator& jacobian, const Constraints& constraints, const Vector& inverse_diagonal)
      : jacobian_(jacobian), constraints_(constraints), inverse_(inverse_diagonal) {}

  /// A constant's energy has next to no round-off, so it shows a restraint that is lost in the image's: the capacity of
  /// a very good conductor, or a very weak film.
  bool is_restrained(const Vector& constant) {
    const double ratio = energy_ratio(constant);
    constexpr double least_real_ratio = 1e-26;
    if (!(ratio > least_real_ratio)) return false;
    least_restraint = std::min(least_restraint, ratio);
    return true;
  }

  void consider(Vector candidate, bool is_constant) {
    constraints_.fill(candidate);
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
      // Gram-Schmidt may have made it a mixture of constants.
      if (is_constant && std::abs(length / first_length - 1) < 1e-9 && is_restrained(candidate)) return;
      scale(1 / length, found_.emplace_back(std::move(candidate)));
    } else if (is_held_by_mismatch(candidate, image_length / length)) {
      scale(1 / length, found_.emplace_back(std::move(candidate)));
    } else {
      least_restraint = std::min(least_restraint, image_length / length);
      scale(1 / image_length, sources_.emplace_back(std::move(candidate)));
      scale(1 / image_length, images_.emplace_back(std::move(image)));
    }
  }

  std::vector<Vector> take() { return std::move(found_); }

  double least_restraint = 1;

 private:
  /// The mode's energy, against what the diagonal alone gives it.
  double energy_ratio(const Vector& mode) const {
    Vector image = like(mode, "null vector");
    jacobian_.apply(mode, image);
    const double energy = std::abs(dot(mode, image));
    copy(inverse_, image);
    invert(image);
    multiply(mode, image, image);
    return energy / std::abs(dot(mode, image));
  }

  /// A file's linked sides match only to its digits, so a spin about their axis strains a little. Unlike that of a weak
  /// support, its energy is the square of its image.
  bool is_held_by_mismatch(const Vector& mode, double image_ratio) const {
    constexpr double mismatch = 1e-7;
    return constraints_.space().turns() && image_ratio <= mismatch && energy_ratio(mode) <= mismatch * mismatch;
  }

  const LinearOperator& jacobian_;
  const Constraints& constraints_;
  const Vector& inverse_;
  std::vector<Vector> sources_, images_, found_;
};

}  // namespace

void NullSpace::rebuild(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  search(jacobian, inverse_diagonal);
  was_singular_ = !basis_.empty();
}

void NullSpace::update(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  if (was_singular_) search(jacobian, inverse_diagonal);
}

void NullSpace::search(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  basis_.clear();
  duals_.clear();
  least_restraint_ = 1;
  if (jacobian.space().has_fields()) return search_fields(jacobian, inverse_diagonal);
  // The null vectors of a nonsymmetric Jacobian say nothing of which loads it can bear.
  if (!jacobian.is_symmetric()) return;
  const Space& space = jacobian.space();
  std::vector<Vector> modes = jacobian.near_null_vectors();
  // One fixed value holds a constant in place.
  if (space.components() == 1 && modes.empty() && jacobian.constraints()->global_count() > 0) return;
  Search found(jacobian, *jacobian.constraints(), inverse_diagonal);
  for (int c = 0; c < space.components(); ++c) found.consider(constant(space, c), true);
  for (Vector& mode : modes) found.consider(std::move(mode), false);
  basis_ = found.take();
  least_restraint_ = found.least_restraint;
}

// In scaled unknowns, in which the diagonal is about 1. A constant pressure is a null vector on both sides, whether or
// not the rest is symmetric.
void NullSpace::search_fields(const Jacobian& jacobian, const Vector& inverse_diagonal) {
  const Constraints& constraints = *jacobian.constraints();
  const Space& space = jacobian.space();
  const Equilibration scales(inverse_diagonal);
  const ScaledOperator scaled(&scales.factors, jacobian, &scales.factors);
  Vector ones = like(inverse_diagonal, "null vector");
  fill(ones, 1);
  Search found(scaled, constraints, ones);
  const auto consider = [&](Vector mode, bool is_constant) {
    multiply(scales.inverses, mode, mode);
    found.consider(std::move(mode), is_constant);
  };
  for (int c = 0; c < space.components(); ++c) consider(constant(space, c), true);
  for (Vector& mode : jacobian.near_null_vectors()) consider(std::move(mode), false);
  basis_ = found.take();
  least_restraint_ = found.least_restraint;
  if (!basis_.empty() && !jacobian.is_symmetric()) keep_left_null_vectors(scaled, constraints, basis_);
  for (Vector& vector : basis_) {
    multiply(scales.inverses, vector, duals_.emplace_back(like(vector, "null vector")));
    multiply(scales.factors, vector, vector);
  }
}

}  // namespace kiln::internal
