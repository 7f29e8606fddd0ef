#pragma once

#include "kiln/pointwise/qfunction.hpp"

namespace kiln::qfunctions {

template <class Position, class Temperature>
struct HeatState {
  Position x;
  Temperature u;
};

/// The rate of the material's enthalpy in a stage of an implicit step: see kiln/operator/stages.hpp. It takes
/// differences of the enthalpy, not its slope, so no jump is too sharp to be counted.
template <class Material>
struct StoredHeat : Material {
  template <class Position, class Now, class Earlier>
  KILN_INLINE auto operator()(const Position& x, const auto& measure, const auto& clock, const Now& u,
                              const Earlier& start, const Earlier& first) const {
    const auto before = this->enthalpy(HeatState<Position, Earlier>{x, start});
    const auto first_gain = this->enthalpy(HeatState<Position, Earlier>{x, first}) - before;
    const auto gain = this->enthalpy(HeatState<Position, Now>{x, u}) - before;
    return measure * clock.shift * (gain - this->carried(x) * first_gain);
  }
};

}  // namespace kiln::qfunctions
