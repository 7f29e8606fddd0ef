#include "kiln/operator/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <list>
#include <map>

#include "kiln/kernel/loops/samples.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/codegen/at_names.hpp"
#include "kiln/operator/sampling/point_function.hpp"
#include "kiln/operator/sampling/probe.hpp"
#include "kiln/operator/terms/term.hpp"
#include "kiln/space/split_space.hpp"

namespace kiln {

using internal::Adaptor;
using internal::Term;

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

  std::vector<Term> sampling_terms(const Over& where) const {
    const Field samples = Field::data(PointData(space, 2, where));
    return Term::of_at(function, Adaptor::integrand, {space, known}, {samples}, where);
  }

  /// Calls use(samples, their number) for each domain. The sampler is made on first use, with these ports.
  void sample(std::optional<Sampler>& sampler, const Over& where, internal::Ports& ports, const Vector& u, double time,
              const auto& use) const {
    if (!sampler) {
      std::list<internal::ElementKernel> kernels;
      for (const Term& term : sampling_terms(where)) kernels.emplace_back(term.plan(ports));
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

  internal::PointFunction::Sizes sizes_at_point() const {
    const internal::AtInputs at{space, known};
    if (!at.has_names()) return {space.dimension(), 1, space.components(), known ? known->space->components() : 0};
    internal::PointFunction::Sizes sizes{.dimension = space.dimension(), .names = internal::declare_names(at.values())};
    for (const Field& field : at.values()) {
      sizes.components += field.space->components();
      sizes.components_of_fields += fmt::format(", {}", field.space->components());
    }
    return sizes;
  }

  /// What the point kernel reads.
  std::vector<double> numbers_at(std::span<const double> point, const Vector& u) {
    const internal::AtInputs at{space, known};
    std::vector<double> numbers(point.begin(), point.end()), gradients;
    auto probe = probes_at(point).of_fields.begin();
    for (const Field& field : at.values()) {
      const Vector& values = field.vector ? *field.vector : u;
      internal::require_same_size("evaluating at points", values.size(), field.vector_space().size());
      const PointValues there =
          probe++->read(internal::in(values) + (field.whole ? field.whole->start_of(field.name) : 0));
      numbers.insert(numbers.end(), there.values.begin(), there.values.end());
      // Named fields pass for one.
      std::ranges::copy(there.gradients, std::back_inserter(at.has_names() ? gradients : numbers));
    }
    numbers.insert(numbers.end(), gradients.begin(), gradients.end());
    return numbers;
  }

  Probes& probes_at(std::span<const double> point) {
    const std::vector key(point.begin(), point.end());
    if (!probes.contains(key)) {
      const Mesh& mesh = space.mesh();
      const Location in_mesh = locate(mesh, point)[0];
      Probes found;
      if (const std::optional<Location> where = locate_in(mesh, mesh.region(over.region), point)) {
        found.claim = mesh.communicator().all(where->element == in_mesh.element) ? Claim::holds : Claim::touches;
        found.where = *where;
        found.element_volume = internal::element_volume(mesh, *where);
        for (const Field& field : internal::AtInputs{space, known}.values()) {
          found.of_fields.emplace_back(*field.space, std::vector{*where});
        }
      }
      probes.emplace(key, std::move(found));
    }
    return probes.at(key);
  }
};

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

double Quantity::at(std::span<const double> point, const Vector& u, double time) const {
  if (std::ssize(point) != space().dimension()) {
    throw InputError("A point in {} dimensions was given {} coordinates.", space().dimension(), point.size());
  }
  const auto claim_of = [&](const auto& candidate) { return candidate->probes_at(point).claim; };
  Piece& piece = **std::ranges::max_element(pieces_, {}, claim_of);
  if (claim_of(&piece) == Piece::Claim::none) throw InputError("The point lies outside the quantity's regions.");

  const std::vector<double> numbers = piece.numbers_at(point, u);
  if (!piece.at_point) piece.at_point.emplace(piece.function, piece.sizes_at_point());
  piece.at_point->set_inputs([&](const auto& input) { return std::array{input.at(piece.probes_at(point).where)}; });
  const Array<double> arguments(u.runtime().device(), numbers, "probe");
  Array<double> result(u.runtime().device(), 1, "probe");
  piece.at_point->launch(
      {1, time, internal::in(arguments), internal::out(result), 0, nullptr, piece.probes_at(point).element_volume});
  return result.read()[0];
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
