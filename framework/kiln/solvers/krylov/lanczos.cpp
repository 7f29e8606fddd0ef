#include "kiln/solvers/krylov/lanczos.hpp"

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "kiln/core/threads.hpp"
#include "kiln/solvers/linear/dense.hpp"

namespace kiln::internal {

namespace {

// below[k] couples rows k - 1 and k.
Spectrum tridiagonal_range(const std::vector<double>& diagonal, const std::vector<double>& below) {
  const std::size_t size = diagonal.size();
  if (size == 0) return {};
  std::vector<double> matrix(size * size);
  for (std::size_t k = 0; k < size; ++k) {
    matrix[k * size + k] = diagonal[k];
    if (k > 0) matrix[k * size + k - 1] = matrix[(k - 1) * size + k] = below[k];
  }
  const std::vector<double> values = eigensystem(matrix, std::vector<double>(size, 1)).values;
  return values.back() > 0 ? Spectrum{values.front(), values.back()} : Spectrum{};
}

// A number in [-1, 1) from a hash of the id. Multiplying by an odd constant and folding the high bits down spreads
// neighbouring ids over the whole range; the top 24 bits then fill a float.
float scrambled(std::uint64_t id) {
  for (int round = 0; round < 3; ++round) {
    id = (id + 1) * 0x9e3779b97f4a7c15ULL;
    id ^= id >> 32;
  }
  return static_cast<float>(id >> 40) / (1 << 23) - 1;
}

template <class T>
Spectrum estimate(const BasicLinearOperator<T>& a, const Preconditioning<T>& b, const FloatVector& start, int steps,
                  const InnerProduct<T>& inner, const std::function<bool(Spectrum)>& is_enough) {
  BasicVector<T> r(start.runtime(), start.size(), "Lanczos"), previous = like(r, "Lanczos"), z = like(r, "Lanczos");
  copy(start, r);
  previous.zero();
  std::vector<double> diagonal, below;
  for (int step = 0; step < steps; ++step) {
    b(r, z);
    const double length = std::sqrt(inner(r, z));
    // A small problem runs out of directions.
    if (!(length > (step == 0 ? 0 : 1e-5 * std::abs(diagonal[0])))) break;
    scale(1 / length, r);
    scale(1 / length, z);
    scale(-length, previous);
    a.apply_add(z, previous);
    const double quotient = inner(z, previous);
    if (!std::isfinite(quotient)) return {std::nan(""), std::nan("")};
    axpby(-quotient, r, 1, previous);
    std::swap(r, previous);
    diagonal.push_back(quotient);
    below.push_back(length);
    if (is_enough && is_enough(tridiagonal_range(diagonal, below))) break;
  }
  return tridiagonal_range(diagonal, below);
}

}  // namespace

template <class T>
Spectrum lanczos(const BasicLinearOperator<T>& a, const Preconditioning<T>& b, const FloatVector& start, int steps,
                 const InnerProduct<T>& inner) {
  return estimate<T>(a, b, start, steps, inner, {});
}

template Spectrum lanczos(const LinearOperator&, const Preconditioning<double>&, const FloatVector&, int,
                          const InnerProduct<double>&);
template Spectrum lanczos(const FloatLinearOperator&, const Preconditioning<float>&, const FloatVector&, int,
                          const InnerProduct<float>&);

bool has_wider_spectrum(double ratio, const LinearOperator& a, const Preconditioning<double>& b,
                        const FloatVector& start, int steps) {
  const auto is_wider = [&](Spectrum range) { return range.highest > ratio * range.lowest; };
  return is_wider(
      estimate<double>(a, b, start, steps, [](const Vector& x, const Vector& y) { return dot(x, y); }, is_wider));
}

FloatVector random_vector(const Constraints& constraints, int seed) {
  const Space& space = constraints.space();
  FloatVector result(space.runtime(), space.size(), "random vector");
  const std::span<float> values = result.write();
  const std::span<const GlobalIndex> ids = space.node_ids();
  const Size nodes = space.nodes(), components = space.components(), first = seed * space.global_size();
  parallel_for("random vector", nodes, [&](Size node) {
    for (Size c = 0; c < components; ++c) values[c * nodes + node] = scrambled(first + ids[node] * components + c);
  });
  constraints.fill(result);
  return result;
}

}  // namespace kiln::internal
