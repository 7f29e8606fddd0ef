// Times the Jacobians of the mini-apps beside the bake-off's BP3, at degree 4 on the Kershaw mesh.
//
// usage: bench_physics [ELEMENTS_PER_SIDE]    Elasticity takes two thirds as many, for about as many unknowns.
#include <cmath>

#include "kiln/mesh/box.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/elasticity.hpp"
#include "kiln/operators/heat.hpp"
#include "rate.hpp"

namespace kiln {
namespace {

Space kershaw_space(const Runtime& runtime, Size side, int components) {
  return {runtime, box_mesh(runtime.communicator(), {.elements = {side, side, side}, .kershaw = 0.3}), {4, components}};
}

void measure(const char* name, const Operator& form) {
  const Space& space = form.space();
  Vector u = space.vector(), y = space.vector();
  std::ranges::generate(u.write(), [i = 0]() mutable { return 1e-5 * std::sin(++i); });
  const Jacobian jacobian = form.jacobian(u);
  const double rate = gdofs_per_second(space, [&] { jacobian.apply(u, y); });
  const KernelReport kernel = jacobian.kernels().front();
  space.runtime().log().progress("{:18} {:9} unknowns {:8.3f} GDoF/s, {}, reading {} numbers a point", name,
                                 space.global_size(), rate, kernel.is_stored ? "stored" : "recomputed",
                                 kernel.values_per_point);
}

}  // namespace
}  // namespace kiln

int main(int argc, char** argv) try {
  using namespace kiln;
  const Runtime runtime({.log = Log::terminal(true)});
  const Size side = argc > 1 ? std::stoi(argv[1]) : runtime.device().is_gpu() ? 54 : 18;
  runtime.log().progress("{}", runtime.device().description());
  const Space scalars = kershaw_space(runtime, side, 1), vectors = kershaw_space(runtime, 2 * side / 3, 3);
  measure("BP3", operators::diffusion(scalars));
  measure("heat", operators::heat(scalars, {.conductivity = 2}));
  measure("linear elasticity", operators::elasticity(vectors, {}));
  measure("neo-Hookean", operators::elasticity(vectors, {.model = operators::Solid::Model::neo_hookean}));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
