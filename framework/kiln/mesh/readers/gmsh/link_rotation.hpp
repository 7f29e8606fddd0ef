#pragma once

#include <optional>

#include "kiln/mesh/readers/gmsh/parser.hpp"
#include "kiln/mesh/topology/turns.hpp"

namespace kiln::internal::gmsh {

/// What turns the originals of these pairs onto their copies: the stated motion if it does so, or else the rotation
/// that their places show. A mere shift or stretch is no rotation. Nothing if the sides are related in any other way.
std::optional<Matrix3> link_rotation(const MshFile& file, int dimension, const std::vector<double>& motion,
                                     const std::vector<std::pair<Index, Index>>& pairs);

}  // namespace kiln::internal::gmsh
