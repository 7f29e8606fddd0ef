#include "mass_watch.hpp"

#include <cmath>

#include "kiln/mesh/geometry.hpp"
#include "terms.hpp"

namespace kiln::apps {

MassWatch::MassWatch(const FlowProblem& problem)
    : log_(problem.job.log()),
      dimension_(problem.job.dimension()),
      function_(splitting_function(problem.job, "DivergenceMoment")),
      weigh_(function_,
             {Field::coordinates(), Field::jacobian(), Field::measure(), Field::value(problem.space.field("velocity")),
              Field::gradient(problem.space.field("velocity"))},
             {Field::value(problem.space.field("pressure"))}, nodes_in(problem.job)),
      parts_(problem.space.field("pressure").vector("divergence")) {
  const auto [lower, upper] = bounding_box(problem.job.mesh);
  function_.set("middle", {(lower[0] + upper[0]) / 2, (lower[1] + upper[1]) / 2, (lower[2] + upper[2]) / 2});
}

// The first moments of the divergence are the momentum of the part of the flow that has any. They hardly see the
// ripples that a coarse mesh or a corner leaves.
void MassWatch::look(const Vector& u, double time, double noise) {
  if (has_warned_) return;
  const auto integral = [&](int direction) {
    function_.set("direction", direction);
    weigh_.apply(u, parts_);
    return sum(parts_);
  };
  flow_ = std::max(flow_, integral(-1));
  double moment = 0;
  for (int d = 0; d < dimension_; ++d) moment = std::hypot(moment, integral(d));
  if (time == 0 || !(moment > 0.01 * flow_) || norm(u) <= 100 * noise) return;
  has_warned_ = true;
  log_.warning(
      "At t = {:g} the flow does not conserve mass: about {:.2g}% of it is wrong. Take steps in which viscosity does "
      "not spread across the flow, or leave out `time` for the steady flow. A coarse mesh can also cause this.",
      time, 100 * moment / flow_);
}

}  // namespace kiln::apps
