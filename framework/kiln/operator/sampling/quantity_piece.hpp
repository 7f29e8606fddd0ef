#pragma once

#include <list>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kiln/kernel/loops/samples.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/quantity.hpp"
#include "kiln/operator/sampling/point_function.hpp"
#include "kiln/operator/sampling/probe.hpp"
#include "kiln/operator/terms/term.hpp"

namespace kiln {

/// A quantity in one region, or on one group of faces.
struct Quantity::Piece {
  Space space;
  QFunction function;
  Over over;
  std::optional<Field> known;
  std::vector<std::shared_ptr<internal::Domain>> domains =
      internal::Domain::blocks_of(space, over.region, over.boundary);

  struct Sampler {
    internal::Ports ports;
    std::list<internal::ElementKernel> kernels;  ///< One for each domain.
  };
  std::optional<Sampler> at_quadrature_points, at_own_nodes;
  std::optional<internal::PointFunction> at_point;

  /// A point on the border of two regions is held by one, and touched by the other.
  enum class Claim { none, touches, holds };
  struct Probes {
    Claim claim = Claim::none;
    std::vector<internal::Probe> of_fields;
    double element_volume = 0;
    Location where;
  };
  std::map<std::vector<double>, Probes> probes;

  Over at_nodes() const { return {over.region, over.boundary, Quadrature::lobatto(space.degree() + 1)}; }

  std::vector<internal::Term> sampling_terms(const Over& where, bool keeps_samples = true) const {
    const Field samples = keeps_samples ? Field::data(PointData(space, 2, where)) : Field{Field::Kind::absent};
    return internal::Term::of_at(function, internal::Adaptor::integrand, {space, known}, {samples}, where);
  }

  /// Calls use(samples, their number) for each domain. The sampler is made on first use, with these ports.
  void sample(std::optional<Sampler>& sampler, const Over& where, internal::Ports& ports, const Vector& u, double time,
              const auto& use) const {
    if (!sampler) {
      std::list<internal::ElementKernel> kernels;
      for (const internal::Term& term : sampling_terms(where)) kernels.emplace_back(term.plan(ports));
      sampler.emplace(Sampler{ports, std::move(kernels)});
    }
    Vector unused(space.runtime(), 0);
    sampler->ports.connect_agreed(u, unused);
    const int interleave = internal::Target::of(space.runtime().device()).lanes;
    for (internal::ElementKernel& block : sampler->kernels) {
      sweep(block, {time});
      const internal::Domain& domain = block.domain();
      const Size points = block.plan().points_per_item();
      use(kernel::Samples{internal::in(block.plan().data.front().points.storage(domain)), points, interleave,
                          domain.interior().end(), domain.halo().first, domain.halo().end()},
          domain.padded_items() * points);
    }
  }

  Probes& probes_at(std::span<const double> point);
  double value_at(std::span<const double> point, const Vector& u, double time);
  /// Adds the derivative of that by u, or by the known field with the vector `by`.
  void add_derivative(std::span<const double> point, const Vector& u, double time, const Vector* by, Vector& sum);

  internal::PointFunction::Sizes sizes_at_point() const;
  /// What the point kernel reads.
  std::vector<double> numbers_at(std::span<const double> point, const Vector& u);
  /// Runs the kernel on so many copies of those numbers.
  std::vector<double> run_at(internal::PointFunction& kernel, std::span<const double> point,
                             const std::vector<double>& numbers, Size copies, double time);
};

}  // namespace kiln
