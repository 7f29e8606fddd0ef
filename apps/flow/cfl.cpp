#include "cfl.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "terms.hpp"

namespace kiln::apps {
namespace {

constexpr const char* advice = "Take shorter steps, or give `time.cfl`, such as 0.5.";

double damping_of(const FlowProblem& problem) {
  double least = problem.viscosity;
  for (const DeckValue& material : problem.materials) {
    if (!problem.has_temperature()) break;
    least = std::min(least, problem.conduction_scope("T").expression(material["diffusivity"]).constant().value_or(0));
  }
  return least;
}

double least_spacing(int degree) {
  const std::vector<double> nodes = Quadrature::lobatto(degree + 1).points;
  return nodes[1] - nodes[0];
}

}  // namespace

CflWatch::CflWatch(const FlowProblem& problem)
    : log_(problem.job.log()),
      spacing_(least_spacing(problem.job.degree)),
      damping_(damping_of(problem)),
      weighted_speed_(splitting_function(problem.job, "ReferenceSpeed"),
                      {Field::jacobian(), Field::weight(), Field::value(problem.space.field("velocity"))},
                      {Field::value(problem.space.field("pressure"))}, nodes_in(problem.job)),
      inverse_mass_(diagonal_mass(problem.space.field("pressure"), nodes_in(problem.job))),
      speeds_(like(inverse_mass_, "CFL number")),
      of_scalars_(problem.space.field("pressure")),
      of_vectors_(problem.space.field("velocity")) {
  invert(inverse_mass_);
}

double CflWatch::measure(const Vector& u) {
  const auto region = u.runtime().time("CFL number");
  weighted_speed_.apply(u, speeds_);
  multiply(inverse_mass_, speeds_, speeds_);
  speed_ = std::ranges::max(of_vectors_.largest(u));
  return rate_ = of_scalars_.largest(speeds_).front() / spacing_;
}

void CflWatch::judge(double time, double length) {
  const Look now{time, rate_ * length, speed_};
  if (!std::isfinite(now.cfl)) {
    throw SolveError("{}", instability().value_or("the velocity is not finite. Check the deck's expressions."));
  }
  greatest_ = std::max(greatest_, now.cfl);
  last_ = now;
  // Diffusion makes any CFL number stable if it spreads farther in a step than the flow moves.
  if (now.cfl <= 1 || length * speed_ * speed_ <= damping_) return first_risky_.reset();
  if (!first_risky_) first_risky_ = now;
  if (now.speed > 5 * first_risky_->speed) throw SolveError("{}", *instability());
  if (!std::exchange(has_warned_, true)) {
    log_.warning("At t = {:g} the CFL number is {:.3g}. Above 1 the flow may be unstable, and wrong. {}", time, now.cfl,
                 advice);
  }
}

std::optional<std::string> CflWatch::instability() const {
  if (!first_risky_) return {};
  const std::string later =
      last_->time > first_risky_->time ? fmt::format(", and {:.3g} at t = {:g}", last_->cfl, last_->time) : "";
  return fmt::format("the flow is unstable. Its CFL number was {:.3g} at t = {:g}{}. {}", first_risky_->cfl,
                     first_risky_->time, later, advice);
}

}  // namespace kiln::apps
