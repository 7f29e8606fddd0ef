#include "kiln/solvers/multigrid/separable_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kiln/core/threads.hpp"
#include "kiln/space/nodes.hpp"

namespace kiln::internal {

LineMatrices::LineMatrices(int degree) : size(degree + 1), stiffness(power(size, 2)) {
  const Quadrature rule = Quadrature::lobatto(size);
  points = rule.points;
  mass = rule.weights;
  const std::vector<double> slopes = Basis::lobatto(degree).at(points).derivatives;
  for (int entry = 0; entry < size * size; ++entry) {
    for (int q = 0; q < size; ++q) {
      stiffness[entry] += mass[q] * slopes[q * size + entry / size] * slopes[q * size + entry % size];
    }
  }
}

namespace {

// A parabola, and the same with every other sign turned. Having one envelope, they weigh a varying coefficient alike.
struct Bubble {
  Bubble(const LineMatrices& line, bool zigzags) {
    double squares = 0;
    for (int i = 0; i < line.size; ++i) {
      values.push_back((1 - line.points[i] * line.points[i]) * (zigzags && i % 2 == 1 ? -1 : 1));
      squares += line.mass[i] * values[i] * values[i];
    }
    for (double& value : values) value /= std::sqrt(squares);
    for (int entry = 0; entry < line.size * line.size; ++entry) {
      energy += values[entry / line.size] * line.stiffness[entry] * values[entry % line.size];
    }
  }

  std::vector<double> values;  ///< Of unit mass.
  double energy = 0;
};

struct NodeValue {
  int node;
  float value;
};

// The inner nodes of a product of bubbles, which zigzags in one direction at most.
std::vector<NodeValue> product(const Bubble& smooth, const Bubble& zigzag, int dimension, int rough_direction) {
  const int n = static_cast<int>(smooth.values.size());
  std::vector<NodeValue> inner;
  for (int node = 0; node < power(n, dimension); ++node) {
    double value = 1;
    for (int d = 0, rest = node; d < dimension; ++d, rest /= n) {
      value *= rest % n % (n - 1) == 0 ? 0 : (d == rough_direction ? zigzag : smooth).values[rest % n];
    }
    if (value != 0) inner.push_back({node, static_cast<float>(value)});
  }
  return inner;
}

// No two elements share an inner node, so one apply serves them all.
std::vector<double> energies(const Jacobian& jacobian, int component, const std::vector<NodeValue>& function) {
  const Space& space = jacobian.space();
  const Nodes& nodes = *space.shared_nodes();
  const Size first = Size{component} * space.nodes();
  FloatVector x(space.runtime(), space.size(), "probe"), y = like(x, "probe");
  const std::span<float> values = x.write();
  std::fill(values.begin(), values.end(), 0.F);
  parallel_for("probe", nodes.element_count(), [&](Size element) {
    for (const auto& [node, value] : function) values[first + nodes.of_element(element)[node]] = value;
  });
  jacobian.apply(x, y);
  const std::span<const float> response = y.read();
  std::vector<double> result(nodes.element_count());
  parallel_for("probe", nodes.element_count(), [&](Size element) {
    for (const auto& [node, value] : function) {
      result[element] += double{value} * response[first + nodes.of_element(element)[node]];
    }
  });
  return result;
}

}  // namespace

std::vector<SeparableModel> fit_models(const Jacobian& jacobian) {
  const Space& space = jacobian.space();
  const int dimension = space.dimension(), components = space.components();
  const LineMatrices line(space.degree());
  const Bubble smooth(line, false), zigzag(line, true);
  std::vector<SeparableModel> models(Size{space.mesh().elements()} * components);
  for (int c = 0; c < components; ++c) {
    const std::vector<double> base = energies(jacobian, c, product(smooth, zigzag, dimension, -1));
    for (Size e = 0; e < std::ssize(base); ++e) models[e * components + c].mass = base[e];
    for (int d = 0; d < dimension; ++d) {
      const std::vector<double> rough = energies(jacobian, c, product(smooth, zigzag, dimension, d));
      for (Size e = 0; e < std::ssize(base); ++e) {
        SeparableModel& model = models[e * components + c];
        // An element that is fixed all through has no energy, and its model must still be invertible.
        const double least = std::max<double>(1e-4 * base[e] / smooth.energy, std::numeric_limits<float>::min());
        model.stiffness[d] = std::max((rough[e] - base[e]) / (zigzag.energy - smooth.energy), least);
        model.mass = std::max(model.mass - model.stiffness[d] * smooth.energy, 0.0);
      }
    }
  }
  return models;
}

}  // namespace kiln::internal
