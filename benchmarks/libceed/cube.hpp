// The maps of the unit cube that make the meshes, and the field that the operators are applied to.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

using Point = std::array<double, 3>;
using Map = Point (*)(Point);

// Six layers along x; in each, y and z are squeezed towards one wall or blended between the two.
inline Point kershaw(Point r) {
  constexpr double eps = 0.3;
  constexpr double blend_at_plane[] = {0, 0, 1, 0.5, 0, 1, 1};
  const int layer = std::min(5, static_cast<int>(6 * r[0]));
  const double blend = std::lerp(blend_at_plane[layer], blend_at_plane[layer + 1], 6 * r[0] - layer);
  const auto towards_one = [](double t) { return t <= 0.5 ? (2 - eps) * t : 1 + eps * (t - 1); };
  const auto squeeze = [&](double t) { return std::lerp(1 - towards_one(1 - t), towards_one(t), blend); };
  return {r[0], squeeze(r[1]), squeeze(r[2])};
}

inline Point curved(Point r) {
  const auto wave = [](double t) { return std::sin(2 * std::numbers::pi * t); };
  const double bump = 0.05 * wave(r[0]) * wave(r[1]) * wave(r[2]);
  return {r[0] + bump, r[1] - bump, r[2] + 0.5 * bump};
}

inline double field(Point x, int component) {
  return std::sin(1 + component + x[0] + 2 * x[1]) * std::exp(x[2] * x[0]);
}
