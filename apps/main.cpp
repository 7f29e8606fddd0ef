// The program kiln: the driver's commands, for the mini-apps of this folder.
#include "kiln/driver/app.hpp"

namespace kiln::apps {

void bakeoff(Job& job);
void heat(Job& job);
void elasticity(Job& job);
void wave(Job& job);
void flow(Job& job);
void custom(Job& job);

}  // namespace kiln::apps

int main(int argc, char** argv) {
  using namespace kiln::apps;
  return kiln::main(
      argc, argv,
      {{.name = "bakeoff", .run = bakeoff, .own_keys = {"problem", "geometry"}, .usual_keys = {"quadrature"}},
       {"heat", heat},
       {"elasticity", elasticity, {"modes", "formulation"}},
       {"wave", wave},
       {"flow", flow, {"average"}},
       {"custom", custom, {"qfunction"}}});
}
