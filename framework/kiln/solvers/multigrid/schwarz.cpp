#include "kiln/solvers/multigrid/schwarz.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/kernel/schwarz_arguments.hpp"
#include "kiln/linalg/loop.hpp"
#include "kiln/operator/launch/sweep.hpp"
#include "kiln/planner/planner.hpp"
#include "kiln/solvers/linear/dense.hpp"
#include "kiln/solvers/multigrid/separable_model.hpp"

namespace kiln::internal {

/// How the kernel spreads its work. A batch has an element in each SIMD lane, and a block of threads has `slots`
/// batches.
struct SchwarzLayout {
  SchwarzLayout(const Space& space, const Target& target)
      : lines(static_cast<int>(power(space.degree() + 1, space.dimension() - 1))),
        lanes(target.is_gpu ? 1 : target.lanes * static_cast<int>(sizeof(double) / sizeof(float))),
        slots(target.is_gpu ? std::max(1, gpu_threads / lines) : 1) {}

  static constexpr int gpu_threads = 128;
  int lines, lanes, slots;
};

namespace {

// The neighbours are taken to mirror the element, which doubles the diagonal at both ends.
Eigensystem subdomain_modes(LineMatrices line) {
  for (std::vector<double>* matrix : {&line.mass, &line.stiffness}) {
    matrix->front() *= 2;
    matrix->back() *= 2;
  }
  return eigensystem(line.stiffness, line.mass);
}

std::string literals(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += fmt::format("{:.8e}f,", value);
  return text;
}

Source kernel_source(const Space& space, const SchwarzLayout& layout) {
  const LineMatrices line(space.degree());
  const Eigensystem modes = subdomain_modes(line);
  return {.name = "Schwarz smoother",
          .text = "#include \"kiln/kernel/schwarz.hpp\"\n",
          .defines = {{"KILN_DIMENSION", std::to_string(space.dimension())},
                      {"KILN_NODES", std::to_string(line.size)},
                      {"KILN_LANES", std::to_string(layout.lanes)},
                      {"KILN_SLOTS", std::to_string(layout.slots)},
                      {"KILN_BY_LINES", has_line_indices(*space.shared_nodes(), layout.lanes) ? "1" : "0"},
                      {"KILN_MODES", literals(modes.vectors)},
                      {"KILN_EIGENVALUES", literals(modes.values)}},
          .kernels = {"kiln::kernel::schwarz::apply"}};
}

// The diagonal of a model at each node is linear in its coefficients. These are the factors.
std::vector<SeparableModel> diagonal_factors(const LineMatrices& line, int dimension) {
  std::vector<SeparableModel> factors(power(line.size, dimension));
  for (int node = 0; node < std::ssize(factors); ++node) {
    SeparableModel& factor = factors[node];
    factor.mass = 1;
    for (int d = 0, rest = node; d < dimension; ++d, rest /= line.size) {
      const Size i = rest % line.size;
      factor.mass *= line.mass[i];
      factor.stiffness[d] = line.stiffness[i * line.size + i] / line.mass[i];
    }
    for (double& stiffness : factor.stiffness) stiffness *= factor.mass;
  }
  return factors;
}

Array<float> node_weights(const Domain& domain, const Space& space, const std::vector<SeparableModel>& models,
                          const Vector& inverse_diagonal, int lanes) {
  const std::vector<SeparableModel> factors = diagonal_factors(LineMatrices(space.degree()), space.dimension());
  const std::vector<double> inverse = space.with_components(space.components()).with_ghosts(inverse_diagonal);
  const Size components = space.components(), count = std::ssize(factors), stride = std::ssize(inverse) / components;
  return item_array<float>(domain, components * count, lanes, "Schwarz weights", [&](Index item, float* to) {
    const Index element = domain.part(item).element;
    const Index* nodes = space.shared_nodes()->of_element(element);
    for (Size c = 0; c < components; ++c) {
      const SeparableModel& model = models[element * components + c];
      for (Size n = 0; n < count; ++n) {
        double own = model.mass * factors[n].mass;
        for (int d = 0; d < 3; ++d) own += model.stiffness[d] * factors[n].stiffness[d];
        const auto share = static_cast<float>(own * std::abs(inverse[c * stride + nodes[n]]));
        to[(c * count + n) * lanes] = domain.is_padding(item) ? 0 : std::sqrt(share);
      }
    }
  });
}

/// [item][component][mass, then the stiffness of each direction]
Array<float> model_array(const Domain& domain, const Space& space, const std::vector<SeparableModel>& models,
                         int lanes) {
  const Size components = space.components(), dimension = space.dimension();
  return item_array<float>(domain, components * (1 + dimension), lanes, "Schwarz models", [&](Index item, float* to) {
    for (Size c = 0; c < components; ++c, to += (1 + dimension) * lanes) {
      const SeparableModel& model = models[domain.part(item).element * components + c];
      to[0] = static_cast<float>(model.mass);
      for (Size d = 0; d < dimension; ++d) to[(1 + d) * lanes] = static_cast<float>(model.stiffness[d]);
    }
  });
}

}  // namespace

/// The host's side of kernel/schwarz.hpp.
class Schwarz::LocalSolves : public DomainKernel {
 public:
  LocalSolves(const Jacobian& jacobian, const Vector& inverse_diagonal)
      : space_(jacobian.space()),
        domain_(Domain::blocks_of(space_, "all", "").front()),
        layout_(space_, Target::of(space_.runtime().device())) {
    const Runtime& runtime = space_.runtime();
    const Source source = kernel_source(space_, layout_);
    kernel_ = runtime.jit().compile(source).kernel(source.kernels[0]);
    Planner::of(runtime)->announce(
        [&](const Target& target) { return std::vector{kernel_source(space_, {space_, target})}; });

    const Field field = Field::value(space_);
    restrictions_.emplace_back(*domain_, ports.source(field), kernel::Access::indexed, Halo::Direction::inward,
                               layout_.lanes);
    const std::vector<SeparableModel> models = fit_models(jacobian);
    weights_ = node_weights(*domain_, space_, models, inverse_diagonal, layout_.lanes);
    models_ = model_array(*domain_, space_, models, layout_.lanes);
    restrictions_.emplace_back(*domain_, ports.target(field), summing_access(runtime), Halo::Direction::outward,
                               layout_.lanes);
  }

