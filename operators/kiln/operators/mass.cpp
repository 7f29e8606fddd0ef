#include "kiln/operators/mass.hpp"

namespace kiln::operators {

Operator mass(const Space& space, const MassOptions& options) {
  auto form =
      QFunction::from_source(space.runtime(), "#include \"kiln/qfunctions/mass.hpp\"", "kiln::qfunctions::Mass");
  return {space, form.set("density", options.density).bake("density"), options.over};
}

}  // namespace kiln::operators
