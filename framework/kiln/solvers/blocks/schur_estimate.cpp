#include "kiln/solvers/blocks/schur_estimate.hpp"

#include <algorithm>
#include <utility>

#include "kiln/kernel/loops/fields.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/terms/linear_term.hpp"

namespace kiln::internal {
namespace {

constexpr const char* weighted_mass = R"(struct SchurMass {
  static constexpr bool is_linear = true, varies_in_time = false;
  auto operator()(const auto& value, const auto& weight) const { return weight * value; }
};)";

bool has_same_points(const Term& a, const Term& b) { return a.domain == b.domain && a.quadrature == b.quadrature; }

Vector& weights_of(const Term& mass) { return mass.inputs.back().points->storage(*mass.domain); }

/// A row or a column of a tangent: see TangentSide::find.
struct Line {
  const std::string& field;
  int component, part;
};

/// A few entries of the sum of the tangents of some terms, which have the same points.
class PickedEntries {
 public:
  explicit PickedEntries(const std::vector<LinearTerm*>& terms) {
    for (LinearTerm* term : terms) {
      const Term& of = term->term();
      terms_.push_back({term, {of, of.outputs}, {of, of.inputs}, std::vector(term->pattern().places.size(), -1)});
    }
  }

  /// The entry's place, or -1 if it is zero everywhere.
  int pick(const Line& row, const Line& column) {
    int place = -1;
    for (auto& [term, rows, columns, places] : terms_) {
      const auto r = rows.find(row.field, row.component, row.part);
      const auto c = columns.find(column.field, column.component, column.part);
      if (!r || !c || term->pattern().places[*r * columns.size + *c] < 0) continue;
      int& own = places[*r * columns.size + *c];
      if (place < 0) place = own < 0 ? count_++ : own;
      own = place;
    }
    return place;
  }

  /// An odd count, since a GPU stores an even one in pairs.
  int numbers() const { return count_ | 1; }

  /// Laid out as point data with that many components is.
  Vector values(const Runtime& runtime, Size points) const {
    std::optional<Vector> sum;
    for (const Picked& picked : terms_) {
      if (std::ranges::max(picked.places) < 0 && (sum || &picked != &terms_.back())) continue;
      Vector part(runtime, points * numbers(), "stored tangent");
      part.zero();
      const std::shared_ptr<void> borrowed(inout(part), [](void*) {});
      picked.term->fill({Precision::full, Target::of(runtime.device()).lanes, {picked.places, numbers()}, borrowed});
      if (sum) axpby(1, *sum, 1, part);
      sum = std::move(part);
    }
    return std::move(*sum);
  }

 private:
  struct Picked {
    LinearTerm* term;
    TangentSide rows, columns;
    std::vector<int> places;
  };
  std::vector<Picked> terms_;
  int count_ = 0;
};

}  // namespace

SchurEstimate::SchurEstimate(const Jacobian& jacobian, std::string field, std::vector<std::string> eliminated)
    : jacobian_(jacobian), field_(std::move(field)), eliminated_(std::move(eliminated)) {
  const Space& space = jacobian.space().field(field_);
  const QFunction mass = QFunction::from_source(space.runtime(), weighted_mass, "SchurMass");
  for (const LinearTerm* linear : jacobian.terms()) {
    const Term& term = linear->term();
    const auto is_twin = [&](const Term& other) { return has_same_points(term, other); };
    if (term.domain->has_faces() || std::ranges::any_of(terms_, is_twin)) continue;
    const Field value = Field::value(space), weights = Field::data(PointData(space, 1, term.over));
    std::ranges::move(Term::general(mass, {value, weights}, {value}, term.over), std::back_inserter(terms_));
  }
}

double SchurEstimate::weigh(const Term& mass) const {
  std::vector<LinearTerm*> terms = jacobian_.terms();
  std::erase_if(terms, [&](const LinearTerm* term) { return !has_same_points(term->term(), mass); });
  PickedEntries entries(terms);
  const Space& space = jacobian_.space();
  std::vector<kernel::SchurPlaces> places;
  for (const std::string& other : eliminated_) {
    for (int c = 0; c < space.field(other).components(); ++c) {
      for (int d = 1; d <= space.dimension(); ++d) {
        const Line u{other, c, 0}, du{other, c, d}, p{field_, 0, 0}, dp{field_, 0, d};
        const bool is_first = std::ssize(places) < space.dimension();
        places.push_back({entries.pick(du, du), entries.pick(u, u), entries.pick(p, du), entries.pick(dp, u),
                          entries.pick(du, p), entries.pick(u, dp), is_first ? entries.pick(dp, dp) : -1,
                          is_first ? entries.pick(p, p) : -1});
      }
    }
  }
  const Runtime& runtime = space.runtime();
  Vector& weights = weights_of(mass);
  const Vector values = entries.values(runtime, weights.size());
  const Array<kernel::SchurPlaces> table(runtime.device(), places, "Schur complement");
  const Size stride =
      point_count(mass.domain->cell(), mass.domain->item_kind(), mass.quadrature) * Target::of(runtime.device()).lanes;
  const double degree = space.field(field_).degree();
  return reduce(runtime, weights.size(),
                kernel::SchurWeight{in(values), entries.numbers(), stride, in(table), static_cast<int>(places.size()),
                                    space.dimension(), degree * degree, out(weights)})[0];
}

void SchurEstimate::update() {
  if (version_ == jacobian_.version()) return;
  const Runtime& runtime = jacobian_.space().runtime();
  const auto region = runtime.time("Schur complement");
  double sum = 0;
  for (const Term& mass : terms_) sum += weigh(mass);
  is_negative_ = sum < 0;
  for (const Term& mass : terms_) {
    Vector& weights = weights_of(mass);
    for_each(runtime, weights.size(), kernel::PositivePart{is_negative_ ? -1.0 : 1.0, inout(weights)});
  }
  version_ = jacobian_.version();
}

}  // namespace kiln::internal
