#include "kiln/mesh/quality.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <set>

#include "kiln/basis/basis.hpp"
#include "kiln/basis/quadrature.hpp"
#include "kiln/core/threads.hpp"
#include "kiln/mesh/cells/determinants.hpp"
#include "kiln/mesh/mesh_data.hpp"

namespace kiln {
namespace {

using internal::Determinants;
using internal::MeshData;

// Elements are taken side by side, so that the compiler vectorises across them.
constexpr int lanes = 8;
using PerLane = std::array<double, lanes>;
constexpr double ratio_steps = 1e8;  // Ratios of determinants are rounded to so many steps.
constexpr double round_off = 1e-8;   // A determinant may be negative by this share of the element's largest.
constexpr GlobalIndex none = std::numeric_limits<GlobalIndex>::max();

// At one point, from the positions at all points, [point][dimension][lane], and the 1D derivative matrix among them.
template <int dimension>
PerLane determinant(const double* positions, const BasisTable& table, int point, const std::array<int, 3>& at) {
  const Size count = table.points;
  constexpr Size width = Size{dimension} * lanes;
  std::array<std::array<double, width>, dimension> columns{};
  Size stride = width;
  for (int d = 0; d < dimension; ++d, stride *= count) {
    const double* line = positions + point * width - at[d] * stride;
    for (Size i = 0; i < count; ++i) {
      const double slope = table.derivatives[at[d] * count + i];
      for (Size k = 0; k < width; ++k) columns[d][k] += slope * line[i * stride + k];
    }
  }
  PerLane result;
  for (int lane = 0; lane < lanes; ++lane) {
    const auto j = [&](int d, int c) { return columns[d][c * lanes + lane]; };
    const auto minor = [&](int a, int b) { return j(0, a) * j(1, b) - j(0, b) * j(1, a); };
    if constexpr (dimension == 1) result[lane] = j(0, 0);
    if constexpr (dimension == 2) result[lane] = minor(0, 1);
    if constexpr (dimension == 3) result[lane] = minor(1, 2) * j(2, 0) + minor(2, 0) * j(2, 1) + minor(0, 1) * j(2, 2);
  }
  return result;
}

// Relative to each element's first node, which keeps a mesh far from the origin accurate. Spare lanes repeat the last.
void gather(const MeshData& data, Index first, std::vector<double>& batch) {
  for (int lane = 0; lane < lanes; ++lane) {
    const std::span<const double> nodes = data.nodes[std::min(first + lane, data.elements - 1)];
    for (std::size_t at = 0; at < nodes.size(); at += data.dimension) {
      for (int d = 0; d < data.dimension; ++d) batch[(at + d) * lanes + lane] = nodes[at + d] - nodes[d];
    }
  }
}

// Of a range of elements, at the rule's points, of which there must be more than the geometry's degree.
void find_determinants(const MeshData& data, const Quadrature& rule, Index begin, Index end, Determinants* found) {
  const int dimension = data.dimension, points = static_cast<int>(power(rule.size(), dimension));
  const Basis geometry = Basis::lobatto(data.geometry_degree);
  const BasisTable to_points = geometry.at(rule.points), among_points = Basis::lagrange(rule.points).at(rule.points);
  const auto determinant_at = std::array{determinant<1>, determinant<2>, determinant<3>}.at(dimension - 1);
  std::vector<std::array<int, 3>> places(points);
  std::vector<double> weights(points, 1), work;
  for (int p = 0; p < points; ++p) {
    places[p] = internal::digits(p, rule.size());
    for (int d = 0; d < dimension; ++d) weights[p] *= rule.weights[places[p][d]];
  }
  std::vector<double> nodes(power(geometry.size(), dimension) * dimension * lanes);
  std::vector<double> positions(Size{points} * dimension * lanes);
  const bool is_collocated = geometry.nodes() == rule.points;
  for (Index first = begin; first < end; first += lanes) {
    gather(data, first, is_collocated ? positions : nodes);
    if (!is_collocated) {
      internal::interpolate(to_points, dimension, dimension * lanes, nodes.data(), positions.data(), work);
    }
    PerLane least, most, integral{};
    least.fill(std::numeric_limits<double>::infinity());
    most.fill(-std::numeric_limits<double>::infinity());
    for (int p = 0; p < points; ++p) {
      const PerLane values = determinant_at(positions.data(), among_points, p, places[p]);
      for (int lane = 0; lane < lanes; ++lane) {
        least[lane] = std::min(least[lane], values[lane]);
        most[lane] = std::max(most[lane], values[lane]);
        integral[lane] += weights[p] * values[lane];
      }
    }
    for (int lane = 0; lane < std::min(lanes, end - first); ++lane) {
      found[first + lane] = {least[lane], most[lane], integral[lane]};
    }
  }
}

// Calls visit(element, Determinants) for each element in turn. They are found at so many Gauss-Lobatto points along
// each edge, or else at those of a rule that gives the volume.
template <class Visit>
void for_determinants(const MeshData& data, std::optional<int> samples, const Visit& visit) {
  std::vector<Determinants> found(data.elements);
  if (data.cells.are_products()) {
    const int degree = data.geometry_degree;
    const int exact = std::clamp((data.dimension * degree + 1) / 2, degree + 1, Quadrature::max_points);
    const Quadrature rule = samples ? Quadrature::lobatto(*samples) : Quadrature::gauss(exact);
    internal::for_ranges("determinants", data.elements, [&](Size begin, Size end) {
      find_determinants(data, rule, static_cast<Index>(begin), static_cast<Index>(end), found.data());
    });
  } else {
    using internal::DenseDeterminants;
    const internal::PerCell in_cell(data.cells, [&](const internal::CellType& cell) {
      const internal::Element geometry(cell, data.geometry_degree);
      return samples ? DenseDeterminants(geometry, *samples) : DenseDeterminants(geometry);
    });
    internal::parallel_for("determinants", data.elements,
                           [&](Size e) { found[e] = in_cell[data.kind(e)].of(data.nodes[e]); });
  }
  for (Index e = 0; e < data.elements; ++e) visit(e, found[e]);
}

}  // namespace

int internal::jacobian_samples(int geometry_degree) {
  return std::min(2 * geometry_degree + 1, Quadrature::max_points);
}

MeshQuality quality(const Mesh& mesh) {
  const MeshData& data = mesh.data();
  const int degree = data.geometry_degree;
  long double volume = 0;
  for_determinants(data, std::nullopt, [&](Index, const Determinants& found) { volume += found.integral; });

  std::pair worst{std::numeric_limits<double>::infinity(), none};
  for_determinants(data, internal::jacobian_samples(degree), [&](Index e, const Determinants& found) {
    // Rounded, so that equal elements tie and the lowest number is named. Adding 0 turns -0 into 0.
    worst = std::min(worst, {std::round(ratio_steps * found.least / found.most) / ratio_steps + 0.0, data.label(e)});
  });
  const double ratio = data.comm.min(worst.first);
  return {.volume = data.comm.sum(static_cast<double>(volume)),
          .worst_jacobian = ratio,
          .worst_element = data.comm.min(worst.first == ratio ? worst.second : none)};
}

void internal::require_positive_jacobians(const MeshData& data, int points) {
  Size count = 0;
  std::set<GlobalIndex> labels;  // The pieces of a split element have one number in the file.
  Index first = -1;
  Determinants of_first{};
  for_determinants(data, points, [&](Index e, const Determinants& found) {
    if (found.integral > 0 && std::isfinite(found.integral) && found.least > -round_off * found.most) return;
    if (!data.labels.empty()) labels.insert(data.label(e));
    if (count++ == 0 || data.label(e) < data.label(first)) std::tie(first, of_first) = std::pair(e, found);
  });
  Size total = data.comm.sum(count);
  if (total == 0) return;
  for (const GlobalIndex other : data.comm.all_gather(std::vector(labels.begin(), labels.end()))) labels.insert(other);
  if (!labels.empty()) total = std::ssize(labels);
  const GlobalIndex label = data.comm.min(count > 0 ? data.label(first) : none);
  data.comm.agree([&] {
    if (count == 0 || data.label(first) != label) return;
    const std::string element = fmt::format("Element {} of {}", label, data.source);
    const std::string others = total == 1 ? "" : fmt::format(" {} elements are at fault.", format_count(total));
    if (!std::isfinite(of_first.integral))
      throw InputError("{} has coordinates that are not finite.{}", element, others);
    throw InputError("{} is {}: near {} its Jacobian determinant ranges from {:.3g} to {:.3g}.{}", element,
                     of_first.least < 0 ? "inverted" : "flat", format_point(data.nodes[first].first(data.dimension)),
                     of_first.least, of_first.most, others);
  });
}

}  // namespace kiln
