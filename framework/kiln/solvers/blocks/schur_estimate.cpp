#include "kiln/solvers/blocks/schur_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "kiln/kernel/loops/fields.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/blocks/picked_entries.hpp"

namespace kiln::internal {
namespace {

constexpr const char* mass_source = R"(struct SchurMass {
  static constexpr bool is_linear = true, varies_in_time = false;
  auto operator()(const auto& weight, const auto& value) const { return weight * value; }
};)";

constexpr const char* diffusion_source = R"(struct SchurDiffusion {
  static constexpr bool is_linear = true, varies_in_time = false;
  template <class T, int N>
  auto operator()(const auto& mass, const auto& entries, const auto& opening, const auto& value,
                  const Vec<T, N>& gradient) const {
    const auto diffusivity = make_mat<N>([&](int i, int j) { return kernel::component_of<N * N>(entries, i * N + j); });
    return Outputs{mass * inner(opening, opening) * value, diffusivity * gradient};
  }
};)";

bool has_same_points(const Term& a, const Term& b) { return a.domain == b.domain && a.quadrature == b.quadrature; }

Vector& data_of(const Term& term, std::size_t input) { return term.inputs[input].points->storage(*term.domain); }

void append(std::vector<Term> more, std::vector<Term>& terms) { std::ranges::move(more, std::back_inserter(terms)); }

std::vector<kernel::SchurPlaces> pick_places(PickedEntries& entries, const Space& space, const std::string& field,
                                             const std::vector<std::string>& eliminated) {
  std::vector<kernel::SchurPlaces> places;
  for (const std::string& other : eliminated) {
    for (int c = 0; c < space.field(other).components(); ++c) {
      for (int d = 1; d <= space.dimension(); ++d) {
        const PickedEntries::Line u{other, c, 0}, du{other, c, d}, p{field, 0, 0}, dp{field, 0, d};
        const bool is_first = std::ssize(places) < space.dimension();
        places.push_back({entries.pick(du, du), entries.pick(u, u), entries.pick(p, du), entries.pick(dp, u),
                          entries.pick(du, p), entries.pick(u, dp), is_first ? entries.pick(dp, dp) : -1,
                          is_first ? entries.pick(p, p) : -1});
      }
    }
  }
  return places;
}

}  // namespace

SchurEstimate::SchurEstimate(const Jacobian& jacobian, std::string field, std::vector<std::string> eliminated)
    : jacobian_(jacobian),
      field_(std::move(field)),
      eliminated_(std::move(eliminated)),
      mass_(QFunction::from_source(jacobian.space().runtime(), mass_source, "SchurMass")) {
  const Field value = Field::value(jacobian.space().field(field_));
  for (const LinearTerm* linear : jacobian.terms()) {
    const Term& term = linear->term();
    const auto is_twin = [&](const Term& other) { return has_same_points(term, other); };
    if (term.domain->has_faces() || std::ranges::any_of(short_waves_, is_twin)) continue;
    const Field weights = Field::data(PointData(*value.space, 1, term.over));
    append(Term::general(mass_, {weights, value}, {value}, term.over), short_waves_);
  }
}

void SchurEstimate::make_long_waves() {
  const Space &own = jacobian_.space().field(field_), &other = jacobian_.space().field(eliminated_.front());
  const QFunction diffusion = QFunction::from_source(own.runtime(), diffusion_source, "SchurDiffusion");
  const Field opening = Field::value(other, openings_.emplace(other.vector("Schur complement")));
  const Field value = Field::value(own), gradient = Field::gradient(own);
  std::vector<Term> inertia;
  // Each turn adds a term for each block of a region.
  while (long_waves_.size() < short_waves_.size()) {
    const Over& over = short_waves_[long_waves_.size()].over;
    const Field masses = Field::data(PointData(own, 1, over));
    const Field diffusivities = Field::data(PointData(own, own.dimension() * own.dimension(), over));
    append(Term::general(diffusion, {masses, diffusivities, opening, value, gradient}, {value, gradient}, over),
           long_waves_);
    append(Term::general(mass_, {masses, Field::value(other)}, {Field::value(other)}, over), inertia);
  }
  inertia_ = jacobian_.block_of(eliminated_.front(), std::move(inertia));
}

