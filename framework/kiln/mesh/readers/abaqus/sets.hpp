#pragma once

#include "kiln/core/log.hpp"
#include "kiln/mesh/readers/abaqus/instances.hpp"
#include "kiln/mesh/readers/abaqus/model.hpp"

namespace kiln::internal::abaqus {

/// Reads the instances' sets and surfaces, once the model has all nodes and elements, and makes them the file's groups.
void read_sets(const Input& input, const std::vector<Instance>& instances, Model& model, const Log& log);

}  // namespace kiln::internal::abaqus
