#include "kiln/operator/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>

#include "kiln/operator/sampling/quantity_piece.hpp"
#include "kiln/space/split_space.hpp"

namespace kiln {

using internal::Adaptor;
using internal::Term;

/// What all pieces use together, so that memory does not grow with their number.
struct Quantity::Shared {
  /// The kernels that add up values at the nodes of a space, and count them.
  struct NodalSums {
    Space target;
    Vector counts;
    internal::Ports ports;
    std::list<internal::ElementKernel> kernels;
  };

  internal::Ports sampled;
  std::list<NodalSums> nodal_sums;
  std::optional<std::shared_ptr<const internal::SplitSpace>> split;
};

Quantity::Quantity(const Space& space, const QFunction& function, const Over& over, const std::optional<Field>& known)
    : pieces_{std::make_shared<Piece>(space, function, over, known)}, shared_(std::make_shared<Shared>()) {}

Quantity operator+(const Quantity& a, const Quantity& b) {
  if (a.space() != b.space()) throw InputError("Quantities on different spaces cannot be joined.");
  Quantity sum = a;
  sum.pieces_.insert(sum.pieces_.end(), b.pieces_.begin(), b.pieces_.end());
  sum.shared_ = std::make_shared<Quantity::Shared>();
  return sum;
}

const Space& Quantity::space() const { return pieces_.front()->space; }

void Quantity::start_compiling(bool for_integrals) const {
  const Piece& piece = *pieces_.front();
  internal::Ports ports;
  for (const Term& term : piece.sampling_terms(for_integrals ? piece.over : piece.at_nodes())) {
    space().runtime().jit().start({likeliest_source(term.plan(ports))});
  }
}

double Quantity::integral_of_power(int power, const Vector& u, double time) const {
  double sum = 0;
  for (const auto& piece : pieces_) {
    for (const auto& domain : piece->domains) {
      if (piece->over.quadrature) require_weights(*domain, *piece->over.quadrature);
    }
    const auto add = [&](const kernel::Samples& samples, Size count) {
      sum += internal::reduce(u.runtime(), count, kernel::IntegrateSamples{samples})[power - 1];
    };
    piece->sample(piece->at_quadrature_points, piece->over, shared_->sampled, u, time, add);
  }
  return sum;
}

double Quantity::largest(double sign, const Vector& u, double time) const {
  const Runtime& runtime = space().runtime();
  // Each of a GPU's threads finds the largest of its own share, and the host the largest of those.
  constexpr Size gpu_threads = 16384;
  Vector parts(runtime, runtime.device().is_gpu() ? gpu_threads : 1);
  fill(parts, -std::numeric_limits<double>::infinity());
  const auto compare = [&](const kernel::Samples& samples, Size count) {
    internal::for_each(runtime, parts.size(),
                       kernel::LargestSample{samples, count, parts.size(), sign, internal::inout(parts)});
  };
  for (const auto& piece : pieces_)
    piece->sample(piece->at_own_nodes, piece->at_nodes(), shared_->sampled, u, time, compare);
  const bool has_nan = std::ranges::any_of(parts.read(), [](double value) { return std::isnan(value); });
  if (runtime.communicator().any(has_nan)) return std::numeric_limits<double>::quiet_NaN();
  return runtime.communicator().max(*std::ranges::max_element(parts.read()));
}

double Quantity::integral(const Vector& u, double time) const { return integral_of_power(1, u, time); }
double Quantity::l2_norm(const Vector& u, double time) const { return std::sqrt(integral_of_power(2, u, time)); }
double Quantity::min(const Vector& u, double time) const { return -largest(-1, u, time); }
double Quantity::max(const Vector& u, double time) const { return largest(1, u, time); }

Quantity::Piece& Quantity::piece_at(std::span<const double> point) const {
  if (std::ssize(point) != space().dimension()) {
    throw InputError("A point in {} dimensions was given {} coordinates.", space().dimension(), point.size());
  }
  const auto claim_of = [&](const auto& candidate) { return candidate->probes_at(point).claim; };
  Piece& piece = **std::ranges::max_element(pieces_, {}, claim_of);
  if (claim_of(&piece) == Piece::Claim::none) throw InputError("The point lies outside the quantity's regions.");
  return piece;
}

double Quantity::at(std::span<const double> point, const Vector& u, double time) const {
  return piece_at(point).value_at(point, u, time);
}

Quantity Quantity::with_functions(const std::function<QFunction(const QFunction&)>& change) const {
  Quantity changed = *this;
  changed.shared_ = std::make_shared<Shared>();
  for (auto& piece : changed.pieces_)
    piece = std::make_shared<Piece>(piece->space, change(piece->function), piece->over, piece->known);
  return changed;
}

Vector Quantity::means(const Space& target, const Vector& u, double time) const {
  auto sums = std::ranges::find(shared_->nodal_sums, target, &Shared::NodalSums::target);
  if (sums == shared_->nodal_sums.end()) {
    const Space scalar = target.with_components(1);
    Shared::NodalSums made{target, scalar.vector()};
    const std::vector outputs{Field::value(target), Field::value(scalar, made.counts)};
    for (const auto& piece : pieces_) {
      const internal::AtInputs at{piece->space, piece->known};
      for (const Term& term : Term::of_at(piece->function, Adaptor::nodal_mean, at, outputs, piece->at_nodes())) {
        made.kernels.emplace_back(term.plan(made.ports));
      }
    }
    sums = shared_->nodal_sums.insert(sums, std::move(made));
  }
  Vector values = target.vector();
  sums->ports.zero_passive_targets();
  sums->ports.connect_agreed(u, values);
  for (internal::ElementKernel& kernel : sums->kernels) sweep(kernel, {time});
  internal::for_each(u.runtime(), values.size(),
                     kernel::DivideByCount{internal::in(sums->counts), sums->counts.size(), internal::inout(values)});
  return values;
}

Vector Quantity::at_nodes(const Vector& u, int components, double time) const {
  return means(space().with_components(components), u, time);
}

const std::shared_ptr<const internal::SplitSpace>& Quantity::split_space() const {
  if (shared_->split) return *shared_->split;
  if (pieces_.size() == 1) return shared_->split.emplace();
  const Mesh& mesh = space().mesh();
  std::vector<Size> parts(mesh.elements(), -1);
  for (Size k = 0; k < std::ssize(pieces_); ++k) {
    for (const ElementPart& part : mesh.region(pieces_[k]->over.region).parts) parts[part.element] = k;
  }
  const Space nodal = space().has_fields() ? space().with_components(1) : space();
  auto split = std::make_shared<const internal::SplitSpace>(internal::SplitSpace::of(nodal, std::move(parts)));
  return shared_->split.emplace(split->space.global_size() > nodal.global_size() ? split : nullptr);
}

}  // namespace kiln