std::array<double, 3> SchurEstimate::set_coefficients() {
  const Space& space = jacobian_.space();
  const Runtime& runtime = space.runtime();
  const int dimension = space.dimension();
  // The reference element is about 2 long. The shortest waves lie between nodes, and the longest span the mesh.
  const double degree = space.field(field_).degree(), shortest = 10 * degree * degree;
  const double longest = 2.5 * std::pow(static_cast<double>(space.mesh().global_elements()), -2.0 / dimension);
  std::array<double, 3> sums{};
  for (std::size_t k = 0; k < short_waves_.size(); ++k) {
    const Term& mass = short_waves_[k];
    const Domain& domain = *mass.domain;
    std::vector<LinearTerm*> terms = jacobian_.terms();
    std::erase_if(terms, [&](const LinearTerm* term) { return !has_same_points(term->term(), mass); });
    PickedEntries picked(terms);
    const Array<kernel::SchurPlaces> places(runtime.device(), pick_places(picked, space, field_, eliminated_),
                                            "Schur complement");
    const Vector values = picked.values();
    const kernel::SchurEntries entries{.values = in(values),
                                       .numbers = picked.numbers(),
                                       .points = point_count(domain.cell(), domain.item_kind(), mass.quadrature),
                                       .lanes = Target::of(runtime.device()).lanes,
                                       .places = in(places),
                                       .count = static_cast<int>(places.size()),
                                       .first_count = space.field(eliminated_.front()).components() * dimension,
                                       .dimension = dimension,
                                       .shortest = shortest,
                                       .longest = longest};
    Vector& weights = data_of(mass, 0);
    if (!long_waves_.empty()) {
      for_each(runtime, weights.size(),
               kernel::SchurDiffusivity{entries, out(data_of(long_waves_[k], 0)), out(data_of(long_waves_[k], 1))});
    }
    const kernel::SchurWeight weigh{entries, domain.interior().end(), domain.halo().first, domain.halo().end(),
                                    out(weights)};
    std::ranges::transform(sums, reduce(runtime, weights.size(), weigh), sums.begin(), std::plus());
  }
  return sums;
}

void SchurEstimate::find_openings() {
  const Space& space = jacobian_.space();
  Vector ones = space.field(field_).vector("Schur complement"), constant = space.vector("Schur complement");
  fill(ones, 1);
  space.insert(ones, field_, constant);
  Vector forces = like(constant, "Schur complement"), inverse = inertia_->diagonal();
  jacobian_.apply(constant, forces);
  invert(inverse);
  multiply(inverse, space.extract(forces, eliminated_.front()), *openings_);
}

void SchurEstimate::update() {
  if (version_ == jacobian_.version()) return;
  const Runtime& runtime = jacobian_.space().runtime();
  const auto region = runtime.time("Schur complement");
  const auto [total, ratios, points] = set_coefficients();
  is_negative_ = total < 0;
  // Below this ratio, the few waves that inertia rules cost less than a V-cycle for them would.
  constexpr double least_ratio = 10;
  has_inertia_ = ratios > least_ratio * points;
  if (has_inertia_ && long_waves_.empty()) {
    make_long_waves();
    set_coefficients();
  }
  if (has_inertia_) find_openings();
  for (const Term& mass : short_waves_) {
    Vector& weights = data_of(mass, 0);
    for_each(runtime, weights.size(), kernel::PositivePart{is_negative_ ? -1.0 : 1.0, inout(weights)});
  }
  version_ = jacobian_.version();
}

}  // namespace kiln::internal
