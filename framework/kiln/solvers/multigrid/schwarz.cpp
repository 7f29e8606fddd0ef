#include "kiln/solvers/multigrid/schwarz.hpp"

#include <algorithm>
#include <cmath>

#include "kiln/linalg/loop.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {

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

int gpu_slots(int lines) {
  constexpr int threads = 128;
  return std::max(1, threads / lines);
}

Source kernel_source(int dimension, const LineMatrices& line, int lanes, int slots) {
  const Eigensystem modes = subdomain_modes(line);
  return {.name = "Schwarz smoother",
          .text = "#include \"kiln/kernel/schwarz.hpp\"\n",
          .defines = {{"KILN_DIMENSION", std::to_string(dimension)},
                      {"KILN_NODES", std::to_string(line.size)},
                      {"KILN_LANES", std::to_string(lanes)},
                      {"KILN_SLOTS", std::to_string(slots)},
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
  const std::vector<double> inverse = space.with_ghosts(inverse_diagonal);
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

}  // namespace

Schwarz::Schwarz(const Jacobian& jacobian, const Vector& inverse_diagonal)
    : space_(jacobian.space()), domain_(Domain::of(space_, "all", "")) {
  const Runtime& runtime = space_.runtime();
  const LineMatrices line(space_.degree());
  const Size components = space_.components(), dimension = space_.dimension();
  lines_ = static_cast<int>(power(line.size, space_.dimension() - 1));
  lanes_ = runtime.device().is_gpu() ? 1 : Device::simd_bytes() / static_cast<int>(sizeof(float));
  slots_ = runtime.device().is_gpu() ? gpu_slots(lines_) : 1;
  const Source source = kernel_source(space_.dimension(), line, lanes_, slots_);
  kernel_ = runtime.jit().compile(source).kernel(source.kernels[0]);
  if (const std::string& architecture = runtime.options().also_compile_for; !architecture.empty()) {
    runtime.jit().precompile({kernel_source(space_.dimension(), line, 1, gpu_slots(lines_))}, architecture);
  }
  indices_ = node_indices(*domain_, space_, kernel::Access::indexed, lanes_);

  const std::vector<SeparableModel> models = fit_models(jacobian);
  weights_ = node_weights(*domain_, space_, models, inverse_diagonal, lanes_);
  models_ =
      item_array<float>(*domain_, components * (1 + dimension), lanes_, "Schwarz models", [&](Index item, float* to) {
        for (Size c = 0; c < components; ++c, to += (1 + dimension) * lanes_) {
          const SeparableModel& model = models[domain_->part(item).element * components + c];
          to[0] = static_cast<float>(model.mass);
          for (Size d = 0; d < dimension; ++d) to[(1 + d) * lanes_] = static_cast<float>(model.stiffness[d]);
        }
      });

  const bool has_halo = space_.shared_nodes()->has_neighbours();
  if (has_halo) inward_.emplace(space_, Precision::single, Halo::Direction::inward);
  if (runtime.options().reproducible) {
    ordered_.emplace(*domain_, space_, Precision::single, lanes_);
  } else if (has_halo) {
    outward_.emplace(space_, Precision::single, Halo::Direction::outward);
  }
}

void Schwarz::apply_add(const FloatVector& x_vector, FloatVector& y_vector) const {
  const float* x = in(x_vector);
  float* y = inout(y_vector);
  if (inward_) inward_->start_reading(x);
  launch(domain_->interior(), space_.nodes(), x, y);
  if (inward_) {
    inward_->finish_reading(x);
    if (outward_) outward_->clear();
    launch(domain_->halo(), inward_->layer().stride, inward_->layer().values,
           outward_ ? outward_->layer().values : nullptr);
  }
  if (ordered_) {
    ordered_->start();
    ordered_->finish(y);
  } else if (outward_) {
    outward_->start_adding(y);
    outward_->finish_adding(y);
  }
}

void Schwarz::launch(Domain::Segment items, Size stride, const void* x, void* y) const {
  const kernel::schwarz::Arguments arguments{items.first / lanes_,
                                             static_cast<int>(divide_up(items.count, lanes_)),
                                             space_.components(),
                                             static_cast<const int*>(indices_->values.get()),
                                             in(weights_),
                                             in(models_),
                                             stride,
                                             static_cast<const float*>(x),
                                             static_cast<float*>(y),
                                             ordered_ ? static_cast<float*>(ordered_->results()) : nullptr};
  const int threads = slots_ * lines_;
  const Size scratch = Size{threads} * kernel::schwarz::padded(space_.degree() + 1) * lanes_;
  kernel_.launch({divide_up(arguments.batches, slots_) * arguments.components, threads, scratch * Size{sizeof(float)}},
                 arguments);
}

}  // namespace kiln::internal
