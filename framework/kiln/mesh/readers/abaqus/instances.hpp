// Parts, their instances, and where each stands.
#pragma once

#include <Eigen/Geometry>
#include <string>
#include <vector>

#include "kiln/mesh/readers/abaqus/cards.hpp"

namespace kiln::internal::abaqus {

/// Cards whose nodes and elements have numbers of their own.
struct Instance {
  std::string name;  ///< Empty for the assembly, with all else that lies outside parts.
  std::vector<const Card*> cards;
  Eigen::Isometry3d placement = Eigen::Isometry3d::Identity();
};

/// The assembly comes last. A file that has parts and no instances gets one of each part.
std::vector<Instance> instances_of(const Input& input);

/// From the coordinates that a *SYSTEM card defines to those of its instance.
Eigen::Isometry3d coordinate_system(const Input& input, const Card& card);

}  // namespace kiln::internal::abaqus