  const Domain& domain() const override { return *domain_; }
  std::span<ElementRestriction> restrictions() override { return restrictions_; }
  void prepare(const Clock& /*clock*/) override {}

  void launch(Domain::Segment items) override {
    const kernel::Binding x = restrictions_.front().binding(items), y = restrictions_.back().binding(items);
    auto* results = static_cast<float*>(y.values);
    const bool stores = restrictions_.back().ordered_sum().has_value();
    const auto [lines, lanes, slots] = layout_;
    const kernel::schwarz::Arguments arguments{.first_batch = items.first / lanes,
                                               .batches = static_cast<int>(divide_up(items.count, lanes)),
                                               .components = space_.components(),
                                               .factor = factor,
                                               .indices = x.nodes,
                                               .weights = in(weights_),
                                               .models = in(models_),
                                               .stride = x.component_stride,
                                               .x = static_cast<const float*>(x.values),
                                               .y = stores ? nullptr : results,
                                               .results = stores ? results : nullptr};
    const Size scratch = Size{slots} * lines * kernel::schwarz::padded(space_.degree() + 1) * lanes;
    kernel_.launch(
        {divide_up(arguments.batches, slots) * arguments.components, slots * lines, scratch * Size{sizeof(float)}},
        arguments);
  }

  Ports ports{Precision::single};
  float factor = 1;

 private:
  Space space_;
  std::shared_ptr<Domain> domain_;
  SchwarzLayout layout_;
  Kernel kernel_;
  std::vector<ElementRestriction> restrictions_;  ///< Of x and of y.
  Array<float> weights_, models_;
};

bool Schwarz::is_wanted(const Space& finest, solvers::Smoother smoother) {
  if (!finest.mesh().has_only_cubes()) {
    if (smoother != solvers::Smoother::schwarz) return false;
    throw InputError("The Schwarz smoother needs quadrilaterals or hexahedra alone. On other cells use Jacobi's.");
  }
  // At lower degrees Jacobi is as fast, and much quicker to set up.
  constexpr int from_degree = 5;
  return smoother == solvers::Smoother::automatic ? finest.degree() >= from_degree
                                                  : smoother == solvers::Smoother::schwarz;
}

Source Schwarz::source(const Space& space) {
  return kernel_source(space, {space, Target::of(space.runtime().device())});
}

Schwarz::Schwarz(const Jacobian& jacobian, const Vector& inverse_diagonal)
    : solves_(std::make_unique<LocalSolves>(jacobian, inverse_diagonal)),
      turned_constraints_(jacobian.space().turns() ? jacobian.constraints() : std::nullopt) {}

Schwarz::~Schwarz() = default;

void Schwarz::add(float factor, const FloatVector& x, FloatVector& y) const {
  solves_->factor = factor;
  solves_->ports.connect(x, y);
  sweep(*solves_);
  if (turned_constraints_) turned_constraints_->fill(y);
}

}  // namespace kiln::internal
