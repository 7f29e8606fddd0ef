// The CEED bake-off problems: how fast mass and Laplace operators are applied, alone and within CG.
#include <algorithm>
#include <vector>

#include "kiln/driver.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/formula.hpp"
#include "kiln/operators/mass.hpp"
#include "kiln/solvers/krylov.hpp"

namespace kiln::apps {
namespace {

struct Problem {
  bool is_mass;
  int components;
  Quadrature quadrature;
};

Problem problem_of(const Job& job) {
  const int number = job.deck["problem"].choice({"bp1", "bp2", "bp3", "bp4", "bp5", "bp6"}).back() - '0';
  Problem problem{.is_mass = number <= 2, .components = number % 2 == 0 ? 3 : 1, .quadrature = job.quadrature};
  if (!job.mesh.has_only_cubes()) {
    if (!job.mesh.has_only_simplices()) job.deck["mesh"].fail("the bake-off needs cubes alone, or simplices alone.");
    if (number > 4)
      job.deck["problem"].fail("its Gauss-Lobatto quadrature does not exist on simplices. Use bp1 to bp4.");
    return problem;
  }
  if (const DeckValue rule = job.deck["quadrature"]) rule.fail("the problem sets this, except on simplices.");
  if (number > 4) problem.quadrature = Quadrature::lobatto(job.degree + 1);
  return problem;
}

Tangent tangent_of(const DeckValue& geometry) {
  const std::string way = geometry.otherwise("auto").choice({"auto", "stored", "recomputed"});
  return way == "auto" ? Tangent::automatic : way == "stored" ? Tangent::stored : Tangent::recomputed;
}

Vector test_field(const Job& job, const Space& space) {
  const std::string y = job.dimension() > 1 ? "y" : "0", z = job.dimension() > 2 ? "z" : "0";
  std::vector<Expression> components;
  components.reserve(space.components());
  for (int c = 0; c < space.components(); ++c) {
    components.push_back(job.scope.parse(fmt::format("sin({} + x + 2 * {}) * exp(x * {})", 1 + c, y, z)));
  }
  return interpolate(space, operators::formula(job.runtime, components));
}

/// The time until the slowest rank's device has done the work.
template <class Work>
double seconds_of(const Job& job, const Work& work) {
  job.runtime.device().synchronize();
  job.runtime.communicator().barrier();
  const Stopwatch watch;
  job.solving([&] { return work(), true; });
  return job.runtime.communicator().max(watch.seconds());
}

/// The median of five batches, each long enough for the clock.
double seconds_per_apply(const Job& job, const Jacobian& a, const Vector& x, Vector& y) {
  const auto batch = [&](int count) {
    return seconds_of(job,
                      [&] {
                        for (int i = 0; i < count; ++i) a.apply(x, y);
                      }) /
           count;
  };
  const double first = batch(1);
  const int applies = job.repeats(static_cast<int>(std::clamp(0.01 / first, 2.0, 200.0)));
  std::vector<double> seconds(job.repeats(5));
  std::ranges::generate(seconds, [&] { return batch(applies); });
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

/// Plain CG on A x = b, from x = 0. It uses up b.
double iterations_per_second(Job& job, const Jacobian& a, Vector& b, Vector& x) {
  solvers::ConjugateGradients cg(job.runtime, b.size());
  const auto iterate = [&](int most) {
    x.zero();
    const solvers::Ending ending = cg.iterate(a, solvers::Jacobi(), b, x, {.max_iterations = most});
    if (ending.reason == solvers::Ending::Reason::not_finite) throw SolveError("The bake-off's CG met a NaN.");
    return ending.iterations;
  };
  a.apply(b, x);
  iterate(1);
  int& iterations = job.summary.solves.linear_iterations;
  const double seconds = seconds_of(job, [&] { iterations = iterate(job.repeats(100)); });
  return iterations / seconds;
}

/// For one component on one simplex: a dense table each way, and the stored form of the QFunction.
Size simplex_products(const Job& job, const Problem& problem) {
  const Size parts = problem.is_mass ? 1 : job.dimension();
  Size nodes = 1;
  for (int d = 1; d <= job.dimension(); ++d) nodes = nodes * (job.degree + d) / d;
  return problem.quadrature.points_in_simplex(job.dimension()) * parts * (2 * nodes + parts);
}

/// The same on a cube, by sum factorisation.
Size cube_products(const Job& job, const Problem& problem) {
  const int dimension = job.dimension(), nodes = job.degree + 1, points = problem.quadrature.size();
  Size products = 0;
  for (int d = 1; d <= dimension && nodes != points; ++d)
    products += 2 * power(nodes, dimension + 1 - d) * power(points, d);
  return products + power(points, dimension) * (problem.is_mass ? 1 : dimension * (2 * points + dimension));
}

double nominal_flops(const Job& job, const Problem& problem) {
  const Size products = job.mesh.has_only_simplices() ? simplex_products(job, problem) : cube_products(job, problem);
  return 2.0 * static_cast<double>(products * problem.components * job.mesh.global_elements());
}

void note_kernel(Job& job, const Problem& problem, const KernelReport& kernel) {
  job.summary.kernel = kernel;
  job.summary.apply_bytes = static_cast<double>(job.runtime.communicator().sum(kernel.least_bytes));
  job.summary.apply_flops = nominal_flops(job, problem);
  job.log().progress("  geometry  {}", kernel.is_stored ? "stored" : "recomputed");
  if (kernel.threads == 0) return;
  job.log().progress("  launch    {} threads of {} registers, {} bytes spilled, {:.0f}% occupancy", kernel.threads,
                     kernel.registers, kernel.spilled_bytes, 100 * kernel.occupancy);
}

}  // namespace

void bakeoff(Job& job) {
  const Problem problem = problem_of(job);
  const Tangent tangent = tangent_of(job.deck["geometry"]);
  const DeckValue wanted = job.deck["report"].only({"operator_gdofs_per_s", "cg_gdofs_per_s", "energy"});
  const auto figure = [&](const char* name) { return Report(wanted[name].only({"expect", "within"}), job.scope); };
  Report operator_rate = figure("operator_gdofs_per_s"), cg_rate = figure("cg_gdofs_per_s"), energy = figure("energy");

  const Space space = job.make_space(problem.components);
  const Over over{.quadrature = problem.quadrature};
  const Operator form =
      problem.is_mass ? operators::mass(space, {.over = over}) : operators::diffusion(space, {.over = over});
  Vector u = test_field(job, space), y = space.vector();
  Jacobian a = form.jacobian({.tangent = tangent});
  note_kernel(job, problem, a.kernels().front());
  job.begin();

  const double billions = 1e-9 * static_cast<double>(space.global_size());
  operator_rate.value = billions / seconds_per_apply(job, a, u, y);
  energy.value = dot(u, y);

  if (!problem.is_mass) {
    Constraints walls(space);
    walls.fix("all", 0.0).fill(u);
    a = form.jacobian({walls, tangent});
  }
  cg_rate.value = billions * iterations_per_second(job, a, u, y);
  job.summary.reports = {operator_rate, cg_rate, energy};
}

}  // namespace kiln::apps
