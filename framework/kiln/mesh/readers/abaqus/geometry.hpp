#pragma once

#include "kiln/mesh/readers/abaqus/instances.hpp"
#include "kiln/mesh/readers/abaqus/model.hpp"

namespace kiln::internal::abaqus {

/// Adds an instance's nodes and elements to the model, with the sets that their cards name.
void read_geometry(const Input& input, const Instance& instance, Model& model);

}  // namespace kiln::internal::abaqus
