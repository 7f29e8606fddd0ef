#include "apps.hpp"

namespace kiln::apps {

void bakeoff(Job& job);
void heat(Job& job);
void elasticity(Job& job);
void wave(Job& job);
void flow(Job& job);
void custom(Job& job);

std::vector<App> all() {
  return {{.name = "bakeoff", .run = bakeoff, .own_keys = {"problem", "geometry"}, .usual_keys = {"quadrature"}},
          {"heat", heat},
          {"elasticity", elasticity, {"modes", "formulation"}},
          {"wave", wave},
          {"flow", flow, {"average"}},
          {"custom", custom, {"qfunction"}}};
}

}  // namespace kiln::apps
