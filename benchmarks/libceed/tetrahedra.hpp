// Straight tetrahedra with evenly spaced nodes, six to a cube round its diagonal.
#pragma once

#include <ceed.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "lattice.hpp"

class Tetrahedra {
 public:
  // Each line of the file is "x y z weight" on the unit tetrahedron. Those in rules/ are Xiao and Gimbutas's, as Basix
  // tabulates them.
  Tetrahedra(int n, Map map, const std::string& rule_file) : n_(n) {
    std::ifstream file(rule_file);
    Point x;
    for (double weight; file >> x[0] >> x[1] >> x[2] >> weight;) points_.push_back(x), weights_.push_back(weight);
    if (points_.empty() || !file.eof()) throw std::runtime_error(rule_file + " is not a quadrature rule");
    for_sites(n + 1, [&](Site at) { vertices_.push_back(map({1.0 * at[0] / n, 1.0 * at[1] / n, 1.0 * at[2] / n})); });
  }

  Lattice lattice(int degree) const {
    Lattice result(n_, degree, sites_in_cube(degree));
    for_sites(result.side, [&](Site site) { result.points.push_back(position(site, degree)); });
    return result;
  }

  CeedBasis basis(Ceed ceed, int components, int degree) const {
    const std::vector<Node> nodes = nodes_of(degree);
    std::vector<double> values, gradients, coordinates;
    for (const Point& x : points_)
      for (const Node& node : nodes) values.push_back(shape(node, degree, x, none));
    for (int d = 0; d < 3; ++d) {
      for (const Point& x : points_) {
        coordinates.push_back(x[d]);
        for (const Node& node : nodes) gradients.push_back(shape(node, degree, x, d + 1) - shape(node, degree, x, 0));
      }
    }
    CeedBasis result;
    CeedBasisCreateH1(ceed, CEED_TOPOLOGY_TET, components, nodes.size(), points_.size(), values.data(),
                      gradients.data(), coordinates.data(), weights_.data(), &result);
    return result;
  }

 private:
  using Node = std::array<int, 4>;  // Barycentric coordinates times the degree.
  static constexpr int none = -1;

  static std::vector<Node> nodes_of(int degree) {
    std::vector<Node> nodes;
    for_sites(degree + 1, [&](Site at) {
      if (const int rest = degree - at[0] - at[1] - at[2]; rest >= 0) nodes.push_back({rest, at[0], at[1], at[2]});
    });
    return nodes;
  }

  // A node's Lagrange function, or its derivative by one barycentric coordinate.
  static double shape(const Node& node, int degree, Point x, int differentiated) {
    const std::array barycentric{1 - x[0] - x[1] - x[2], x[0], x[1], x[2]};
    double value = 1, slope = 0;
    for (int k = 0; k < 4; ++k) {
      for (int m = 0; m < node[k]; ++m) {
        const double factor = (degree * barycentric[k] - m) / (m + 1);
        slope = slope * factor + (k == differentiated ? value * degree / (m + 1) : 0);
        value *= factor;
      }
    }
    return differentiated == none ? value : slope;
  }

  // Each order of the axes is a path along edges to the opposite corner, and so a tetrahedron.
  static std::vector<Site> sites_in_cube(int degree) {
    std::vector<Site> sites;
    std::array axes{0, 1, 2};
    do {
      const bool is_right_handed = axes[1] == (axes[0] + 1) % 3;
      for (Node node : nodes_of(degree)) {
        if (!is_right_handed) std::swap(node[1], node[2]);
        Site& site = sites.emplace_back();
        for (int k = 2, beyond = 0; k >= 0; --k) site[axes[k]] = beyond += node[k + 1];
      }
    } while (std::ranges::next_permutation(axes).found);
    return sites;
  }

  // A site lies in the tetrahedron whose path takes the axes in the order of how far along them it is.
  Point position(Site site, int degree) const {
    Site corner;
    for (int d = 0; d < 3; ++d) corner[d] = std::min(site[d] / degree, n_ - 1), site[d] -= degree * corner[d];
    std::array axes{0, 1, 2};
    std::ranges::sort(axes, {}, [&](int axis) { return -site[axis]; });
    Point x = vertex(corner);
    for (const int axis : axes) {
      const Point& from = vertex(corner);
      ++corner[axis];
      for (int d = 0; d < 3; ++d) x[d] += (vertex(corner)[d] - from[d]) * site[axis] / degree;
    }
    return x;
  }

  const Point& vertex(Site corner) const { return vertices_[number_of(corner, n_ + 1)]; }

  int n_;
  std::vector<Point> vertices_, points_;
  std::vector<double> weights_;
};
