#include "kiln/driver/fields.hpp"

#include <algorithm>
#include <map>

#include "kiln/core/text.hpp"

namespace kiln {
namespace {

Scope with_new(const Scope& scope, const Variable& variable) {
  // A clash with a parameter has an error of its own.
  Scope wider = scope.with({variable});
  if (scope.constants.contains(variable.name) ||
      std::ranges::count(scope.variables, variable.name, &Variable::name) > 0) {
    throw InputError("'{}' would have two meanings in expressions. Give the field another name.", variable.name);
  }
  return wider;
}

}  // namespace

Space make_space(Job& job, const std::vector<std::pair<std::string, SpaceOptions>>& fields) {
  // Fields of one degree share their nodes.
  std::map<int, Space> by_degree;
  std::vector<NamedSpace> spaces;
  std::vector<std::string> counts;
  for (const auto& [name, options] : fields) {
    if (options.degree > job.degree) {
      throw InputError("The field '{}' has degree {}, which is above the deck's of {}.", name, options.degree,
                       job.degree);
    }
    const Space& nodes =
        by_degree.try_emplace(options.degree, job.runtime, job.mesh, SpaceOptions{options.degree}).first->second;
    spaces.push_back({name, nodes.with_components(options.components)});
    counts.push_back(fmt::format("{} {} of degree {}", name, internal::format_count(spaces.back().space.global_size()),
                                 options.degree));
  }
  Space space = Space::of_fields(spaces);
  job.summary.dofs = space.global_size();
  job.log().progress("  unknowns  {}: {}", internal::format_count(job.summary.dofs), internal::join(counts));
  return space;
}

std::vector<std::string> component_names(const NamedSpace& field) {
  std::vector<std::string> names(field.space.components(), field.name);
  for (std::size_t c = 0; names.size() > 1 && c < names.size(); ++c) names[c] += std::to_string(c);
  return names;
}

Scope with_fields(const Scope& scope, const Space& space) {
  Scope wider = scope;
  for (const NamedSpace& field : space.fields()) {
    const std::vector<std::string> names = component_names(field);
    for (std::size_t c = 0; c < names.size(); ++c) {
      const std::string member = names.size() == 1 ? field.name : fmt::format("{}[{}]", field.name, c);
      wider = with_new(wider, {names[c], "at." + member, Variable::Kind::value});
      for (int d = 0; d < space.dimension(); ++d) {
        wider = with_new(
            wider, {names[c] + "_" + "xyz"[d], fmt::format("at.grad_{}[{}]", member, d), Variable::Kind::gradient});
      }
    }
  }
  return wider;
}

}  // namespace kiln
