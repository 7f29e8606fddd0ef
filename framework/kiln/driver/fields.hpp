// For apps whose unknown is several named fields. Everything here is collective.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kiln/driver/job.hpp"

namespace kiln {

/// Stands for Job::make_space. No degree may be above the job's, for which its quadrature was made.
Space make_space(Job& job, const std::vector<std::pair<std::string, SpaceOptions>>& fields);

/// What decks call the components of a field: its name if it has one, and otherwise NAME0, NAME1 and so on.
std::vector<std::string> component_names(const NamedSpace& field);

/// A copy with those names for all fields of the space, and their derivatives as NAME_x and so on.
Scope with_fields(const Scope& scope, const Space& space);

}  // namespace kiln
