// The numbering of continuous elements on n^3 cubes. Their nodes make up one lattice, numbered x fastest.
#pragma once

#include <array>
#include <vector>

#include "cube.hpp"

using Site = std::array<int, 3>;

// Calls visit(site) for each of side^3 sites, x fastest.
void for_sites(int side, const auto& visit) {
  for (int z = 0; z < side; ++z)
    for (int y = 0; y < side; ++y)
      for (int x = 0; x < side; ++x) visit(Site{x, y, z});
}

inline int number_of(Site site, int side) { return site[0] + side * (site[1] + side * site[2]); }

struct Lattice {
  // `in_cube` has the sites of one cube's elements, element by element.
  Lattice(int n, int degree, const std::vector<Site>& in_cube) : side(n * degree + 1) {
    offsets.reserve(in_cube.size() * n * n * n);
    for_sites(n, [&](Site cube) {
      const int first = degree * number_of(cube, side);
      for (const Site& site : in_cube) offsets.push_back(first + number_of(site, side));
    });
    points.reserve(static_cast<size_t>(side) * side * side);
  }

  int side;
  std::vector<int> offsets;
  std::vector<Point> points;  // Left to the element to place.
};
