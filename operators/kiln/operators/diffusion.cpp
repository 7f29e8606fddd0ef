#include "kiln/operators/diffusion.hpp"

namespace kiln::operators {

Operator diffusion(const Space& space, const DiffusionOptions& options) {
  auto form = QFunction::from_source(space.runtime(), "#include \"kiln/qfunctions/diffusion.hpp\"",
                                     "kiln::qfunctions::Diffusion");
  return {space, form.set("conductivity", options.conductivity).bake("conductivity"), options.over};
}

}  // namespace kiln::operators
