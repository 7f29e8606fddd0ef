// The mini-apps. Each reads its deck through the job, solves, and fills the job's summary.
#pragma once

#include <string>
#include <vector>

namespace kiln::apps {

class Job;

void bakeoff(Job& job);
void heat(Job& job);
void elasticity(Job& job);
void wave(Job& job);
void custom(Job& job);

struct App {
  std::string name;
  void (*run)(Job&);
  std::vector<std::string> keys;  ///< At the top of a deck, beside those that all apps have.
};

inline const std::vector<App> all_apps{
    {"bakeoff", bakeoff, {"problem", "geometry"}},
    {"heat", heat, {"quadrature", "materials", "boundaries", "initial", "time", "solver"}},
    {"elasticity", elasticity, {"quadrature", "materials", "boundaries", "initial", "solver"}},
    {"wave", wave, {"quadrature", "materials", "boundaries", "initial", "time", "solver"}},
    {"custom", custom, {"qfunction", "quadrature", "materials", "boundaries", "initial", "time", "solver"}},
};

}  // namespace kiln::apps
