// The parts of a plan as the types of namespace kiln::kernel that they stand for.
#pragma once

#include <string>
#include <vector>

#include "kiln/operator/codegen/plan_types.hpp"

namespace kiln::internal {

/// "Source0"
std::string type_name(argument::Role role, std::size_t field);
/// "List<ValueOf<Source0>, WeightAt>"
std::string type_name(const std::vector<Argument>& arguments);
std::string type_name(const PlanFunction& function);

}  // namespace kiln::internal
