#pragma once

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "kiln/mesh/mesh.hpp"

namespace kiln::testing {

/// The image of reference coordinates, by the Lagrange formula.
std::vector<double> position(const Mesh& mesh, Index element, const std::vector<double>& reference);

/// Checks that nodes have the same global id exactly if they lie in the same place, up to whole periods, and that the
/// halo plan and the interior elements are right. Returns the number of nodes.
GlobalIndex check_numbering(const Mesh& mesh, int degree, const std::vector<double>& periods = {});

/// Checks that a mesh on many ranks has the ids, nodes, numbering and groups of the same mesh on one.
void expect_same_mesh(const Mesh& shared, const Mesh& whole);

/// The unit cube's corners, with x fastest, after one of its 24 rotations.
std::array<std::array<int, 3>, 8> rotated_corners(int rotation);

Size count_parts(const Mesh& mesh, const Group& group);

/// The places of the group's nodes on this rank: [node][dimension].
std::vector<std::vector<double>> places_on(const Mesh& mesh, int degree, const Group& group);

}  // namespace kiln::testing
