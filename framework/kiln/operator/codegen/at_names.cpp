#include "kiln/operator/codegen/at_names.hpp"

#include "kiln/space/field_names.hpp"

namespace kiln::internal {

std::string declare_names(const std::vector<Field>& fields) {
  std::string parameters, members;
  // No field's name starts with an underscore, so none can clash with the names that are made up here.
  int types = 0, unknowns = 0, components = 0;
  for (const Field& field : fields) {
    std::array<std::string, 3> names = members_for(field.name);
    // A known field has no rate.
    if (!field.is_active()) names.back() = fmt::format("_unused{}", types);
    for (const std::string& name : names) {
      parameters += fmt::format(", class _part{}", types);
      members += fmt::format("    _part{} {};\n", types++, name);
    }
    unknowns += field.is_active() ? 1 : 0;
    components += field.is_active() ? field.space->components() : 0;
  }
  return fmt::format(R"(namespace kiln::kernel {{
struct Names {{
  static constexpr int unknowns = {2}, components = {3};
  template <class _base{0}>
  struct At : _base {{
{1}  }};
}};
}}
)",
                     parameters, members, unknowns, components);
}

}  // namespace kiln::internal
