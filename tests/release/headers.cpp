// Every header of release 0.1.0 that declared a public name.
#include <kiln/basis/basis.hpp>
#include <kiln/basis/quadrature.hpp>
#include <kiln/comm/communicator.hpp>
#include <kiln/core/error.hpp>
#include <kiln/core/index.hpp>
#include <kiln/core/log.hpp>
#include <kiln/core/timers.hpp>
#include <kiln/core/version.hpp>
#include <kiln/deck/deck.hpp>
#include <kiln/deck/evaluator.hpp>
#include <kiln/deck/expression.hpp>
#include <kiln/deck/formulas.hpp>
#include <kiln/deck/value.hpp>
#include <kiln/device/array.hpp>
#include <kiln/device/device.hpp>
#include <kiln/device/gpu_limits.hpp>
#include <kiln/device/memory.hpp>
#include <kiln/io/checkpoint.hpp>
#include <kiln/io/comparison.hpp>
#include <kiln/io/files.hpp>
#include <kiln/io/history.hpp>
#include <kiln/io/results.hpp>
#include <kiln/io/series.hpp>
#include <kiln/io/stop.hpp>
#include <kiln/jit/jit.hpp>
#include <kiln/jit/kernel.hpp>
#include <kiln/jit/module.hpp>
#include <kiln/jit/outcome.hpp>
#include <kiln/jit/source.hpp>
#include <kiln/kernel/entry.hpp>
#include <kiln/kernel/shared_layout.hpp>
#include <kiln/kiln.hpp>
#include <kiln/linalg/linear_operator.hpp>
#include <kiln/linalg/sparse_matrix.hpp>
#include <kiln/linalg/vector.hpp>
#include <kiln/mesh/box.hpp>
#include <kiln/mesh/from_arrays.hpp>
#include <kiln/mesh/geometry.hpp>
#include <kiln/mesh/gmsh.hpp>
#include <kiln/mesh/locate.hpp>
#include <kiln/mesh/mesh.hpp>
#include <kiln/mesh/quality.hpp>
#include <kiln/mesh/refine.hpp>
#include <kiln/operator/constraints.hpp>
#include <kiln/operator/context.hpp>
#include <kiln/operator/field.hpp>
#include <kiln/operator/interpolation.hpp>
#include <kiln/operator/jacobian.hpp>
#include <kiln/operator/operator.hpp>
#include <kiln/operator/over.hpp>
#include <kiln/operator/point_data.hpp>
#include <kiln/operator/qfunction.hpp>
#include <kiln/operator/quantity.hpp>
#include <kiln/operator/sampling.hpp>
#include <kiln/operators/diffusion.hpp>
#include <kiln/operators/elasticity.hpp>
#include <kiln/operators/formula.hpp>
#include <kiln/operators/heat.hpp>
#include <kiln/operators/load.hpp>
#include <kiln/operators/mass.hpp>
#include <kiln/operators/rate.hpp>
#include <kiln/operators/wave.hpp>
#include <kiln/pointwise/dual.hpp>
#include <kiln/pointwise/math.hpp>
#include <kiln/pointwise/pack.hpp>
#include <kiln/pointwise/qfunction.hpp>
#include <kiln/pointwise/tensor.hpp>
#include <kiln/qfunctions/diffusion.hpp>
#include <kiln/qfunctions/elasticity.hpp>
#include <kiln/qfunctions/heat.hpp>
#include <kiln/qfunctions/hooke.hpp>
#include <kiln/qfunctions/load.hpp>
#include <kiln/qfunctions/mass.hpp>
#include <kiln/qfunctions/neo_hookean.hpp>
#include <kiln/qfunctions/rate.hpp>
#include <kiln/qfunctions/value.hpp>
#include <kiln/qfunctions/wave.hpp>
#include <kiln/runtime/runtime.hpp>
#include <kiln/solvers/explicit_stepper.hpp>
#include <kiln/solvers/implicit_stepper.hpp>
#include <kiln/solvers/jacobi.hpp>
#include <kiln/solvers/krylov.hpp>
#include <kiln/solvers/multigrid.hpp>
#include <kiln/solvers/options.hpp>
#include <kiln/solvers/solver.hpp>
#include <kiln/space/space.hpp>

constexpr const char* physics = R"(
  #include "kiln/qfunctions/value.hpp"
  struct Abscissa {
    auto value(const auto& at) const { return at.x[0]; }
  };
)";

int main() {
  using namespace kiln;
  const Runtime runtime;
  const Space space(runtime, box_mesh(runtime.communicator(), {.elements = {2}}), {.degree = 1});
  const QFunction by_hand = QFunction::from_source(runtime, physics, "kiln::qfunctions::Value<Abscissa>");
  const QFunction parsed = operators::formula(runtime, {Scope::of_points(1).parse("2 * x")});
  fmt::print("sums {:.3f} and {:.3f}\n", sum(interpolate(space, by_hand)), sum(interpolate(space, parsed)));
}
