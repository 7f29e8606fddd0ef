/// Slow viscous flow in 3D.
struct Stokes {
  static constexpr bool is_linear = true, varies_in_time = false;
  double viscosity = 1;
  KILN_FIELDS(viscosity)

  auto operator()(const auto& at) const {
    return Integrands{Integrand{Zero{}, viscosity * at.grad_velocity - at.pressure * identity<3>()},
                      Integrand{-trace(at.grad_velocity)}};
  }
};
