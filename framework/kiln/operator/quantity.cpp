#include "kiln/operator/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "kiln/kernel/loops/samples.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/sampling/point_function.hpp"
#include "kiln/operator/sampling/probe.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln {

using internal::Adaptor;
using internal::Term;

struct Quantity::Piece {
  Space space;
  QFunction function;
  Over over;
  std::optional<Field> known;
  std::shared_ptr<internal::Domain> domain = internal::Domain::of(space, over.region, over.boundary);

  struct Sampler {
    internal::Ports ports;
    internal::ElementKernel kernel;
  };
  std::map<std::string, Sampler> samplers;
  std::optional<internal::PointFunction> at_point;

  /// A point on the border of two regions is held by one, and touched by the other.
  enum class Claim { none, touches, holds };
  struct Probes {
    Claim claim = Claim::none;
    std::vector<internal::Probe> of_fields;
  };
  std::map<std::vector<double>, Probes> probes;

  Over at_nodes() const { return {over.region, over.boundary, Quadrature::lobatto(space.degree() + 1)}; }

  /// Runs the kernel that is kept under the key, which `outputs` describes on first use.
  template <class MakeOutputs>
  const internal::KernelPlan& run(const std::string& key, Adaptor adaptor, const Over& where,
                                  const MakeOutputs& outputs, const Vector& u, Vector& y, double time) {
    if (!samplers.contains(key)) {
      internal::Ports ports;
      const auto plan = Term::of_at(function, adaptor, {space, known}, outputs(), where).plan(ports);
      samplers.emplace(key, Sampler{ports, internal::ElementKernel(plan)});
    }
    Sampler& sampler = samplers.at(key);
    sampler.ports.zero_passive_targets();
    sampler.ports.connect_agreed(u, y);
    sweep(sampler.kernel, {time});
    return sampler.kernel.plan();
  }

  /// The samples, and their number.
  std::pair<kernel::Samples, Size> sample(const Over& where, const Vector& u, double time) {
    Vector unused(space.runtime(), 0);
    const auto outputs = [&] { return std::vector{Field::data(PointData(space, 2, where))}; };
    const auto& plan =
        run(&where == &over ? "integral" : "extremes", Adaptor::integrand, where, outputs, u, unused, time);
    const int interleave = internal::Target::of(space.runtime().device()).lanes;
    return {{internal::in(plan.data.front().points.storage()), plan.points_per_item(), interleave,
             domain->interior().end(), domain->halo().first, domain->halo().end()},
            domain->padded_items() * plan.points_per_item()};
  }

  Probes& probes_at(std::span<const double> point) {
    const std::vector key(point.begin(), point.end());
    if (!probes.contains(key)) {
      const Mesh& mesh = space.mesh();
      const Location in_mesh = locate(mesh, point)[0];
      Probes found;
      if (const std::optional<Location> where = locate_in(mesh, mesh.region(over.region), point)) {
        found.claim = mesh.communicator().all(where->element == in_mesh.element) ? Claim::holds : Claim::touches;
        found.of_fields.emplace_back(space, std::vector{*where});
        if (known) found.of_fields.emplace_back(*known->space, std::vector{*where});
      }
      probes.emplace(key, std::move(found));
    }
    return probes.at(key);
  }
};

Quantity::Quantity(const Space& space, const QFunction& function, const Over& over, const std::optional<Field>& known)
    : pieces_{std::make_shared<Piece>(space, function, over, known)} {}

Quantity operator+(const Quantity& a, const Quantity& b) {
  if (a.space() != b.space()) throw InputError("Quantities on different spaces cannot be joined.");
  Quantity sum = a;
  sum.pieces_.insert(sum.pieces_.end(), b.pieces_.begin(), b.pieces_.end());
  return sum;
}

const Space& Quantity::space() const { return pieces_.front()->space; }

double Quantity::integral_of_power(int power, const Vector& u, double time) const {
  double sum = 0;
  for (const auto& piece : pieces_) {
    const auto [samples, count] = piece->sample(piece->over, u, time);
    sum += internal::reduce(u.runtime(), count, kernel::IntegrateSamples{samples})[power - 1];
  }
  return sum;
}

double Quantity::largest(double sign, const Vector& u, double time) const {
  const Runtime& runtime = space().runtime();
  // Each of a GPU's threads finds the largest of its own share, and the host the largest of those.
  constexpr Size gpu_threads = 16384;
  Vector parts(runtime, runtime.device().is_gpu() ? gpu_threads : 1);
  fill(parts, -std::numeric_limits<double>::infinity());
  for (const auto& piece : pieces_) {
    const auto [samples, count] = piece->sample(piece->at_nodes(), u, time);
    internal::for_each(runtime, parts.size(),
                       kernel::LargestSample{samples, count, parts.size(), sign, internal::inout(parts)});
  }
  const bool has_nan = std::ranges::any_of(parts.read(), [](double value) { return std::isnan(value); });
  if (runtime.communicator().any(has_nan)) return std::numeric_limits<double>::quiet_NaN();
  return runtime.communicator().max(*std::ranges::max_element(parts.read()));
}

double Quantity::integral(const Vector& u, double time) const { return integral_of_power(1, u, time); }
double Quantity::l2_norm(const Vector& u, double time) const { return std::sqrt(integral_of_power(2, u, time)); }
double Quantity::min(const Vector& u, double time) const { return -largest(-1, u, time); }
double Quantity::max(const Vector& u, double time) const { return largest(1, u, time); }

double Quantity::at(std::span<const double> point, const Vector& u, double time) const {
  if (std::ssize(point) != space().dimension()) {
    throw InputError("A point in {} dimensions was given {} coordinates.", space().dimension(), point.size());
  }
  const auto claim_of = [&](const auto& candidate) { return candidate->probes_at(point).claim; };
  Piece& piece = **std::ranges::max_element(pieces_, {}, claim_of);
  if (claim_of(&piece) == Piece::Claim::none) throw InputError("The point lies outside the quantity's regions.");

  std::vector<double> numbers(point.begin(), point.end());
  const Vector* field = &u;
  for (internal::Probe& probe : piece.probes_at(point).of_fields) {
    const PointValues there = probe.read(*field);
    numbers.insert(numbers.end(), there.values.begin(), there.values.end());
    numbers.insert(numbers.end(), there.gradients.begin(), there.gradients.end());
    if (piece.known) field = piece.known->vector.get();
  }
  if (!piece.at_point) {
    const int known = piece.known ? piece.known->space->components() : 0;
    piece.at_point.emplace(piece.function,
                           internal::PointFunction::Sizes{space().dimension(), 1, space().components(), known});
  }
  const Array<double> arguments(u.runtime().device(), numbers, "probe");
  Array<double> result(u.runtime().device(), 1, "probe");
  piece.at_point->launch({1, time, internal::in(arguments), internal::out(result)});
  return result.read()[0];
}

Vector Quantity::at_nodes(const Vector& u, int components, double time) const {
  const Space target = space().with_components(components), scalar = space().with_components(1);
  Vector values = target.vector(), counts = scalar.vector();
  for (const auto& piece : pieces_) {
    const auto outputs = [&] { return std::vector{Field::value(target), Field::value(scalar, scalar.vector())}; };
    const auto& plan = piece->run(fmt::format("nodes {}", components), Adaptor::nodal_mean, piece->at_nodes(), outputs,
                                  u, values, time);
    axpby(1, *plan.targets.back().port->vector, 1, counts);
  }
  internal::for_each(u.runtime(), values.size(),
                     kernel::DivideByCount{internal::in(counts), counts.size(), internal::inout(values)});
  return values;
}

}  // namespace kiln
