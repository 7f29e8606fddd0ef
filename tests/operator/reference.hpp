// The tests' oracle: a weak form summed node by node and point by point, with no tensor products and no kernels.
#pragma once

#include <functional>

#include "kiln/mesh/topology/numbering.hpp"
#include "kiln/pointwise/tensor.hpp"
#include "tests/operator/fixtures.hpp"

namespace kiln::testing {

using Triple = Vec<double, 3>;

/// A value and a gradient for each component: those of u, or the factors of v and grad v.
struct Jets {
  std::vector<double> values;
  std::vector<Triple> gradients;
};
using ReferenceForm = std::function<Jets(const Triple& x, const Jets& u)>;

/// The element's shape functions at one point, with gradients in the reference element.
inline Jets shape_functions(int degree, int dimension, const Triple& point) {
  const BasisTable table = Basis::lobatto(degree).at(point.entries);
  const int n = degree + 1;
  Jets shapes;
  for (int node = 0; node < power(n, dimension); ++node) {
    const int place[] = {node % n, n + node / n % n, 2 * n + node / (n * n)};
    const auto product = [&](int differentiated) {
      double result = 1;
      for (int d = 0; d < dimension; ++d) result *= (d == differentiated ? table.derivatives : table.values)[place[d]];
      return differentiated < dimension ? result : 0;
    };
    shapes.values.push_back(product(-1));
    shapes.gradients.push_back(make_vec<3>(product));
  }
  return shapes;
}

/// F(u) on every rank, by global id.
inline std::vector<double> reference_apply(const Space& space, const Quadrature& rule, const ReferenceForm& form,
                                           const Vector& u) {
  const Mesh& mesh = space.mesh();
  const int dimension = mesh.dimension(), q = rule.size();
  const Size components = space.components();
  const std::vector<double> all = gathered(space, u);
  std::vector<double> result(all.size());
  for (int point = 0; point < power(q, dimension); ++point) {
    Triple reference{};
    double weight = 1;
    for (int d = 0, rest = point; d < dimension; ++d, rest /= q) {
      reference[d] = rule.points[rest % q];
      weight *= rule.weights[rest % q];
    }
    const Jets map = shape_functions(mesh.geometry_degree(), dimension, reference);
    const Jets shapes = shape_functions(space.degree(), dimension, reference);
    const Size nodes = std::ssize(shapes.values);
    for (Index element = 0; element < mesh.elements(); ++element) {
      Triple x{};
      auto jacobian = make_mat<3>([&](int i, int j) { return i == j && i >= dimension ? 1.0 : 0.0; });
      for (Size i = 0; i < std::ssize(mesh.nodes(element)); ++i) {
        x[i % dimension] += mesh.nodes(element)[i] * map.values[i / dimension];
        jacobian[i % dimension] += mesh.nodes(element)[i] * map.gradients[i / dimension];
      }
      const Mat<double, 3> to_physical = inverse(jacobian);
      const auto id = [&](Size node, Size c) {
        return space.numbering().global_ids[space.numbering().element_nodes[element * nodes + node]] * components + c;
      };
      Jets field{std::vector<double>(components), std::vector<Triple>(components)};
      for (Size i = 0; i < nodes * components; ++i) {
        field.values[i / nodes] += all[id(i % nodes, i / nodes)] * shapes.values[i % nodes];
        field.gradients[i / nodes] += all[id(i % nodes, i / nodes)] * shapes.gradients[i % nodes];
      }
      for (Triple& gradient : field.gradients) gradient = gradient * to_physical;
      Jets factors = form(x, field);
      for (Triple& flux : factors.gradients) flux = to_physical * flux;
      const double measure = weight * determinant(jacobian);
      for (Size i = 0; i < nodes * components; ++i) {
        result[id(i % nodes, i / nodes)] += measure * (factors.values[i / nodes] * shapes.values[i % nodes] +
                                                       dot(factors.gradients[i / nodes], shapes.gradients[i % nodes]));
      }
    }
  }
  space.runtime().communicator().reduce(std::span(result), MPI_SUM);
  return result;
}

/// Linear, with every block of the tangent, no symmetry, and each component coupled to the next.
inline QFunction coupled_transport(const Runtime& runtime, int components) {
  return qfunction(runtime, fmt::format(R"(
    static constexpr bool is_linear = true;
    auto operator()(const auto& at) const {{
      constexpr int n = {};
      const auto u = [&](int c) {{ return kernel::component_of<n>(at.u, c % n); }};
      const auto grad = [&](int c) {{ return kernel::component_of<n>(at.grad_u, c % n); }};
      return Integrand{{kernel::by_component<n>([&](int c) {{ return u(c + 1) + dot(at.x, grad(c)); }}),
                       kernel::by_component<n>([&](int c) {{ return (2 + at.x[0]) * grad(c + 1) - 3 * u(c) * at.x; }})}};
    }})",
                                        components));
}

inline Jets coupled_transport_reference(const Triple& x, const Jets& u) {
  Jets factors = u;
  for (std::size_t c = 0, n = u.values.size(); c < n; ++c) {
    factors.values[c] = u.values[(c + 1) % n] + dot(x, u.gradients[c]);
    factors.gradients[c] = (2 + x[0]) * u.gradients[(c + 1) % n] - 3 * u.values[c] * x;
  }
  return factors;
}

}  // namespace kiln::testing
