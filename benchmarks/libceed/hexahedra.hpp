// Hexahedra with Gauss-Lobatto nodes.
#pragma once

#include <ceed.h>

#include <vector>

#include "lattice.hpp"

struct Hexahedra {
  int n;
  Map map;
  int points_per_direction;
  CeedQuadMode rule;

  Lattice lattice(int degree) const {
    std::vector<Site> in_cube;
    for_sites(degree + 1, [&](Site site) { in_cube.push_back(site); });
    Lattice result(n, degree, in_cube);
    std::vector<double> lobatto(degree + 1), line(result.side);
    CeedLobattoQuadrature(degree + 1, lobatto.data(), nullptr);
    for (int e = 0; e < n; ++e)
      for (int i = 0; i <= degree; ++i) line[e * degree + i] = (e + (1 + lobatto[i]) / 2) / n;
    for_sites(result.side, [&](Site at) { result.points.push_back(map({line[at[0]], line[at[1]], line[at[2]]})); });
    return result;
  }

  CeedBasis basis(Ceed ceed, int components, int degree) const {
    CeedBasis result;
    CeedBasisCreateTensorH1Lagrange(ceed, 3, components, degree + 1, points_per_direction, rule, &result);
    return result;
  }
};
