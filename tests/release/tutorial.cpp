#include <kiln/kiln.hpp>

constexpr const char* physics = R"(
  struct Conduction {
    double k = 1;
    KILN_FIELDS(k)
    auto operator()(const auto& at) const { return Integrand{Zero{}, k * at.u * at.grad_u}; }
  };

  struct Radiation {
    double e = 1;
    KILN_FIELDS(e)
    auto operator()(const auto& at) const { return Integrand{e * pow(at.u, 4)}; }
  };

  struct HeatFlux : Conduction {
    auto operator()(const auto& at) const { return -k * at.u * dot(at.grad_u, at.normal); }
  };
)";
int main() try {
  using namespace kiln;
  const Runtime runtime;
  const Mesh mesh = box_mesh(runtime.communicator(), {.elements = {16, 2}});
  const Space space(runtime, mesh, {.degree = 6});
  const QFunction conduction = QFunction::from_source(runtime, physics, "Conduction");
  QFunction radiation = QFunction::from_source(runtime, physics, "Radiation").set("e", 6);
  const Operator balance = Operator(space, conduction) + Operator(space, radiation, {.boundary = "xmax"});
  Vector u = space.vector();
  fill(u, 1);
  solvers::Solver solver(balance, Constraints(space).fix("xmin", 1));
  solver.solve(u);
  const Quantity loss(space, QFunction::from_source(runtime, physics, "HeatFlux"), {.boundary = "xmax"});
  const auto report = [&] {
    const double face = evaluate(space, u, std::vector{1.0, 0.5}).values[0], lost = loss.integral(u);
    if (runtime.communicator().rank() == 0) fmt::print("face {:.5f}, loss {:.5f}\n", face, lost);
  };
  report();
  radiation.set("e", 36);
  solver.solve(u);
  report();

  std::vector<ResultField> fields;
  fields.push_back({"temperature", u.share()});
  ResultWriter(space).write("wall.vtkhdf", fields);
} catch (const kiln::Error& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
