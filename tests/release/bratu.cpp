// Bratu's problem of thermal ignition, -div grad u = lambda exp(u), in a slab with cold walls at x = 0 and x = 1.
#include <kiln/kiln.hpp>

constexpr const char* physics = R"(
  struct Bratu {
    double lambda = 1;
    KILN_FIELDS(lambda)
    auto operator()(const auto& at) const { return Integrand{-lambda * exp(at.u), at.grad_u}; }
  };
  struct Temperature {
    auto operator()(const auto& at) const { return at.u; }
  };
)";

int main() try {
  using namespace kiln;
  const Runtime runtime;
  const Space space(runtime, box_mesh(runtime.communicator(), {.elements = {8, 2}}), {.degree = 4});
  const Operator balance(space, QFunction::from_source(runtime, physics, "Bratu").set("lambda", 2));
  Vector u = space.vector();
  solvers::solve(balance, Constraints(space).fix("xmin", 0).fix("xmax", 0), u);

  const double hottest = Quantity(space, QFunction::from_source(runtime, physics, "Temperature")).max(u);
  if (runtime.communicator().rank() == 0) fmt::print("hottest = {:.7f} on {}\n", hottest, runtime.device().name());
} catch (const kiln::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
