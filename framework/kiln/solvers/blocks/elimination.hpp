#pragma once

#include <string>
#include <vector>

#include "kiln/operator/jacobian.hpp"

namespace kiln::internal {

/// What the patterns of a Jacobian's tangents say of one field.
struct FieldRole {
  std::string name;
  /// Whether its block on the diagonal takes two derivatives, as diffusion does.
  bool is_stiff = false;
  /// The numbers of the terms that have a part in that block.
  std::vector<std::size_t> terms = {};
  /// The earlier fields that a scalar is tied to both ways by first derivatives, as a pressure is to a velocity.
  std::vector<std::string> eliminated = {};

  bool operator==(const FieldRole&) const = default;
};

/// The fields in the order of their elimination: first the stiff ones, and last those whose block is zero. Collective.
std::vector<FieldRole> elimination_order(const Jacobian& jacobian);

}  // namespace kiln::internal
