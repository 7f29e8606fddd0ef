#include "kiln/basis/elements/half_turns.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

namespace kiln::internal {
namespace {

// The derivative along the axis of turn `part`, or for part 0 the value.
double along_axis(const CellTable& table, int point, int part, int node) {
  if (part == 0) return table.at(point, 0, node);
  const double all = table.at(point, 1, node) + table.at(point, 2, node) + table.at(point, 3, node);
  return all / 2 - table.at(point, part, node);
}

}  // namespace

std::vector<TurnOrbit> half_turn_orbits(std::span<const double> points) {
  const auto barycentric = [&](Size point, int corner) {
    const double* x = &points[3 * point];
    return corner == 0 ? 1 - x[0] - x[1] - x[2] : x[corner - 1];
  };
  const int count = static_cast<int>(points.size()) / 3;
  std::vector<TurnOrbit> orbits;
  for (int point = 0; point < count; ++point) {
    TurnOrbit orbit{};
    for (int turn = 0; turn < 4; ++turn) {
      const auto distance = [&](int other) {
        double sum = 0;
        for (int c = 0; c < 4; ++c) sum += std::abs(barycentric(other, c) - barycentric(point, c ^ turn));
        return sum;
      };
      orbit[turn] = std::ranges::min(std::views::iota(0, count), {}, distance);
    }
    if (std::ranges::min(orbit) == point) orbits.push_back(orbit);
  }
  return orbits;
}

std::vector<double> symmetric_entries(const CellTable& table, int parts, const std::vector<TurnOrbit>& points,
                                      const std::vector<TurnOrbit>& nodes) {
  // Symmetry k changes sign under the turns that share an odd number of bits with it.
  constexpr std::array<unsigned, 4> symmetry_of_axis{0, 2, 1, 3};
  // The nodes and points are symmetric only to their last bit.
  constexpr double round_off = 1e-14;
  std::vector<double> entries;
  for (const TurnOrbit& at : points) {
    for (int part = 0; part < parts; ++part) {
      for (unsigned k = 0; k < 4; ++k) {
        for (const TurnOrbit& orbit : nodes) {
          double sum = 0;
          for (unsigned turn = 0; turn < 4; ++turn) {
            const int sign = std::popcount((k ^ symmetry_of_axis.at(part)) & turn) % 2 == 0 ? 1 : -1;
            sum += sign * along_axis(table, at[0], part, orbit[turn]);
          }
          entries.push_back(std::abs(sum) < round_off ? 0 : sum / (4 * std::ranges::count(orbit, orbit[0])));
        }
      }
    }
  }
  return entries;
}

}  // namespace kiln::internal
