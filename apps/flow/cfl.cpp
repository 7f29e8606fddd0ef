#include "cfl.hpp"

#include "terms.hpp"

namespace kiln::apps {
namespace {

double least_spacing(int degree) {
  const std::vector<double> nodes = Quadrature::lobatto(degree + 1).points;
  return nodes[1] - nodes[0];
}

}  // namespace

CflGauge::CflGauge(const FlowProblem& problem)
    : spacing_(least_spacing(problem.job.degree)),
      weighted_speed_(splitting_function(problem.job, "ReferenceSpeed"),
                      {Field::jacobian(), Field::weight(), Field::value(problem.space.field("velocity"))},
                      {Field::value(problem.space.field("pressure"))}, nodes_in(problem.job)),
      inverse_mass_(diagonal_mass(problem.space.field("pressure"), nodes_in(problem.job))),
      speeds_(like(inverse_mass_, "CFL number")),
      gauge_(problem.space.field("pressure")) {
  invert(inverse_mass_);
}

double CflGauge::measure(const Vector& u) {
  const auto region = u.runtime().time("CFL number");
  weighted_speed_.apply(u, speeds_);
  multiply(inverse_mass_, speeds_, speeds_);
  return gauge_.largest(speeds_).front() / spacing_;
}

}  // namespace kiln::apps
