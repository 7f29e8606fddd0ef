// Times the assembly of trilinear elements' matrices, as the coarsest level of a multigrid needs them.
#include <chrono>

#include "kiln/mesh/box.hpp"
#include "kiln/operator/operator.hpp"

constexpr const char* physics = R"(
  struct Diffusion {
    static constexpr bool is_linear = true;
    auto operator()(const auto& at) const { return Integrand{at.u, at.grad_u}; }
  };
  struct Elasticity {
    static constexpr bool is_linear = true;
    auto operator()(const auto& at) const {
      return Integrand{Zero{}, symmetric_part(at.grad_u) + trace(at.grad_u) * identity<3>()};
    }
  };
)";

int main() {
  using namespace kiln;
  const Runtime runtime;
  for (const auto& [name, components, side] : {std::tuple{"Diffusion", 1, Size{54}}, {"Elasticity", 3, 36}}) {
    const Space space(runtime, box_mesh(runtime.communicator(), {{side, side, side}}), {1, components});
    const Operator form(space, QFunction::from_source(runtime, physics, name));
    const Jacobian jacobian = form.jacobian({.constraints = Constraints(space).fix("xmin", 0)});
    const Size entries = runtime.communicator().sum<Size>(std::ssize(jacobian.matrix().values));  // Compiles.
    const auto start = std::chrono::steady_clock::now();
    jacobian.matrix();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    runtime.log().notice("{}: {} elements, {} entries, {:.3f} s", name, power(side, 3), entries, time.count());
  }
}
