// Each shipped weak form's Jacobian against central differences of the form itself.
#include <random>

#include "kiln/mesh/box.hpp"
#include "kiln/operators/diffusion.hpp"
#include "kiln/operators/elasticity.hpp"
#include "kiln/operators/heat.hpp"
#include "kiln/operators/load.hpp"
#include "kiln/operators/mass.hpp"
#include "kiln/operators/rate.hpp"
#include "kiln/operators/wave.hpp"
#include "tests/support/backends.hpp"

namespace kiln {
namespace {

using operators::Solid;

class Physics : public testing::OnBackends {
 protected:
  static Space space(int dimension, int components = 1) {
    const Mesh mesh = box_mesh(runtime().communicator(), {.elements = std::vector<Size>(dimension, 2)});
    return {runtime(), mesh, {.degree = 1, .components = components}};
  }

  static Expression parse(const std::string& text) { return Scope::of_points(2).with_field("u", 2).parse(text); }

  Vector random_vector(const Space& space) {
    Vector values = space.vector();
    for (double& value : values.write()) value = std::uniform_real_distribution(-0.05, 0.05)(random_);
    return values;
  }

  double jacobian_error(Operator f) {
    const Vector u = random_vector(f.space()), direction = random_vector(f.space());
    f.set_time(0.3);
    f.set_rate(2, random_vector(f.space()));
    Vector moved = like(u), f_there = like(u), error = like(u);
    f.jacobian(u).apply(direction, error);
    const double size = norm(error), step = 1e-5;
    for (const double signed_step : {-step, step}) {
      combine(1, u, signed_step, direction, moved);
      f.apply(moved, f_there);
      axpby(-0.5 / signed_step, f_there, 1, error);
    }
    return norm(error) / size;
  }

 private:
  std::mt19937 random_{1};
};

constexpr double tolerance = 1e-8;

TEST_P(Physics, MassAndDiffusion) {
  EXPECT_LT(jacobian_error(operators::mass(space(2), {3})), tolerance);
  EXPECT_LT(jacobian_error(operators::diffusion(space(2, 2), {3})), tolerance);
}

TEST_P(Physics, Heat) {
  const operators::Conductor material{parse("1 + t * u^2 + u_x^2"), parse("2 + sin(u)"), parse("exp(u) * x")};
  EXPECT_LT(jacobian_error(operators::heat(space(2), material)), tolerance);
}

TEST_P(Physics, Radiation) {
  EXPECT_LT(jacobian_error(operators::load(space(2), {parse("-(1 + u)^4")}, {.boundary = "all"})), tolerance);
}

TEST_P(Physics, Wave) {
  EXPECT_LT(jacobian_error(operators::wave(space(2), {parse("1 + y + u"), parse("-sin(u)")})), tolerance);
}

TEST_P(Physics, Rate) { EXPECT_LT(jacobian_error(operators::rate(space(2, 2))), tolerance); }

TEST_P(Physics, Hooke) { EXPECT_LT(jacobian_error(operators::elasticity(space(2, 2), {})), tolerance); }

TEST_P(Physics, NeoHookean) {
  EXPECT_LT(jacobian_error(operators::elasticity(space(3, 3), {.model = Solid::Model::neo_hookean})), tolerance);
}

TEST_P(Physics, NeoHookeanSheetUnderPressure) {
  const Space plane = space(2, 2);
  const Solid sheet{.model = Solid::Model::neo_hookean, .is_plane_stress = true};
  const Operator f = operators::elasticity(plane, sheet) + operators::pressure(plane, sheet, 1, {.boundary = "xmax"});
  EXPECT_LT(jacobian_error(f), tolerance);
}

KILN_TEST_ON_BACKENDS(Physics);

}  // namespace
}  // namespace kiln
