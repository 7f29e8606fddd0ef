#include "kiln/mesh/readers/gmsh/link_rotation.hpp"

#include <algorithm>

#include "kiln/pointwise/tensor.hpp"

namespace kiln::internal::gmsh {
namespace {

using Arrow = Vec<double, 3>;

// From the first pair to another, on each side.
struct Offset {
  Arrow copy, original;
};

// The rotation that takes the longest offset and the side's normal along. A 2D mesh turns about z.
Mat<double, 3> fitted_rotation(const std::vector<Offset>& offsets, int dimension) {
  const Offset longest = std::ranges::max(offsets, {}, [](const Offset& offset) { return norm(offset.original); });
  const auto area = [&](const Offset& offset) { return norm(cross(longest.original, offset.original)); };
  const Offset widest = dimension == 3 ? std::ranges::max(offsets, {}, area) : Offset{{0, 0, 1}, {0, 0, 1}};
  const auto frame = [](const Arrow& along, const Arrow& aside) {
    const Arrow first = along / norm(along), second = cross(along, aside) / norm(cross(along, aside));
    return Mat<double, 3>{first, second, cross(first, second)};
  };
  return transpose(frame(longest.copy, widest.copy)) * frame(longest.original, widest.original);
}

}  // namespace

std::optional<Matrix3> link_rotation(const MshFile& file, int dimension, const std::vector<double>& motion,
                                     const std::vector<std::pair<Index, Index>>& pairs) {
  const auto from = [&](Index start, Index end) {
    return make_vec<3>([&](int d) { return file.nodes[end][d] - file.nodes[start][d]; });
  };
  std::vector<Offset> offsets;
  double size = 0;
  for (const auto& [copy, original] : pairs) {
    offsets.push_back({from(pairs[0].first, copy), from(pairs[0].second, original)});
    size = std::max(size, norm(offsets.back().original));
  }
  const auto fits = [&](const Mat<double, 3>& matrix) {
    constexpr double tolerance = 1e-5;
    return norm(transpose(matrix) * matrix - identity<3>()) <= tolerance &&
           std::ranges::all_of(offsets, [&](const Offset& offset) {
             return norm(matrix * offset.original - offset.copy) <= tolerance * size;
           });
  };
  const auto result = [](const Mat<double, 3>& matrix) {
    Matrix3 rotation{};
    // The cosine of a right angle must not couple components.
    for (int n = 0; n < 9; ++n)
      rotation[n / 3][n % 3] = std::abs(matrix[n / 3][n % 3]) < 1e-15 ? 0 : matrix[n / 3][n % 3];
    return rotation;
  };
  if (motion.size() == PeriodicLink::transformation_entries) {
    const auto stated =
        make_mat<3>([&](int i, int j) { return std::max(i, j) < dimension ? motion[4 * i + j] : identity<3>()[i][j]; });
    const auto stretch = make_mat<3>([&](int i, int j) { return i == j ? std::abs(stated[i][i]) : 0.0; });
    if (is_near(result(stated), result(stretch))) return no_rotation;
    if (fits(stated)) return result(stated);
  }
  if (fits(identity<3>())) return no_rotation;
  const Mat<double, 3> fitted = fitted_rotation(offsets, dimension);
  return fits(fitted) ? std::optional(result(fitted)) : std::nullopt;
}

}  // namespace kiln::internal::gmsh
