/// A resin that cures faster when it is warm. Curing gives off heat, and shrinks it. The state is the degree of cure.
struct Curing {
  double capacity = 1, conductivity = 1, heat_of_cure = 0;  // per volume
  double rate = 1, activation = 0;                          // it cures at rate * exp(-activation / T) * (1 - cure)
  double shear = 1, bulk = 1, expansion = 0, shrinkage = 0, room = 293;
  KILN_FIELDS(capacity, conductivity, heat_of_cure, rate, activation, shear, bulk, expansion, shrinkage, room)
  KILN_STATE(1)
  static constexpr bool uses_rate = true;

  auto next_state(const auto& at) const { return 1 - (1 - at.state) * exp(-rate * exp(-activation / at.T) * at.dt); }

  auto operator()(const auto& at) const {
    const auto cure = next_state(at);
    const auto heating = heat_of_cure * (cure - at.state) / at.dt;

    const auto swelling = trace(at.grad_u) - 3 * (expansion * (at.T - room) - shrinkage * cure);
    const auto pressure = 2 * shear / 3 * trace(at.grad_u) - bulk * swelling;
    const auto stress = 2 * shear * symmetric_part(at.grad_u) - pressure * identity<2>();

    return Integrands{Integrand{capacity * at.T_t - heating, conductivity * at.grad_T}, Integrand{Zero{}, stress}};
  }
};
